"""Any sequence of builds, with the source changing in between, equals one build from scratch."""

import re

import numpy as np
import pandas as pd
import pytest
from harness import ROOT, Warehouse, host_project
from random_events import START, random_inputs

WEEKLY = {"weekly": {"score_every": "day", "label": {"event": "purchase", "horizon_days": 7}}}
MIXED = {
    "recent": {
        "population": {"has": "purchase", "within_days": 4},
        "targeting": {"lacks": "return", "lacks_within_days": 3},
        "label": {"event": "purchase", "agg": "sum", "horizon_days": 5},
    },
    "lines": {
        "every": "event",
        "population": {"event": "purchase"},
        "label": {"event": "return", "horizon_days": 9},
    },
    "next": {"label": {"event": "purchase", "per": "item_id", "horizon_days": 7}},
    "churn": {"population": {"episode": "plan"}, "label": {"episode_ends": True, "horizon_days": 10}},
}
FEATURES = {
    "spend": {"event": "purchase", "agg": "sum", "days": [10, "all"]},
    "orders": {"event": "purchase", "agg": "orders", "days": [30]},
    "visits": {"event": "view", "agg": "sessions", "days": [7]},
    "since": {"event": "view", "agg": "recency"},
    "items": {"event": ["view", "purchase"], "agg": "distinct", "column": "item_id", "days": [3, 20]},
    "return_days": {"event": "return", "agg": "active_days", "days": [2]},
    "waits": {"event": "purchase", "agg": "gap_mean", "days": [14]},
}
TABLES = ["stored_events", "arrival_hours", "spine", "features", "label_versions"]
WHOLE = dict.fromkeys(TABLES, "computed whole")


def shop(home, tasks, events, identities, **settings):
    warehouse = Warehouse(home, tasks=tasks, features=FEATURES, default_features=False, **settings)
    return warehouse.write("events", events).write("identities", identities)


def build(warehouse, day, *words, **settings):
    """What each table says that it did."""
    warehouse.settings["now"] = str(START + pd.Timedelta(days=day))
    selection = ["--select", "+landmark__features", "+landmark__label_versions"]
    outcome = warehouse.dbt("run", *selection, *words, **settings)
    assert outcome.success, outcome.log
    return dict(
        re.findall(r"created sql landmark_changed_rows model \S+landmark__(\w+).*\[(.+) in ", outcome.log)
    )


def assert_equal_to_scratch(warehouse, folder):
    scratch = Warehouse(folder, **warehouse.settings).build("landmark__features", "landmark__label_versions")
    for table in TABLES:
        ours, theirs = (each.query(f"from landmark__{table} order by all") for each in (warehouse, scratch))
        assert len(theirs)
        pd.testing.assert_frame_equal(ours, theirs, check_exact=True, obj=table)


def arrived(events, day):
    return events[events.available_at <= START + pd.Timedelta(days=day)]


def test_a_night_does_only_new_work(tmp_path):
    events, identities = random_inputs(3)
    nightly = shop(tmp_path / "nightly", WEEKLY, arrived(events, 57), identities[:2])
    assert build(nightly, 57, batch_rows=300) == WHOLE

    # Late events keep arriving. Only the labels go back for them, and the spine for yesterday's snapshot.
    done = build(nightly.write("events", arrived(events, 58)), 58)
    kept = {table: pd.Timestamp(words.removeprefix("kept through ")) for table, words in done.items()}
    assert kept.pop("label_versions") > START + pd.Timedelta(days=7)
    assert min(kept.values()) > START + pd.Timedelta(days=56)
    assert_equal_to_scratch(nightly, tmp_path / "scratch")

    assert build(nightly, 58) == dict.fromkeys(TABLES, "unchanged")
    nightly.query("delete from landmark__spine where customer_id = 'c0'")
    nightly.settings["features"] = FEATURES | {"since": {"event": "purchase", "agg": "recency"}}
    assert build(nightly, 58) == dict.fromkeys(TABLES, "unchanged") | dict.fromkeys(
        ["spine", "features"], "computed whole"
    )
    assert build(nightly, 58, "--full-refresh") == WHOLE


def test_builds_in_any_sequence_equal_one_from_scratch(tmp_path):
    random = np.random.default_rng(3)
    events, identities = random_inputs(4)
    events["status"] = np.where(events.duplicated("event_id") & (events.index % 3 == 0), "void", "paid")
    events.loc[events.event_id.isna() & (events.index % 300 == 0), ["event_time", "available_at"]] = pd.NaT
    plans = pd.DataFrame({"episode_id": range(20), "episode_type": "plan"})
    plans["customer_id"] = "c" + (plans.episode_id % 3).astype(str)
    plans["started_at"] = START + pd.to_timedelta(3 * plans.episode_id, unit="D")
    plans["ended_at"] = plans.started_at + pd.to_timedelta(random.integers(5, 40, len(plans)), unit="D")
    nightly = shop(tmp_path / "nightly", MIXED, events, identities, max_excluded_share=0.5)
    source = {"from": nightly.write("episodes", plans).settings["events"], "where": "status = 'paid'"}

    def night(day, rows):
        nightly.write("events", rows).settings["events"] = source
        assert "computed whole" not in build(nightly, day).values()

    nightly.settings["events"] = source
    build(nightly, 57)
    night(58, events)
    night(68, events)
    assert_equal_to_scratch(nightly, tmp_path / "after nights")

    # Rows that arrived in the sixth week change, vanish and appear, and one has no time; then the clock jumps back.
    old = events.index[
        (events.available_at - START).dt.days.between(36, 40) & (events.event_type == "purchase")
    ]
    changed, vanished, copied = np.array_split(random.permutation(old), 3)
    events.loc[changed, "value"] = 777
    copies = events.loc[copied].assign(event_id=None)
    night(
        60,
        pd.concat([events.drop(vanished), copies, copies[:1].assign(event_time=pd.NaT, available_at=pd.NaT)]),
    )
    assert_equal_to_scratch(nightly, tmp_path / "after changes")


def test_a_folder_that_gains_a_file_keeps_the_rows_of_the_others(tmp_path):
    events, identities = random_inputs(3, 600)
    warehouse = shop(tmp_path, WEEKLY, events, identities)
    for name, rows in [("day_1", arrived(events, 57)), ("day_2", events.drop(arrived(events, 57).index))]:
        del warehouse.write(name, rows).settings[name]
        outcome = warehouse.dbt(
            "run", "--select", "+landmark__stored_events", events=str(tmp_path / "day_*.parquet")
        )
    assert "kept through 2024-02-27" in outcome.log
    assert len(warehouse.query("from landmark__stored_events")) == len(events)


def test_the_work_schema_is_made_where_no_selected_model_is_in_it(tmp_path):
    """As under --defer, where the parents are another target's."""
    project = host_project(tmp_path / "project")
    with (project / "dbt_project.yml").open("a") as file:
        file.write("models: {landmark: {input: {landmark__stored_events: {+schema: elsewhere}}}}")
    warehouse = shop(tmp_path / "home", WEEKLY, *random_inputs(3, 600), project=project)
    build(warehouse, 57)
    warehouse.query("drop schema main_elsewhere cascade")
    outcome = warehouse.dbt("run", "--select", "landmark__label_versions")
    assert outcome.success and "computed whole" in outcome.log


def test_a_row_from_the_future_is_taken_when_its_time_has_come(tmp_path):
    events, identities = random_inputs(3, 600)
    events.loc[0, ["event_time", "available_at"]] = pd.Timestamp("2190-01-01")
    warehouse = shop(tmp_path, WEEKLY, events, identities)
    for now, rules in [("2189-12-31", ["future"]), ("2190-01-02", [None])]:
        warehouse.build("landmark__stored_events", now=now)
        rows = warehouse.query(
            "select exclusion_rule from landmark__stored_events where year(event_time) = 2190"
        )
        assert rows.exclusion_rule.astype(object).where(rows.exclusion_rule.notna(), None).tolist() == rules


def test_a_source_that_lacked_rows_while_it_was_stored_is_stored_again(tmp_path):
    """The filter passes every row to be hashed, and then half of them to be stored, as a half-written file would."""
    events, identities = random_inputs(3, 600)
    warehouse = shop(tmp_path, WEEKLY, events, identities)
    is_whole = "getvariable('landmark_batch_through') is null or quantity = 1"
    warehouse.settings["events"] = {"from": warehouse.settings["events"], "where": is_whole}
    assert (
        len(warehouse.build("landmark__stored_events").query("from landmark__stored_events"))
        < len(events) / 2
    )
    assert "computed whole" in warehouse.dbt("run", "--select", "+landmark__stored_events").log


@pytest.mark.parametrize("table", TABLES)
def test_the_changes_account_for_all_that_a_table_reads(table):
    (model,) = ROOT.glob(f"models/*/landmark__{table}.sql")
    macros = (ROOT / "macros/engines/duckdb/changes.sql").read_text("utf-8").split("\n\n\n")
    (changes,) = (each for each in macros if f"macro changes_of_{table}(" in each)
    read, hashed = (set(re.findall(r"ref\('(\w+)'\)", sql)) for sql in (model.read_text("utf-8"), changes))
    # That one only stops a spine that is too large.
    assert read - {"landmark__spine_size"} <= hashed
