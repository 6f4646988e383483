"""Landmark as a package in a project that has its own models, sources, seeds and snapshots."""

import os
import subprocess
import sys
from pathlib import Path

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
  landmark_timezone: Europe/Berlin
  landmark_events:
    - views
    - {source: till, from: orders, event_type: purchase, columns: {customer_id: buyer, event_time: sold_at}}
    - {from: tickets, event_type: "it's {a} <script>"}
    - {from: "data/{{ env_var('UNSET', 'local') }}.csv", event_type: view}
  landmark_attributes: {from: customer_history, columns: {customer_id: id}, timezone: UTC}
"""

FILES = {
    "dbt_project.yml": PROJECT,
    "profiles.yml": """
landmark:
  outputs:
    default: {type: duckdb, path: warehouse/landmark.duckdb, settings: {TimeZone: America/New_York}}
""",
    "data/local.csv": """customer_id,event_time
A,2024-03-10 02:30
A,2024-03-10 23:00-05:00
A,2024-03-31 12:00
""",
    "models/views.sql": """
select 'A' as customer_id, 'view' as event_type, timestamp '2024-03-01 10:00' as event_time
""",
    "models/sources.yml": """
sources: [{name: till, schema: main, tables: [{name: orders}, {name: customers}]}]
""",
    "seeds/tickets.csv": "customer_id,event_time\n7,2024-03-03\n",
    "snapshots/history.yml": """
snapshots:
  - name: customer_history
    relation: source('till', 'customers')
    config: {unique_key: id, strategy: timestamp, updated_at: changed_at, hard_deletes: invalidate}
""",
}


# What an earlier `dbt snapshot` left: A is unchanged so far, and B was deleted.
TABLES = """
create table orders as select 7 as buyer, timestamptz '2024-03-02 09:00+09' as sold_at;
create table customers as select 'A' as id, 'pro' as "Plan", 2 as seats, timestamp '2024-02-01' as changed_at;
create table customer_history as
select
    id, 'basic' as "Plan", 2 as seats, timestamp '2024-01-01' as changed_at, id as dbt_scd_id,
    changed_at as dbt_updated_at, changed_at as dbt_valid_from, cast(ended as timestamp) as dbt_valid_to
from (values ('A', null), ('B', '2024-03-01')) as customers (id, ended)
"""


@pytest.fixture(scope="module")
def host(tmp_path_factory):
    """Built by dbt in a process of its own, on a machine in Tokyo and with a profile in New York."""
    project = tmp_path_factory.mktemp("shop")
    for name, text in FILES.items():
        (project / name).parent.mkdir(exist_ok=True)
        (project / name).write_text(text)
    (project / "dbt_packages").mkdir()
    (project / "dbt_packages/landmark").symlink_to(ROOT)
    warehouse = Warehouse(project / "warehouse", project)
    with duckdb.connect(warehouse.home / "landmark.duckdb") as connection:
        connection.execute(TABLES)

    selection = ["+landmark__input_events", "+landmark__input_attributes"]
    built = subprocess.run(
        [Path(sys.executable).with_name("dbt"), "build", "--warn-error", "--select", *selection],
        cwd=project,
        env=os.environ | {"TZ": "Asia/Tokyo"},
        capture_output=True,
        text=True,
    )
    assert built.returncode == 0, built.stdout
    return warehouse


def test_models_sources_and_seeds_are_read_together(host):
    events = host.query(
        "select customer_id, event_type, event_time from landmark__input_events "
        "where source_no < 4 order by source_no"
    )
    assert events.to_numpy().tolist() == [
        ["A", "view", pd.Timestamp("2024-03-01 09:00")],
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


def test_times_depend_on_the_setting_and_not_on_the_machine_or_the_profile(host):
    """New York's clocks skip 02:30 on 10 March, and Berlin's go forward on 31 March."""
    times = host.query(
        "select event_time from landmark__input_events where source_no = 4 order by 1"
    ).event_time
    assert list(times) == list(pd.to_datetime(["2024-03-10 01:30", "2024-03-11 04:00", "2024-03-31 10:00"]))


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("landmark_nwo: 1", "'landmark_nwo' is unknown"),
        ("LANDMARK_NOW: 1", "Write it in lower case"),
        ("landmark_now: 2024-04-01", "Put quotes around 2024-04-01"),
    ],
)
def test_a_slip_in_the_project_file_is_named(host, written, expected):
    file = host.project / "dbt_project.yml"
    file.write_text(PROJECT.replace('landmark_now: "2024-04-01"', written))
    try:
        outcome = host.dbt("run", "--select", "landmark__settings", "landmark__build")
    finally:
        file.write_text(PROJECT)
    assert not outcome.success
    assert expected in outcome.log
