"""Ten Mondays of builds on a simulated shop, with a late feed, a killed build and a drift.

The builds share one warehouse, so they run once, in a fixture that notes what each left behind.
"""

import json
import shutil
from dataclasses import dataclass

import duckdb
import pandas as pd
import pytest
from harness import Warehouse
from serving.weekly_shop import CUSTOMERS, SETTINGS, Shop, monday

from landmark.engines.duckdb.warehouse import DuckDBWarehouse
from landmark.learning.data import History
from landmark.learning.studies import backtest_fold
from landmark.learning.tiers import TIERS, assign
from landmark.loading.inputs import Inputs
from landmark.loading.samples import load_sample
from landmark.plan.tasks import Task

pytestmark = pytest.mark.nights

WEEKS = range(20, 30)
STALLED_WEEKS, CAUGHT_UP, KILLED, FULL_REFRESH, DRIFTED = (23, 24), 26, 25, 22, 29
CAMPAIGNS = {"offer": {"task": "buys", "rank_by": "random", "top": 200, "holdout": 0.5}}
# No test here reads these, so after the first build their tables are left to stand.
SLOW = {"time_travel", "violations", "audit", "expectations", "report", "snapshots", "qini", "uplift_models"}
SLOW |= {"test_scores", "lift", "reliability", "periods", "importance", "tiers", "splits", "studies"}
STATE = ["landmark__runs", "landmark__registry", "landmark__score_log", "landmark__assignment_log"]
KEY = ["task", "customer_id", "episode_id", "as_of"]
NOTED = [
    "scores",
    "score_history",
    "task_status",
    "models",
    "alerts",
    "labels",
    "audiences",
    "campaign_results",
]


@dataclass
class Night:
    log: str
    tables: dict
    exports: dict

    def __getattr__(self, name):
        return self.tables[f"landmark__{name}"]


def leaving_out(models):
    return ["--exclude", *(f"landmark__{name}" for name in models)]


def build(warehouse, week, *flags, is_stopped=False, **settings):
    outcome = warehouse.dbt("build", *flags, now=str(monday(week)), **settings)
    assert outcome.success != is_stopped, outcome.log
    with warehouse.connect() as database:
        names = [*STATE, *(f"landmark__{name}" for name in NOTED)]
        tables = {name: database.sql(f"from {name} order by all").df() for name in names}
        tables["landmark__tables"] = database.sql("show tables").df()["name"].tolist()
        tables["landmark__score_types"] = database.sql("from landmark__scores").types
    files = (path for path in (warehouse.home / "exports").rglob("*") if path.is_file())
    return Night(
        outcome.log, tables, {str(path.relative_to(warehouse.home)): path.read_bytes() for path in files}
    )


def kill_while_publishing(warehouse, week):
    with warehouse.spawn("build", *leaving_out(SLOW), now=str(monday(week))) as process:
        log = ""
        for line in process.stdout:
            log += line
            if "START" in line and "landmark__exports" in line:
                process.kill()
    assert process.returncode == -9, log


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    warehouse = Warehouse(tmp_path_factory.mktemp("weeks"), **SETTINGS, campaigns=CAMPAIGNS)
    with pytest.MonkeyPatch.context() as patch:
        # A publication would refuse a run that leaves out the SLOW models.
        patch.setattr("landmark.publishing.publication.mixed_builds", lambda *_: None)
        patch.setenv("LANDMARK_HOME", str(warehouse.home))
        yield warehouse


@pytest.fixture(scope="module")
def nights(warehouse):
    shop = Shop()
    for week in range(WEEKS[0]):
        shop.live(week)
    nights = {"too early": build(warehouse.write("events", shop.events), 1, dataset="demo")}
    for week in WEEKS:
        warehouse.write("events", shop.events)
        if week == KILLED:
            kill_while_publishing(warehouse, week)
        nights[week] = build(
            warehouse, week, *leaving_out(SLOW), *["--full-refresh"] * (week == FULL_REFRESH)
        )
        shop.live(
            week,
            contacted=nights[week].audiences.query("arm == 'treatment'")["customer_id"],
            purchases_arrive=monday(CAUGHT_UP) - pd.Timedelta(hours=1) if week in STALLED_WEEKS else None,
            view_rate=6 if week == DRIFTED - 1 else 1.5,
        )
    return nights


@pytest.fixture
def spare(warehouse, nights, tmp_path, monkeypatch):
    """A copy of the warehouse after the last Monday, for a test that changes it."""
    home = shutil.copytree(warehouse.home, tmp_path / "home")
    monkeypatch.setenv("LANDMARK_HOME", str(home))
    return Warehouse(home, **warehouse.settings)


def test_a_first_build_that_scores_nobody_leaves_typed_tables_for_the_second(nights):
    empty, first = nights["too early"], nights[WEEKS[0]]
    assert empty.scores.empty
    assert empty.task_status["status"].item() == "needs_data"
    assert "buys: not scored." in empty.log
    assert empty.score_types == first.score_types
    assert "007" in set(first.scores["customer_id"])
    assert "buys: scored 200 rows as of 2024-05-20" in first.log


def test_tiers_follow_the_rule_that_the_test_period_was_judged_by(nights):
    night = nights[WEEKS[0]]
    tiers = night.scores["tier"]
    assert list(tiers) == [TIERS[place] for place in assign(night.scores["score"].to_numpy(), 0.8)]
    assert tiers.nunique() == 4


def test_the_history_only_grows_by_each_week_s_scores(nights):
    history = nights[WEEKS[-1]].score_history
    published = pd.concat(nights[week].scores for week in WEEKS).sort_values(KEY, ignore_index=True)
    assert len(history) == len(WEEKS) * len(CUSTOMERS)
    columns = published.columns
    pd.testing.assert_frame_equal(history[columns], published[columns])
    assert history["reason_1"].str.contains("view").any()


def test_the_model_is_retrained_once_after_a_month_though_that_build_was_killed(nights):
    models = nights[WEEKS[-1]].models.sort_values("cutoff_at")
    assert list(models["cutoff_at"]) == [monday(WEEKS[0]), monday(KILLED)]
    assert list(models["status"]) == ["retired", "serving"]
    first, second = models["model_id"]
    assert [nights[week].task_status["model_id"].item() for week in WEEKS] == [first] * 5 + [second] * 5
    assert models["treated_share"].iloc[0] == 0 < models["treated_share"].iloc[1]


def test_a_killed_build_leaves_nothing_behind(nights):
    before, after = nights[KILLED - 1], nights[KILLED]
    assert after.tables["landmark__tables"] == before.tables["landmark__tables"]
    assert after.exports.keys() == before.exports.keys()
    assert not after.score_log.duplicated(KEY).any()
    assert not after.assignment_log.duplicated(["campaign_id", *KEY]).any()


def test_a_late_feed_raises_an_alert_and_withholds_labels_until_it_arrives(nights):
    def stalled_labels(night):
        return night.labels[night.labels["as_of"].isin(map(monday, STALLED_WEEKS))]["label"]

    assert "stalled_feed" in set(nights[CAUGHT_UP - 1].alerts["kind"])
    assert stalled_labels(nights[CAUGHT_UP - 1]).isna().all()
    assert "stalled_feed" not in set(nights[CAUGHT_UP].alerts["kind"])
    assert stalled_labels(nights[CAUGHT_UP]).notna().all()


def test_healthy_weeks_raise_no_alert_and_a_drift_raises_its_own(nights):
    assert [list(nights[week].alerts["message"]) for week in (20, 21)] == [[], []]
    # Once the campaign's outcomes are in, they outrun the scores of a model that saw no campaign.
    assert {*nights[22].alerts["kind"], *nights[23].alerts["kind"]} <= {"scores_miss_outcomes"}
    assert "feature_drift" not in set(nights[DRIFTED - 1].alerts["kind"])
    assert {"feature_drift", "score_drift"} <= set(nights[DRIFTED].alerts["kind"])


def test_the_campaign_keeps_its_holdout_and_measures_its_first_round(warehouse, nights):
    last = nights[WEEKS[-1]]
    assert last.assignment_log.groupby("customer_id")["arm"].nunique().max() == 1
    assert last.assignment_log["as_of"].nunique() == len(WEEKS)
    result = last.campaign_results.set_index("score_band").loc["all"]
    purchases = pd.read_parquet(warehouse.settings["events"]).query("event_type == 'purchase'")
    buyers = purchases[purchases["event_time"].dt.tz_localize(None).between(*map(monday, WEEKS[:2]))][
        "customer_id"
    ]
    audience = nights[WEEKS[0]].audiences
    rates = audience["customer_id"].isin(buyers).groupby(audience["arm"]).mean()
    assert result["effect"] == pytest.approx(rates["treatment"] - rates["holdout"])
    assert result["effect_lower"] > 0


def test_each_run_is_recorded_with_what_it_read(nights):
    runs = nights[WEEKS[-1]].runs.query("dataset == 'main'").sort_values("run_started_at")
    assert list(runs["now_at"]) == list(map(monday, WEEKS))
    assert runs["query_hash"].notna().all()
    counts = runs["sources"].map(lambda sources: json.loads(sources)[0]["row_count"])
    assert counts.is_monotonic_increasing and counts.nunique() == len(WEEKS)
    assert set(nights[WEEKS[-1]].score_history["run_id"]) <= set(runs["run_id"])


def test_the_exports_hold_the_tables_of_this_dataset_alone(warehouse, nights):
    exports = warehouse.home / "exports"
    scores = duckdb.read_parquet(str(exports / "landmark__scores.parquet")).order("customer_id").df()
    pd.testing.assert_frame_equal(scores, nights[WEEKS[-1]].scores)
    for name in [*NOTED, "metrics", "test_scores", "audit"]:
        exported = pd.read_parquet(exports / f"landmark__{name}.parquet")
        assert len(exported) == len(warehouse.query(f"from landmark__{name}")), name
    assert set(pd.read_parquet(exports / "landmark__runs.parquet")["dataset"]) == {"main"}
    assert set(pd.read_parquet(exports / "state" / "landmark__runs.parquet")["dataset"]) == {"demo", "main"}


def test_a_backtest_fold_equals_the_real_build_at_its_cutoff(warehouse, nights):
    names = ["spine", "features", "episode_features", "label_versions", "treatments"]
    relations = {name: f"from landmark__{name}" for name in names} | {
        "catalog": "from landmark__feature_catalog"
    }
    task = Task.from_json(warehouse.query("from landmark__tasks")["definition"].item())
    with warehouse.connect() as session:
        tables = DuckDBWarehouse(session, relations)
        history = History(load_sample(tables, Inputs(tables), task, monday(WEEKS[-1]), 10**6).data)

    # At this cut-off two weeks of purchases had happened but not arrived.
    rows = history.labelled(history.now).loc[lambda rows: rows["as_of"] == monday(KILLED)]
    fold, served = backtest_fold(history, monday(KILLED), rows)
    assert list(fold.scores[served]) == pytest.approx(list(nights[KILLED].scores["score"]), abs=1e-9)


def test_a_build_dated_in_the_past_uses_the_model_of_then_and_stores_nothing(spare, nights):
    past, last = build(spare, 21, *leaving_out(SLOW)), nights[WEEKS[-1]]
    columns = past.scores.columns.drop("run_id")
    pd.testing.assert_frame_equal(past.scores[columns], nights[21].scores[columns])
    assert past.exports == last.exports
    for name in STATE:
        pd.testing.assert_frame_equal(past.tables[name], last.tables[name])


def test_a_lost_database_is_restored_and_can_roll_back(spare, nights):
    last = nights[WEEKS[-1]]
    (spare.home / "landmark.duckdb").unlink()
    assert spare.landmark("restore").success
    for name in STATE:
        pd.testing.assert_frame_equal(spare.query(f"from {name} order by all"), last.tables[name])

    first = nights[WEEKS[0]].task_status["model_id"].item()
    rolled_back = build(spare, WEEKS[-1], pin={"buys": first})
    assert set(rolled_back.scores["model_id"]) == {first}
    pd.testing.assert_frame_equal(rolled_back.score_history, last.score_history)
    pd.testing.assert_frame_equal(rolled_back.assignment_log, last.assignment_log)

    mistyped = spare.dbt(
        "run",
        "--select",
        "+landmark__build",
        "landmark__training",
        "landmark__task_status",
        pin={"buys": "v2"},
    )
    assert not mistyped.success
    assert f"Those are: {first}" in mistyped.log
    assert "Traceback" not in mistyped.log


def test_a_build_that_an_error_alert_stops_stores_and_publishes_nothing(spare, nights):
    failing = {
        "type": "expect_column_values_to_be_between",
        "column": "value",
        "max_value": 1,
        "severity": "error",
    }
    options = {"expectations": {"events": [failing]}, "retrain": True}
    stopped, last = (
        build(spare, WEEKS[-1], *leaving_out(SLOW - {"expectations"}), is_stopped=True, **options),
        nights[WEEKS[-1]],
    )
    assert stopped.task_status["is_retrained"].item()
    assert stopped.exports == last.exports
    for name in ["landmark__scores", *STATE]:
        pd.testing.assert_frame_equal(stopped.tables[name], last.tables[name])

    untested = spare.dbt("run", "--select", "landmark__exports+")
    assert untested.statuses["landmark__scores"] == "skipped"
    assert "landmark__alerts" in untested.log


def test_another_version_of_the_python_package_is_refused(spare, monkeypatch):
    monkeypatch.setattr("landmark.__version__", "0.0.1")
    outcome = spare.dbt("run", "--select", "landmark__training")
    assert not outcome.success
    assert "the Python package is 0.0.1. Install" in outcome.log


def test_a_published_score_replays_from_the_inputs(warehouse, nights):
    published = nights[KILLED].scores.set_index("customer_id")["score"]["007"]
    replayed = warehouse.landmark("replay", "buys", "007", f"--as-of={monday(KILLED)}")
    assert replayed.success, replayed.log
    assert f"Replayed {published:.6f}: the same." in replayed.log
    assert warehouse.query("from landmark__clock")["now_at"].item() == monday(WEEKS[-1])
