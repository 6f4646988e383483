"""Landmark as a package in a project that has its own models, sources, seeds and snapshots."""

import duckdb
import pandas as pd
import pytest
from harness import ROOT, Warehouse

PROJECT = """
name: shop
config-version: 2
profile: landmark
flags: {send_anonymous_usage_stats: false}
vars:
  landmark_now: "2024-04-01"
  landmark_events:
    - views
    - {source: till, from: orders, event_type: purchase, columns: {customer_id: buyer, event_time: sold_at}}
    - {from: tickets, event_type: "it's {a} <script>"}
  landmark_attributes: {from: customer_history, columns: {customer_id: id}}
"""

FILES = {
    "dbt_project.yml": PROJECT,
    "models/views.sql": "select 'A' as customer_id, 'view' as event_type, timestamp '2024-03-01 10:00' as event_time",
    "models/sources.yml": "sources: [{name: till, schema: main, tables: [{name: orders}, {name: customers}]}]",
    "seeds/tickets.csv": "customer_id,event_time\n7,2024-03-03\n",
    "snapshots/history.yml": """
snapshots:
  - name: customer_history
    relation: source('till', 'customers')
    config: {unique_key: id, strategy: timestamp, updated_at: changed_at, hard_deletes: invalidate}
""",
}


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    project = tmp_path_factory.mktemp("shop")
    for name, text in FILES.items():
        (project / name).parent.mkdir(exist_ok=True)
        (project / name).write_text(text)
    (project / "dbt_packages").mkdir()
    (project / "dbt_packages/landmark").symlink_to(ROOT)
    warehouse = Warehouse(project / "warehouse", project)

    def execute(sql):
        with duckdb.connect(warehouse.home / "landmark.duckdb") as connection:
            connection.execute(sql)

    execute("""
        create table orders as select 7 as buyer, timestamptz '2024-03-02 09:00+09' as sold_at;
        create table customers as
        select id, 'basic' as "Plan", 2 as seats, timestamp '2024-01-01' as changed_at from (values ('A'), ('B')) ids (id)
    """)
    assert warehouse.dbt("snapshot").success
    execute("""
        update customers set "Plan" = 'pro', changed_at = '2024-02-01' where id = 'A';
        update customer_history set dbt_valid_to = '2024-03-01' where id = 'B';
        delete from customers where id = 'B'
    """)
    outcome = warehouse.dbt(
        "build", "--warn-error", "--select", "+landmark__input_events", "+landmark__input_attributes"
    )
    assert outcome.success, outcome.log
    return warehouse


def test_models_sources_and_seeds_are_read_together(host):
    events = host.query("select customer_id, event_type, event_time from landmark__input_events order by source_no")
    assert events.to_numpy().tolist() == [
        ["A", "view", pd.Timestamp("2024-03-01 10:00")],
        ["7", "purchase", pd.Timestamp("2024-03-02")],
        ["7", "it's {a} <script>", pd.Timestamp("2024-03-03")],
    ]


def test_a_snapshot_serves_as_attributes_and_a_deletion_clears_them(host):
    attributes = host.query("""
        select customer_id, attribute, month(valid_from), coalesce(value, 'cleared')
        from landmark__input_attributes order by all
    """)
    assert attributes.to_numpy().tolist() == [
        ["A", "plan", 1, "basic"],
        ["A", "plan", 2, "pro"],
        ["A", "seats", 1, "2"],
        ["A", "seats", 2, "2"],
        ["B", "plan", 1, "basic"],
        ["B", "plan", 3, "cleared"],
        ["B", "seats", 1, "2"],
        ["B", "seats", 3, "cleared"],
    ]


def test_the_zones_of_machine_and_profile_change_nothing(host, tmp_path, monkeypatch):
    profiles = (ROOT / "profiles.yml").read_text()
    assert "TimeZone: UTC" in profiles
    (tmp_path / "profiles.yml").write_text(profiles.replace("TimeZone: UTC", "TimeZone: America/New_York"))
    (tmp_path / "more.csv").write_text(
        "customer_id,event_type,event_time\nA,purchase,2024-03-10 02:30\nA,purchase,2024-03-10 23:00-05:00\n"
    )
    instants = {"customer_id": "A", "event_type": "purchase", "event_time": [pd.Timestamp("2024-03-11 05:00Z")]}
    pd.DataFrame(instants).to_parquet(tmp_path / "more.parquet")
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    elsewhere = Warehouse(tmp_path / "home", host.project, events=[str(path) for path in tmp_path.glob("more.*")])
    monkeypatch.setattr("harness.ROOT", tmp_path)

    process = elsewhere.spawn("run", "--select", "+landmark__input_events", attributes=[], timezone="Europe/Berlin")
    log = process.communicate()[0]
    assert process.returncode == 0, log
    times = elsewhere.query("select event_time from landmark__input_events order by 1").event_time
    assert list(times) == list(pd.to_datetime(["2024-03-10 01:30", "2024-03-11 04:00", "2024-03-11 05:00"]))


@pytest.mark.parametrize(
    ("written", "expected"),
    [("landmark_nwo: 1", "'landmark_nwo' is unknown"), ("landmark_now: 2024-04-01", "Put quotes around 2024-04-01")],
)
def test_a_slip_in_the_project_file_is_named(host, written, expected):
    file = host.project / "dbt_project.yml"
    file.write_text(PROJECT.replace('landmark_now: "2024-04-01"', written))
    try:
        outcome = host.dbt("run", "--select", "landmark__input_summary", "landmark__clock")
    finally:
        file.write_text(PROJECT)
    assert not outcome.success
    assert expected in outcome.log
