"""Three builds of the campaign models alone, over stand-ins for the tables upstream of them."""

import json
from types import SimpleNamespace

import duckdb
import numpy as np
import pandas as pd
import pytest
from harness import ELSEWHERE, WORK, Warehouse

from landmark.engines.duckdb.warehouse import DuckDBWarehouse
from landmark.state.tables import DELIVERED, HISTORY, State

MONDAY = pd.Timestamp("2024-03-11")
DAY = pd.Timedelta(days=1)
NEVER = np.datetime64("9000-01-01", "us")
ODD_NAME = "it's {a} <b>"

WEEKLY = {"population": {"has": "purchase"}, "label": {"event": "purchase", "horizon_days": 7}}
TASKS = {
    "buys": WEEKLY,
    "few": WEEKLY,
    "rests": WEEKLY,
    "lapses": WEEKLY | {"label": {"event": "purchase", "absent": True, "horizon_days": 7}},
    "spends": WEEKLY | {"label": {"event": "purchase", "agg": "sum", "horizon_days": 7}},
    "returns": {
        "every": "event",
        "population": {"event": "purchase"},
        "label": {"event": "return", "horizon_days": 30},
    },
}
CAP = {"task": "rests", "top": 3, "holdout": 0, "frequency_cap": {"contacts": 1, "days": 10}}
CAMPAIGNS = {
    "cap_first": CAP,
    "cap_second": CAP,
    "top": {"task": "buys", "top": 50, "holdout": 0.3},
    "budget": {"task": "buys", "budget": 2.9, "cost_per_contact": 0.1, "holdout": 0.3},
    "rested": {"task": "lapses", "top": 20, "holdout": 0.5, "frequency_cap": {"contacts": 1, "days": 10}},
    "uplift": {"task": "buys", "rank_by": "uplift", "holdout": 0.5},
    "retain": {"task": "lapses", "rank_by": "uplift", "holdout": 0.5},
    "amount": {"task": "spends", "holdout": 0.2},
    "lottery": {"task": "buys", "rank_by": "random", "top": 200},
    ODD_NAME: {"task": "few", "min_score": 0.3, "max_score": 0.6},
    "rules": {
        "task": "few",
        "consent": {"Email": True},
        "suppress": {"attributes": {"status": ["Blocked"]}, "events": "complaint", "within_days": 7},
    },
    "typo": {"task": "few", "suppress": {"attributes": {"staus": "blocked"}}},
    "lines": {"task": "returns", "goal": "lower", "top": 1, "holdout": 0},
}


def people(prefix, count):
    numbers = np.arange(count)
    return pd.DataFrame(
        {"customer_id": [f"{prefix}{n}" for n in numbers], "n": numbers, "score": 1 - numbers / count}
    )


# Only even-numbered customers respond to a contact.
CROWDS = {"buys": people("b", 3000), "lapses": people("l", 3000), "spends": people("s", 1000)}
CROWDS |= {"few": people("f", 10), "rests": people("r", 20)}


def scores(as_of, is_reversed):
    weekly = pd.concat(crowd.assign(task=task) for task, crowd in CROWDS.items())
    weekly = weekly.assign(
        episode_id="", as_of=as_of, score=1 - weekly.score if is_reversed else weekly.score
    )
    lines = pd.DataFrame(
        {"customer_id": ["x", "x", "y"], "episode_id": ["o1", "o2", "o3"], "score": [0.8, 0.9, 0.1]}
    ).assign(task="returns", as_of=MONDAY - DAY)
    return pd.concat([weekly, lines]).assign(model_id="m", eligible=lambda rows: rows.customer_id != "f9")


def attributes():
    before, wednesday = MONDAY - 9 * DAY, MONDAY + 2 * DAY
    rows = [(f"f{n}", "email", "YES", before, NEVER, False) for n in (0, 3, 4, 5, 9)]
    rows += [
        ("f1", "email", "no", before, NEVER, False),
        ("f2", "email", "yes", wednesday, NEVER, False),
        ("f3", "status", "blocked", before, NEVER, False),
        ("f6", "email", "yes", before, wednesday, False),
        ("f7", "email", "yes", before, NEVER, True),
    ]
    return pd.DataFrame(
        rows, columns=["customer_id", "attribute", "value", "known_from", "known_until", "is_conflicting"]
    )


def events():
    rows = [
        ("f4", "complaint", MONDAY - 2 * DAY, None),
        ("f5", "complaint", MONDAY - 8 * DAY, None),
        ("r0", "contact", MONDAY - 5 * DAY, "another tool's"),
    ]
    frame = pd.DataFrame(rows, columns=["customer_id", "event_type", "event_time", "campaign_id"])
    return frame.assign(known_from=frame.event_time, known_until=NEVER)


def labels(log):
    """Outcomes under the arms of one campaign for each task."""
    rows = log[log.campaign_id.isin(["uplift", "retain", "amount"]) & (log.as_of == MONDAY)]
    is_moved = (rows.arm == "treatment") & (rows.customer_id.str[1:].astype(int) % 2 == 0)
    luck = np.random.default_rng(1).random(len(rows))
    label = np.select(
        [rows.task == "buys", rows.task == "lapses"],
        [luck < np.where(is_moved, 0.6, 0.2), luck < np.where(is_moved, 0.2, 0.6)],
        10 * luck + 4 * is_moved,
    )
    return rows[["task", "customer_id", "episode_id", "as_of"]].assign(label=label, is_indeterminate=False)


OTHER_STAND_INS = """
    create or replace table landmark__typed_attributes as
    select customer_id, attribute, value, known_from as valid_from, known_from as available_at, false as is_date_only,
        false as is_known_at_day_end,
        1 as source_no, null::text as exclusion_reason
    from landmark__attributes;
    create or replace table landmark__typed_events as
    select *, null::text as visitor_id, null::text as exclusion_reason, null::text as exclusion_rule,
        null::text as item_id, false as is_known_at_day_end, known_from as available_at
    from landmark__events;
    create or replace table landmark__attribute_versions as from landmark__attributes;
    create or replace table landmark__left_out_inputs (task text, feature text);
    create or replace table landmark__contacts (event_type text);
    create or replace table landmark__input_profile (event_day date, rule text);
    create or replace table landmark__links (visitor_id text, customer_id text, known_from timestamp, known_until timestamp);
    create or replace table landmark__label_windows (
        task text, as_of timestamp, label_start timestamp, label_end timestamp, matured_at timestamp
    );
    create or replace table landmark__outcomes (
        task text, customer_id text, episode_id text, as_of timestamp, outcome_at timestamp, known_from timestamp,
        known_until timestamp, is_indeterminate boolean
    );
"""


def build(warehouse, now, *flags, known=None, is_reversed=False, dataset="main", campaigns=CAMPAIGNS):
    as_of = now.to_period("W").start_time
    scored = scores(as_of, is_reversed)
    crowd = pd.concat(CROWDS.values())
    run = {"run_id": str(now), "dataset": dataset}
    declared = {
        "events": "orders",
        "tasks": TASKS,
        "campaigns": campaigns,
        "dataset": dataset,
        "max_uplift_customers": 2500,
    }
    opened = {
        "run_started_at": now,
        "folder": ".",
        "target": "duckdb",
        "location": "",
        "declarations": json.dumps({"vars": declared, "is_demo": False, "rendered": {}}),
    }
    tables = {
        "clock": pd.DataFrame([{"now_at": now}]),
        "this_run": pd.DataFrame([run | {"is_backdated": False}]),
        "build": pd.DataFrame([opened | ELSEWHERE | run]),
        "input_plan": pd.DataFrame([{"part": "inputs", "definition": "{}"}]),
        "new_scores": scored,
        "attributes": attributes(),
        "events": events(),
        "labels": scored.assign(label=np.nan, is_indeterminate=False) if known is None else known,
        # The feature that tells odd from even shares its name with a column of the campaign tables.
        "features": pd.concat(
            crowd.assign(as_of=day, campaign_id=np.where(crowd.n % 2, "odd", "even"))
            for day in {MONDAY, as_of}
        ),
        "episode_features": scored[["task", "customer_id", "episode_id", "as_of"]].head(1),
        "feature_catalog": pd.DataFrame(
            {
                "feature": ["n", "campaign_id"],
                "data_type": ["number", "text"],
                "description": "",
                "aggregate": "value",
                "family": "custom",
                "is_declared": False,
                "definition": "",
                "relation": "landmark__features",
            }
        ),
    }
    with duckdb.connect(warehouse.home / "landmark.duckdb") as connection:
        connection.execute(f"create schema if not exists {WORK}")
        for name, frame in tables.items():
            times = [column for column in frame if column in ("as_of", "now_at", "known_from", "known_until")]
            connection.register("frame", frame.astype(dict.fromkeys(times, "datetime64[us]")))
            connection.execute(f"create or replace table landmark__{name} as select * from frame")
        connection.execute(OTHER_STAND_INS)
        # Each stand-in is found in whichever schema its model has.
        for (name,) in connection.sql("show tables").fetchall():
            connection.execute(f"create or replace table {WORK}.{name} as from {name}")
        State(
            DuckDBWarehouse(connection), {name: f"main.landmark__{name}" for name in HISTORY | DELIVERED}
        ).create()
    models = ["path:models/campaigns", "landmark__uplift_models", "landmark__uplift_scores"]
    models += ["landmark__plan", "landmark__tasks", "landmark__campaigns"]
    outcome = warehouse.dbt("run", *flags, "--select", *models)
    assert outcome.success, outcome.log
    warehouse.query(
        "insert into landmark__assignment_log by name select *, ? as dataset, ? as run_id from landmark__new_assignments",
        *(dataset, str(now)),
    )
    names = ["new_audiences", "assignment_log", "campaign_results", "uplift_models", "qini", "campaign_rules"]
    return SimpleNamespace(
        **{name.removeprefix("new_"): warehouse.query(f"from landmark__{name}") for name in names}
    )


def of(table, campaign_id):
    return table[table.campaign_id == campaign_id]


def audience(built, campaign_id):
    return set(of(built.audiences, campaign_id).customer_id)


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    warehouse = Warehouse(tmp_path_factory.mktemp("campaigns"), tasks=TASKS)
    return warehouse.write("events", events())


@pytest.fixture(scope="module")
def monday(warehouse):
    return build(warehouse, MONDAY)


@pytest.fixture(scope="module")
def thursday(warehouse, monday):
    return build(warehouse, MONDAY + 3 * DAY, "--full-refresh", is_reversed=True)


@pytest.fixture(scope="module")
def next_monday(warehouse, thursday):
    changed = CAMPAIGNS | {"top": {"task": "buys", "top": 100, "holdout": 0.9}}
    return build(warehouse, MONDAY + 7 * DAY, known=labels(thursday.assignment_log), campaigns=changed)


def test_top_takes_the_highest_scores_holdout_included(monday):
    assert audience(monday, "top") == {f"b{n}" for n in range(50)}


def test_budget_pays_for_the_treatment_arm_only(monday):
    drawn = of(monday.audiences, "budget")
    assert (drawn.arm == "treatment").sum() == 29 < len(drawn)
    assert set(drawn.customer_id) == {f"b{n}" for n in range(len(drawn))}


def test_thresholds_include_the_lower_end_only_and_names_stay_text(monday):
    assert audience(monday, ODD_NAME) == {"f5", "f6", "f7"}


def test_random_ranking_ignores_the_score(monday):
    assert of(monday.audiences, "lottery").score.mean() == pytest.approx(0.5, abs=0.06)


def test_targeting_consent_and_suppression_apply_as_known_then(monday, next_monday):
    assert audience(monday, "rules") == {"f0", "f5", "f6"}
    assert audience(next_monday, "rules") == {"f0", "f2", "f4", "f5"}


def test_a_rule_about_something_the_data_lacks_stops_its_campaign(monday):
    assert audience(monday, "typo") == set()
    assert monday.campaign_rules.query("not is_in_data").subject.tolist() == ["staus"]


def test_the_cap_counts_other_tools_earlier_campaigns_and_earlier_rounds(monday, next_monday):
    assert audience(monday, "cap_first") == {"r1", "r2", "r3"}
    assert audience(monday, "cap_second") == {"r4", "r5", "r6"}
    assert audience(next_monday, "cap_first") == {"r0", "r7", "r8"}


def test_the_holdout_rests_as_the_treated_do(monday, next_monday):
    assert len(audience(next_monday, "rested")) == 20
    assert not audience(monday, "rested") & audience(next_monday, "rested")


def test_a_customer_with_several_decisions_is_drawn_once(monday, next_monday):
    assert of(monday.audiences, "lines").episode_id.tolist() == ["o2"]
    assert sorted(of(next_monday.assignment_log, "lines").customer_id) == ["x", "y"]


def test_the_holdout_has_its_share_and_is_independent_between_campaigns(monday):
    is_held_out = monday.audiences.assign(held=monday.audiences.arm == "holdout").set_index("customer_id")
    assert of(is_held_out, "amount").held.mean() == pytest.approx(0.2, abs=0.04)
    assert of(is_held_out, "uplift").held.mean() == pytest.approx(0.5, abs=0.03)
    assert abs(of(is_held_out, "uplift").held.corr(of(is_held_out, "lottery").held)) < 0.2


def test_a_drawn_round_stands_through_new_scores_and_a_full_refresh(monday, thursday):
    key = ["campaign_id", "customer_id"]
    before, after = (
        built.assignment_log.query("campaign_id != 'lines'").sort_values(key, ignore_index=True)
        for built in (monday, thursday)
    )
    pd.testing.assert_frame_equal(before, after)
    assert audience(thursday, "top") == audience(monday, "top")


def test_withdrawn_consent_leaves_an_audience_already_drawn(thursday):
    assert audience(thursday, "rules") == {"f0", "f5"}


def test_arms_are_never_reshuffled_even_by_a_new_share(next_monday):
    assert next_monday.assignment_log.groupby(["campaign_id", "customer_id"]).arm.nunique().max() == 1
    drawn = of(next_monday.audiences, "top")
    assert (drawn[drawn.score <= 1 - 50 / 3000].arm == "holdout").mean() > 0.75


def test_results_wait_for_mature_outcomes(thursday):
    (row,) = of(thursday.campaign_results, "uplift").itertuples()
    assert (row.score_band, row.pending_count, row.treatment_count) == ("all", 3000, 0)
    assert np.isnan([row.effect, row.effect_lower, row.effect_upper]).all()


@pytest.mark.parametrize(("campaign_id", "truth"), [("uplift", 0.2), ("retain", -0.2), ("amount", 2)])
def test_results_match_a_calculation_by_hand_and_cover_the_truth(thursday, next_monday, campaign_id, truth):
    results = of(next_monday.campaign_results, campaign_id).set_index("score_band").sort_values("band_no")
    outcomes = of(thursday.assignment_log, campaign_id).merge(labels(thursday.assignment_log))
    arms = outcomes.groupby("arm").label
    overall = results.loc["all"]
    assert overall.effect == pytest.approx(arms.mean()["treatment"] - arms.mean()["holdout"])
    width = 2 * 1.96 * np.sqrt((arms.sem() ** 2).sum())
    assert overall.effect_upper - overall.effect_lower == pytest.approx(width, rel=0.01)
    assert overall.effect_lower < truth < overall.effect_upper

    assert results.index.tolist() == ["all", "high", "middle", "low"]
    assert results.treatment_count.iloc[1:].sum() == overall.treatment_count
    assert results.lowest_score["high"] >= results.highest_score["middle"]


def test_uplift_ranking_falls_back_on_the_score_until_there_is_a_model(monday):
    assert set(monday.uplift_models.status) == {"needs_data"}
    assert set(of(monday.audiences, "uplift").ranked_by) == {"score"}


@pytest.mark.parametrize("campaign_id", ["uplift", "retain"])
def test_uplift_targets_those_whom_a_contact_moves_the_right_way(next_monday, campaign_id):
    (model,) = of(next_monday.uplift_models, campaign_id).itertuples()
    assert (model.status, model.customer_count) == ("usable", 2278)
    drawn = of(next_monday.audiences, campaign_id)
    assert set(drawn.ranked_by) == {"uplift"}
    assert drawn.uplift.min() > 0
    assert (drawn.nlargest(1400, "uplift").customer_id.str[1:].astype(int) % 2 == 0).all()
    half = of(next_monday.qini, campaign_id).set_index("targeted_share").loc[0.5]
    assert half.uplift_gain > 1.6 * half.random_gain > 0


def test_another_dataset_sees_no_assignments(warehouse, next_monday):
    other = build(warehouse, MONDAY + 8 * DAY, dataset="other", campaigns={"cap_first": CAP})
    assert audience(other, "cap_first") == {"r0", "r1", "r2"}
    assert len(other.audiences) == 3
    assert other.campaign_results.empty
