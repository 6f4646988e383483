"""Each leak is planted in a user's project, in a feature model or in the engine itself, and has to be caught."""

import numpy as np
import pandas as pd
import pytest
from harness import Warehouse, host_project

from landmark.plan.outcome_history import OutcomeHistory
from landmark.plan.tasks import Task

SPINE = "(select distinct customer_id, as_of from {{ ref('landmark__spine') }}) as spine"
PURCHASES = "(select * from {{ ref('landmark__events') }} where event_type = 'purchase') as purchases"
HONEST = "event_time < as_of and known_from <= as_of and known_until > as_of"


def joined(column, condition="true"):
    return f"""
        select spine.customer_id, as_of, {column}
        from {SPINE} left join {PURCHASES} on spine.customer_id = purchases.customer_id and {condition}
        group by spine.customer_id, as_of
    """


LEAKS = {
    "lifetime_total": joined("sum(value) as lifetime_total"),
    "status": joined("case when max(event_time) >= as_of then 'buyer' else 'lapsed' end as status"),
    "late_as_on_time": joined("count(value) as late_as_on_time", "event_time < as_of"),
    "current_row": f"""
        select customer_id, as_of, sum(spend) over (
            partition by customer_id order by as_of rows between unbounded preceding and current row) as current_row
        from ({joined("sum(value) as spend", "event_time >= as_of and event_time < as_of + interval 7 days")})
    """,
    "shifted_mean": """
        select customer_id, as_of, avg(label) over (
            partition by customer_id order by as_of rows between unbounded preceding and 1 preceding) as shifted_mean
        from {{ ref('landmark__labels') }} where task = 'order_28d'
    """,
}
MODELS = {f"leak_{name}": sql for name, sql in LEAKS.items()} | {
    "honest": joined("avg(cast(value as double)) as usual_line", HONEST),
    "vendor": "select 'c1' as customer_id, 0.9 as churn_score",
    "hindsight": f"select spine.*, churn_score from {SPINE} left join {{{{ ref('vendor') }}}} using (customer_id)",
    "feed_size": f"select spine.*, (select count(*) from {{{{ ref('landmark__feed_days') }}}}) as feed_size from {SPINE}",
    "outages": f"select spine.*, (select count(*) from {{{{ ref('landmark__silences') }}}}) as outages from {SPINE}",
}
TASKS = {
    "order_28d": {"label": {"event": "purchase", "horizon_days": 28}},
    "built_in_only": {"label": {"event": "purchase", "horizon_days": 7}, "families": ["purchases"]},
}


def shop(folder, models, **settings):
    random = np.random.default_rng(0)
    times = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 150 * 24, 600), unit="h")
    events = {
        "customer_id": [f"c{n}" for n in random.integers(20, size=600)],
        "event_type": random.choice(["purchase", "return"], 600, p=[0.9, 0.1]),
        "event_time": times,
        "available_at": times + pd.to_timedelta(random.choice([0, 2], 600, p=[0.9, 0.1]), unit="D"),
        "value": random.integers(1, 100, 600),
    }
    warehouse = Warehouse(
        folder / "home",
        host_project(folder / "project", **models),
        features={"orders": {"event": "purchase", "agg": "count", "days": [7], "family": "purchases"}},
        audit_cutoffs=1,
        now="2024-05-20",
        **{"default_features": False} | settings,
    )
    return warehouse.write("events", events)


@pytest.fixture(scope="module")
def audited(tmp_path_factory):
    listed = [name for name in MODELS if name != "vendor"]
    return shop(tmp_path_factory.mktemp("leaks"), MODELS, tasks=TASKS, feature_models=listed).build()


def finding(warehouse, model):
    (row,) = warehouse.query("from landmark__time_travel where model = ?", model).itertuples()
    return row


@pytest.mark.parametrize("column", LEAKS)
def test_a_leak_is_named_by_column_and_snapshot(audited, column):
    found = finding(audited, f"leak_{column}")
    assert not found.is_passed
    assert f"differs in {column} for customer c" in found.detail


def test_a_table_without_a_clock_cannot_pass(audited):
    assert "reads vendor, which cannot be taken back in time" in finding(audited, "hindsight").detail


@pytest.mark.parametrize(("model", "table"), [("feed_size", "feed_days"), ("outages", "silences")])
def test_a_table_about_whole_feeds_is_closed_to_feature_models(audited, model, table):
    assert not finding(audited, model).is_passed
    assert f"{model} reads landmark__{table}, which cannot" in finding(audited, model).detail


def test_an_honest_model_passes_and_feeds_the_features(audited):
    assert finding(audited, "honest").is_passed
    assert finding(audited, "honest").row_count > 100
    assert audited.query("select count(usual_line) as filled from landmark__features").filled[0] > 100


def test_the_verdict_on_labels_is_part_of_two_checks(audited):
    checks = audited.query("from landmark__audit where task = 'built_in_only' order by check_no")
    assert checks[
        checks.detail.str.contains(r"[1-9]\d* label versions were the same")
    ].check_name.tolist() == [
        "outcome_link",
        "leakage_tests",
    ]


def test_a_leak_stops_only_the_tasks_that_use_it(audited):
    assert set(audited.query("select task from landmark__scores").task) == {"built_in_only"}
    failed = audited.query(
        "select task, check_name from landmark__audit where not is_passed order by check_no"
    )
    assert failed.values.tolist() == [["order_28d", "as_of_features"], ["order_28d", "leakage_tests"]]


def test_the_command_audits_one_model_and_leaves_no_scratch_tables(audited):
    def audit(model):
        return audited.dbt("run-operation", "landmark_audit", f"--args={{model: {model}, cutoffs: 2}}")

    assert audit("honest").success
    leaky = audit("leak_lifetime_total")
    assert not leaky.success
    assert "differs in lifetime_total for customer" in leaky.log
    assert audited.query("from duckdb_tables() where schema_name not in ('main', 'main_landmark_work')").empty


def test_a_leak_in_the_history_of_a_task_s_outcome_is_caught(tmp_path):
    label = {"event": "purchase", "where": {"value": {"min": 10}}, "agg": "orders", "horizon_days": 7}
    name = OutcomeHistory.of(Task.declared("large", {"label": label})).total
    leak = "(select count(*) from {{ ref('landmark__events') }} as later where later.customer_id = derived.customer_id)"
    planted = f"{{% if feature.name == '{name}' %}}{leak} as {{% else %}}derived.{{% endif %}}"

    def failures(folder, before_column):
        warehouse = shop(folder, {}, tasks={"large": {"label": label}}, default_features=True)
        path = warehouse.project / "dbt_packages/landmark/models/features/landmark__features.sql"
        path.write_text(path.read_text().replace("derived.{{ adapter", before_column + "{{ adapter"))
        found = warehouse.build("landmark__time_travel").query(
            "from landmark__time_travel where not is_passed"
        )
        return " ".join(found["detail"])

    assert not failures(tmp_path / "honest", "derived.")
    assert name in failures(tmp_path / "leaking", planted)


def test_faults_in_the_engine_fail_their_tests_before_anything_is_trained(tmp_path):
    # Taking cancellations for purchases puts the outcome among the rows.
    returns = {
        "every": "event",
        "population": {"event": ["purchase", "return"]},
        "label": {"event": "return", "horizon_days": 7},
    }
    warehouse = shop(tmp_path, {}, tasks=TASKS | {"returns": returns})
    for file, right, wrong in [
        (
            "macros/features/ledger.sql",
            "period_us rows between unbounded preceding and 1 preceding",
            "period_us",
        ),
        (
            "models/features/landmark__facts.sql",
            "landmark.enters_us('events.event_time', 'events.known_from')",
            "event_us",
        ),
        ("models/labels/landmark__label_versions.sql", "where windows.matured_at is not null", ""),
        ("models/labels/landmark__labels.sql", "from joined", "from joined, (values (1), (2)) as twice"),
    ]:
        path = warehouse.project / "dbt_packages/landmark" / file
        assert right in path.read_text()
        path.write_text(path.read_text().replace(right, wrong))

    outcome = warehouse.dbt("build")

    assert {name for name, status in outcome.statuses.items() if status == "fail"} >= {
        "landmark__keys_are_unique_and_complete",
        "landmark__features_are_available",
        "landmark__labels_are_mature",
        "landmark__rows_carry_no_outcome",
        "landmark__features_survive_time_travel",
    }, outcome.log
    assert outcome.statuses["landmark__scores"] == "skipped"
    assert warehouse.query("from landmark__models").empty
    assert not (warehouse.home / "exports/landmark__scores.parquet").exists()
