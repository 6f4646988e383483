"""Any sequence of builds, with the source changing in between, equals one build from scratch."""

import json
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
LISTS = ["affinities", "candidates", "peer_shares"]
WHOLE = dict.fromkeys(TABLES, "computed whole")


def shop(home, tasks, events, identities, **settings):
    warehouse = Warehouse(home, tasks=tasks, features=FEATURES, default_features=False, **settings)
    return warehouse.write("events", events).write("identities", identities)


def build(warehouse, day, *words, **settings):
    """What each table says that it did. Those of lists are left out where no task has any."""
    warehouse.settings["now"] = str(START + pd.Timedelta(days=day))
    selection = ["--select", "+landmark__features", "+landmark__label_versions", "+landmark__peer_shares"]
    outcome = warehouse.dbt("run", *selection, *words, **settings)
    assert outcome.success, outcome.log
    done = re.findall(r"created sql landmark_changed_rows model \S+landmark__(\w+).*\[(.+) in ", outcome.log)
    return {table: words for table, words in done if table in tables_of(warehouse)}


def tables_of(warehouse):
    return TABLES + LISTS * any("per" in task["label"] for task in warehouse.settings["tasks"].values())


def days_kept(done):
    """The day up to which each table was kept."""
    times = {table: pd.Timestamp(words.removeprefix("kept through ")) for table, words in done.items()}
    return {table: (time - START).days for table, time in times.items()}


def assert_equal_to_scratch(warehouse, folder):
    scratch = Warehouse(folder, **warehouse.settings).build(
        *(f"landmark__{table}" for table in tables_of(warehouse))
    )
    for table in tables_of(warehouse):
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
    kept = days_kept(build(nightly.write("events", arrived(events, 58)), 58))
    assert kept.pop("label_versions") > 7
    assert min(kept.values()) >= 56
    assert_equal_to_scratch(nightly, tmp_path / "scratch")

    assert build(nightly, 58) == dict.fromkeys(TABLES, "unchanged")
    nightly.query("delete from landmark__spine where customer_id = 'c0'")
    nightly.settings["features"] = FEATURES | {"since": {"event": "purchase", "agg": "recency"}}
    assert build(nightly, 58) == dict.fromkeys(TABLES, "unchanged") | dict.fromkeys(
        ["spine", "features"], "computed whole"
    )
    assert build(nightly, 58, "--full-refresh") == WHOLE


@pytest.mark.nights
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
        done = {table: words for table, words in build(nightly, day).items() if words != "unchanged"}
        return days_kept(done)

    nightly.settings["events"] = source
    build(nightly, 57, batch_rows=300)
    # Lines and episodes take the spine back one horizon, and lists go back to the last build's Monday.
    assert night(58, events).items() >= {"spine": 48, "features": 57}.items()
    assert night(68, events).items() >= {"spine": 49, "features": 58, "peer_shares": 55}.items()
    assert_equal_to_scratch(nightly, tmp_path / "after nights")

    # Rows that arrived in the sixth week change, vanish and appear, and one has no time; then the clock jumps back.
    old = events.index[
        (events.available_at - START).dt.days.between(36, 40) & (events.event_type == "purchase")
    ]
    changed, vanished, copied = np.array_split(random.permutation(old), 3)
    events.loc[changed, "value"] = 777
    copies = events.loc[copied].assign(event_id=None)
    timeless = copies[:1].assign(event_time=pd.NaT, available_at=pd.NaT)
    kept = night(60, pd.concat([events.drop(vanished), copies, timeless]))
    assert kept["stored_events"] == kept["spine"] == kept["features"] == 35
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


@pytest.mark.nights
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


@pytest.mark.nights
def test_a_table_under_another_name_is_not_taken_for_the_kept_one(tmp_path):
    """Under its first name it has the same number of rows as the hashes say, and older values."""
    project, (events, identities) = host_project(tmp_path / "project"), random_inputs(3, 600)
    warehouse = shop(tmp_path / "home", WEEKLY, events, identities, project=project)
    renamed = host_project(tmp_path / "renamed")
    with (renamed / "dbt_project.yml").open("a") as file:
        file.write("models: {landmark: {features: {landmark__features: {+alias: inputs}}}}")
    build(warehouse, 57)
    warehouse.write("events", events.assign(value=events.value + 1))
    build(Warehouse(warehouse.home, renamed, **warehouse.settings), 57)

    assert build(warehouse, 57)["features"] == "computed whole"
    assert warehouse.query("from landmark__features except from inputs").empty


def test_a_sources_collation_ends_with_its_own_sql(tmp_path):
    project = host_project(tmp_path / "project")
    (project / "models").mkdir(exist_ok=True)
    (project / "models/sources.yml").write_text("sources: [{name: main, tables: [{name: orders}]}]")
    orders = {"source": "main", "from": "orders", "event_type": "purchase", "where": "status = 'paid'"}
    warehouse = Warehouse(tmp_path / "home", project, events=orders, tasks=WEEKLY, now="2024-02-01")
    warehouse.query("""
        create table orders (customer_id text collate nocase, status text collate nocase, event_time timestamp);
        insert into orders values ('ab', 'paid', '2024-01-05 10:00'), ('ab', 'PAID', '2024-01-06 10:00')
    """)
    people = "select distinct customer_id from landmark__stored_events order by all"
    assert list(warehouse.build("landmark__stored_events").query(people).customer_id) == ["ab"]

    warehouse.query("update orders set customer_id = 'AB' where day(event_time) = 6")
    assert list(warehouse.build("landmark__stored_events").query(people).customer_id) == ["AB", "ab"]


@pytest.mark.nights
def test_a_feature_models_collation_hides_no_change(tmp_path):
    tiers = "select distinct customer_id, as_of, grade from {{ ref('landmark__spine') }}, main.grades"
    project = host_project(tmp_path / "project", tiers=tiers)
    warehouse = shop(
        tmp_path / "home", WEEKLY, *random_inputs(3, 600), project=project, feature_models=["tiers"]
    )
    warehouse.query("create table grades (grade text collate nocase); insert into grades values ('gold')")
    build(warehouse, 57)
    assert build(warehouse, 57)["features"] == "unchanged"

    warehouse.query("update grades set grade = 'GOLD'")
    build(warehouse, 57)
    assert set(warehouse.query("select grade from landmark__features").grade) == {"GOLD"}
    assert warehouse.query("from landmark__features where grade = 'gold'").empty


@pytest.mark.parametrize(("collation", "other"), [("nocase", "E"), ("noaccent", "é")])
@pytest.mark.nights
def test_under_a_default_collation_nobody_is_taken_for_another(tmp_path, collation, other):
    project = host_project(tmp_path / "project")
    events = {"customer_id": ["e", other], "event_type": "purchase", "event_time": START}
    warehouse = Warehouse(tmp_path, project, target="own", tasks=WEEKLY).write("events", events)

    def set_profile(**settings):
        target = {"type": "duckdb", "path": str(tmp_path / "own.duckdb"), "config_options": settings}
        (project / "profiles.yml").write_text(json.dumps({"landmark": {"outputs": {"own": target}}}))

    set_profile()
    warehouse.build("landmark__stored_events")
    set_profile(default_collation=collation)
    built = warehouse.dbt("run", "--select", "+landmark__stored_events")
    for outcome in (built, warehouse.landmark("check"), warehouse.landmark("erase", "e")):
        assert not outcome.success
        assert "the profile sets a default_collation" in outcome.log

    set_profile()
    warehouse.build("landmark__stored_events")
    assert list(warehouse.query("select customer_id from landmark__stored_events").customer_id) == [other]


def test_lists_are_batched_by_their_candidates_where_few_have_bought(tmp_path):
    events, identities = random_inputs(3, 600)
    visits = pd.DataFrame({"customer_id": [f"m{n}" for n in range(300)], "event_type": "view"})
    events = pd.concat([events, visits.assign(event_time=START, available_at=START)])
    tasks = {"next": MIXED["next"] | {"population": {"has": "view"}, "candidates": 100}}
    warehouse = shop(tmp_path / "home", tasks, events, identities, now=str(START + pd.Timedelta(days=57)))
    outcome = warehouse.dbt("run", "--select", "+landmark__candidates", batch_rows=30_000)
    assert outcome.success, outcome.log
    snapshots = warehouse.query("select distinct as_of from landmark__candidates")
    assert len(warehouse.query("from landmark__holdings")) * 4 < 30_000
    assert len(snapshots) > 1
    assert f"candidates, batch 1 of {len(snapshots)}" in outcome.log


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
    is_whole = "not exists (from duckdb_variables() where name = 'landmark_batch') or quantity = 1"
    warehouse.settings["events"] = {"from": warehouse.settings["events"], "where": is_whole}
    assert (
        len(warehouse.build("landmark__stored_events").query("from landmark__stored_events"))
        < len(events) / 2
    )
    assert "computed whole" in warehouse.dbt("run", "--select", "+landmark__stored_events").log


@pytest.mark.parametrize("table", TABLES + LISTS)
def test_the_changes_account_for_all_that_a_table_reads(table):
    (model,) = ROOT.glob(f"models/*/landmark__{table}.sql")
    macros = (ROOT / "macros/engines/duckdb/changes.sql").read_text("utf-8").split("\n\n\n")
    (changes,) = (each for each in macros if f"macro changes_of_{table}(" in each)
    for called in re.findall(r"landmark\.(changes_of_\w+)", changes):
        changes += next(each for each in macros if f"macro {called}(" in each)
    whole = model.read_text("utf-8")
    query = re.sub("-- depends_on: .*", "", whole)
    named, read, hashed = (set(re.findall(r"ref\('(\w+)'\)", sql)) for sql in (whole, query, changes))
    assert read <= hashed
    # One only stops a spine that is too large. What a model takes from the other is in its SQL, which is hashed.
    unread = {"landmark__spine_size", "landmark__plan"}
    batch_sizers = {"landmark__calendar", "landmark__memberships"} if table in LISTS else set()
    assert named - unread - batch_sizers <= hashed
