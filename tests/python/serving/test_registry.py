"""The rules for training and serving, on simulated tasks in a DuckDB session without dbt."""

import json
from dataclasses import replace

import duckdb
import pandas as pd
import pyarrow as pa
import pytest
from harness import ELSEWHERE
from learning.simulated import redeclared, task, usual_log_odds, week

from landmark.engines.duckdb.warehouse import DuckDBWarehouse
from landmark.hindsight.search import SCHEMA as HINDSIGHT
from landmark.scoring.predictions import score_tasks
from landmark.state.tables import DELIVERED, HISTORY, State
from landmark.training.run import train_tasks

LEAK = {"task": "buys", "check_name": "feature_models", "is_fatal": False, "detail": "spend sees the future"}
CAUGHT = {
    "task": "buys",
    "input": "attributes",
    "column_name": "region",
    "message": "It knows.",
    "remedy": "Skip it.",
}


class Nights:
    """Runs the two Python models on given tasks, and keeps the registry as a publication would."""

    def __init__(self):
        self.session = duckdb.connect()
        State(DuckDBWarehouse(self.session), {name: f"main.{name}" for name in HISTORY | DELIVERED}).create()

    def build(self, *tasks, checks=(), caught=(), dataset="main", inputs="1", held_out=0.0, **settings):
        now, catalog = tasks[0].now, tasks[0].catalog
        rows = pd.concat(each.rows.assign(task=each.task.name) for each in tasks)
        spine = rows[["task", "customer_id", "episode_id", "as_of"]]
        is_held_out = spine["customer_id"].astype(int) % 10 < 10 * held_out
        declared = {each.task.name: {"label": {"event": "purchase", "horizon_days": 7}} for each in tasks}
        variables = {"dataset": dataset, "tasks": declared, "studies": []} | settings
        declarations = json.dumps({"vars": variables, "is_demo": False, "rendered": {}})
        build = {
            "run_id": "run",
            "run_started_at": now,
            "dataset": dataset,
            "folder": ".",
            "target": "prod",
            "location": "",
        }
        self.tables = {
            "input_changes": pd.DataFrame([dict.fromkeys(["kind", "severity", "subject", "message"], "")]),
            "build": pd.DataFrame([build | ELSEWHERE | {"declarations": declarations}]),
            "this_run": pd.DataFrame([{"run_id": "run", "now_at": now, "input_version": inputs}]),
            "checks": pd.DataFrame([LEAK | {"is_passed": True}, *(c | {"is_passed": False} for c in checks)]),
            "hindsight": pa.Table.from_pylist(list(caught), HINDSIGHT),
            "tasks": pd.DataFrame(
                {"task": each.task.name, "definition": each.task.to_json()} for each in tasks
            ).assign(per=None, top_count=float("nan")),
            "spine": spine.assign(is_on_grid=True, is_current=spine["as_of"] == spine["as_of"].max()),
            "catalog": catalog.assign(
                relation=catalog["feature"]
                .map({"region": "landmark__features"})
                .fillna("landmark__episode_features"),
                source=catalog["feature"],
                definition=json.dumps({"column": inputs}),
            ),
            "features": rows.filter(["customer_id", "as_of", "region"]).drop_duplicates(
                ["customer_id", "as_of"]
            ),
            "episode_features": rows,
            "label_versions": pd.concat(t.label_versions.assign(task=t.task.name) for t in tasks),
            "treatments": spine.assign(is_treated=~is_held_out & (held_out > 0), is_held_out=is_held_out),
            "task_watermarks": pd.DataFrame([{"task": "buys", "complete_through": now}]),
        }
        self.added = added = train_tasks(self._warehouse())
        self.session.register("added", added)
        stamped = "select *, $dataset as dataset, $now as recorded_at from added where part != 'task_status'"
        values = {"dataset": dataset, "now": now}
        self.session.execute(f"insert into registry by name {stamped}", values)
        self.statuses = self.part("task_status").set_index("task")
        return self.statuses.loc["buys"]

    def scores(self):
        models = self.session.sql("from registry where part = 'model'").df()
        self.tables |= {"models": models, "task_status": self.part("task_status")}
        return (
            score_tasks(self._warehouse())
            .read_all()
            .to_pandas()
            .sort_values("customer_id", ignore_index=True)
        )

    def part(self, name):
        """What the last build added."""
        added = self.added.to_pandas()
        return added[added["part"] == name]

    def inputs(self):
        return self.part("model").set_index("task")["inputs"].map(json.loads).to_dict()

    def changes(self):
        return self.part("change").set_index("model_id")["status"].to_dict()

    def _warehouse(self):
        for name, frame in self.tables.items():
            self.session.register("frame", frame)
            self.session.execute(f"create or replace table {name} as from frame")
        names = [name for (name,) in self.session.sql("show tables").fetchall()]
        return DuckDBWarehouse(self.session, {name: f"select * from {name}" for name in names})


def shop(now=20, customers=60, **options):
    data = task(customers=customers, now=week(now), **options)
    return replace(
        data, catalog=data.catalog.query("feature in ('views_7d', 'country')").assign(is_declared=False)
    )


@pytest.fixture
def nights():
    return Nights()


def test_a_model_serves_for_a_month_then_its_successor_does_and_a_pin_rolls_back(nights):
    first = nights.build(shop(20))
    assert (first["status"], first["is_retrained"]) == ("serving", True)

    assert nights.build(shop(24))["model_id"] == first["model_id"]
    assert set(nights.added["part"].to_pylist()) == {"task_status"}

    second = nights.build(shop(25))
    assert nights.changes() == {first["model_id"]: "retired", second["model_id"]: "serving"}

    pinned = nights.build(shop(25), pin={"buys": first["model_id"]}, retrain=True)
    assert nights.changes() == {first["model_id"]: "serving", second["model_id"]: "retired"}
    assert not pinned["is_retrained"]
    assert set(nights.scores()["model_id"]) == {first["model_id"]}
    assert nights.build(shop(26))["model_id"] == first["model_id"]

    mistyped = nights.build(shop(26), pin={"buys": "latest"})
    assert mistyped["status"] == "invalid_pin"
    assert second["model_id"] in mistyped["message"]


def test_a_build_sees_no_later_model_and_no_other_dataset(nights):
    later = nights.build(shop(22))["model_id"]
    assert nights.build(shop(22), dataset="other", pin={"buys": later})["status"] == "invalid_pin"
    assert nights.build(shop(21), pin={"buys": later})["status"] == "invalid_pin"
    assert nights.build(shop(22), pin={"buys": later})["status"] == "serving"


def test_a_worse_challenger_is_rejected(nights):
    champion = nights.build(shop(15, customers=150))["model_id"]
    blind = shop(29, customers=150)
    blind = redeclared(blind, families=["relationship"])
    status = nights.build(blind)
    assert status["model_id"] == champion
    assert list(nights.changes().values()) == ["rejected"]
    assert "neither learned from" in status["message"]
    assert not nights.build(blind)["is_retrained"]


def test_a_failed_check_quarantines_the_new_model_and_the_last_good_one_serves(nights):
    good = nights.build(shop(20))["model_id"]
    status = nights.build(shop(21), inputs="2", checks=[LEAK])
    assert (status["status"], status["model_id"]) == ("quarantined", good)
    assert "spend sees the future" in status["message"]
    assert nights.part("test_scores").empty
    assert set(nights.scores()["model_id"]) == {good}

    assert not nights.build(shop(22), inputs="2", checks=[LEAK])["is_retrained"]
    mended = nights.build(shop(22), inputs="2")
    assert mended["status"] == "serving"
    assert mended["model_id"] != good


def test_an_input_that_gives_the_label_away_is_left_out_of_that_task_alone(nights):
    leaky = shop()
    labels = leaky.rows.merge(leaky.label_versions, how="left", on=["customer_id", "as_of"])["label"]
    leaky = replace(leaky, rows=leaky.rows.assign(country=labels.astype(str).to_numpy()))
    rare = shop(name="rare", log_odds=lambda rows: usual_log_odds(rows) - 20)
    status = nights.build(leaky, rare, shop(name="sound"))

    assert nights.statuses["status"].to_dict() == {
        "buys": "serving",
        "rare": "needs_data",
        "sound": "serving",
    }
    assert "knowing the future: country" in status["message"]
    assert nights.inputs() == {"buys": ["views_7d"], "sound": ["country", "views_7d"]}
    assert "alone reaches AUC 1.000" in nights.part("left_out")["message"].item()

    later = nights.build(leaky)
    assert not later["is_retrained"] and "knowing the future: country" in later["message"]


def with_region(now, **keys):
    data = shop(now, **keys)
    entry = data.catalog.query("feature == 'country'").assign(feature="region")
    return replace(
        data, catalog=pd.concat([data.catalog, entry]), rows=data.rows.assign(region=data.rows["country"])
    )


def test_a_model_that_reads_a_caught_input_stops_serving_that_night_and_cannot_be_pinned(nights):
    leaky = nights.build(with_region(20))["model_id"]
    assert "region" in nights.inputs()["buys"]
    assert nights.build(with_region(21), caught=[CAUGHT], pin={"buys": leaky})["status"] == "invalid_pin"

    honest = nights.build(with_region(21), caught=[CAUGHT])
    assert nights.changes() == {leaky: "retired", honest["model_id"]: "serving"}
    assert "region" not in nights.inputs()["buys"]
    assert set(nights.scores()["model_id"]) == {honest["model_id"]}


def test_to_remove_an_input_that_was_left_out_uses_up_no_test_period(nights):
    nights.build(with_region(20), caught=[CAUGHT])
    assert nights.build(shop(20), inputs="2")["is_retrained"]
    assert not nights.part("model")["needs_new_holdout"].item()


def test_nothing_is_scored_if_no_model_can_be_trained_without_the_caught_input(nights):
    nights.build(with_region(20))
    data = with_region(21)
    status = nights.build(replace(data, label_versions=data.label_versions.head(3)), caught=[CAUGHT])
    assert status["status"] == "needs_data" and pd.isna(status["model_id"])


@pytest.mark.nights
@pytest.mark.parametrize(
    ("keys", "settings"),
    [({"trusted_inputs": ["region"]}, {}), ({}, {"retrain": True}), ({}, {"inputs": "2"})],
)
def test_a_verdict_outlasts_a_night_that_misses_it_until_the_user_acts(nights, keys, settings):
    nights.build(with_region(20), caught=[CAUGHT])
    assert nights.build(with_region(25))["is_retrained"]
    assert "region" not in nights.inputs()["buys"] and nights.part("left_out").empty

    nights.build(with_region(25, **keys), **settings)
    assert "region" in nights.inputs()["buys"]
    assert nights.part("left_out")["status"].tolist() == ["restored"]


def test_a_population_chosen_by_a_caught_attribute_is_not_scored(nights):
    data = with_region(20, population={"attributes": {"region": "DE"}})
    nights.build(data)
    for caught in ([CAUGHT | {"selects_rows": True}], []):
        status = nights.build(data, caught=caught)
        assert (status["status"], status["message"]) == ("blocked", "It knows. Skip it.")
        assert pd.isna(status["model_id"])


def test_a_fatal_check_stops_every_task(nights):
    status = nights.build(shop(), checks=[LEAK | {"task": "other", "is_fatal": True}])
    assert status["status"] == "blocked"
    assert set(nights.added["part"].to_pylist()) == {"task_status"}


def test_a_model_never_serves_another_label_or_a_redefined_feature(nights):
    declared = replace(shop(), catalog=shop().catalog.assign(is_declared=True))
    unlabelled = replace(declared, label_versions=declared.label_versions.head(3))
    serving = nights.build(declared)["model_id"]
    assert nights.build(unlabelled, retrain=True)["model_id"] == serving
    relabelled = redeclared(unlabelled, label={"event": "purchase", "horizon_days": 8})
    for data, inputs in [(relabelled, "1"), (unlabelled, "2")]:
        status = nights.build(data, inputs=inputs)
        assert status["status"] == "needs_data"
        assert pd.isna(status["model_id"])


def test_a_change_after_a_look_needs_a_new_holdout_until_the_test_period_moves_on(nights):
    def needs_new_holdout(now, test_from, **options):
        nights.build(shop(now, test_from=str(week(test_from)), **options))
        findings = nights.part("findings").set_index("check_name")
        (flag,) = nights.part("model")["needs_new_holdout"]
        assert findings.loc["untouched_test", "is_passed"] != flag
        return flag

    assert not needs_new_holdout(20, 16)
    assert needs_new_holdout(20, 16, lookback_days=30)
    assert not needs_new_holdout(24, 20, lookback_days=30)


def test_row_order_changes_neither_the_model_nor_the_scores(nights):
    data = shop()
    nights.build(data)
    shuffled = Nights()
    rows, versions = (frame.sample(frac=1, random_state=0) for frame in (data.rows, data.label_versions))
    shuffled.build(replace(data, rows=rows, label_versions=versions))
    pd.testing.assert_frame_equal(nights.scores(), shuffled.scores(), check_exact=True)


def test_a_capped_sample_keeps_whole_customers_and_everyone_is_scored(nights):
    data = shop(customers=400)
    nights.build(data, max_training_rows=len(data.rows) // 4)
    tested = nights.part("test_scores")
    assert tested.groupby("customer_id").size().nunique() == 1
    assert 70 < tested["customer_id"].nunique() < 130
    assert set(tested["weight"]) == {4}

    scores = nights.scores()
    truth = data.rows[data.rows["as_of"] == data.now]["chance"]
    assert len(scores) == 400
    assert scores["score"].mean() == pytest.approx(truth.mean(), abs=0.05)
    assert scores["served_inputs"].count() == 100


def test_twice_the_inputs_halve_the_cap(nights):
    data = shop(customers=200)
    blanks = pd.DataFrame(0.0, data.rows.index, [f"blank_{number}" for number in range(118)])
    entry = data.catalog.query("feature == 'views_7d'")
    catalog = pd.concat([data.catalog, *(entry.assign(feature=name) for name in blanks)])
    nights.build(
        replace(data, rows=data.rows.join(blanks), catalog=catalog), max_training_rows=len(data.rows)
    )
    assert nights.part("model")["sample_rate"].item() == 0.5


def test_a_snapshot_keeps_the_level_that_it_was_published_with(nights):
    nights.build(shop())
    first = nights.scores()
    published = first.head(1).assign(level=first["level"] + 1, recorded_at=week(20))
    nights.tables["score_log"] = published
    assert set(nights.scores()["level"]) == set(published["level"])

    nights.build(shop(21))
    assert not set(nights.scores()["level"]) & set(published["level"])


def test_training_on_the_holdout_alone_leaves_no_treated_rows(nights):
    nights.build(shop(customers=100), held_out=0.5)
    assert nights.part("model")["treated_share"].item() == pytest.approx(0.5)
    nights.build(shop(customers=100, train_on="holdout"), held_out=0.5)
    assert nights.part("model")["treated_share"].item() == 0
    assert (nights.part("test_scores")["customer_id"].astype(int) % 10 < 5).all()


def test_a_study_runs_once_on_request_and_trains_no_new_model(nights):
    serving = nights.build(shop(20))["model_id"]
    nights.build(shop(21), studies=["ablation"])
    assert set(nights.part("studies")["model_id"]) == {serving}
    assert nights.part("model").empty
    nights.build(shop(22), studies=["ablation"])
    assert nights.part("studies").empty
