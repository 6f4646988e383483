"""Files read on Spark: each gives the rows that it gives on DuckDB, or is refused by name."""

import pandas as pd
import pytest
from harness import host_project
from inputs.reading import orders, read, source
from inputs.test_file_forms import CLEAN, FORMS, HEADER, csv, save, times
from inputs.test_ids import UUID
from inputs.test_notes import PLANS
from inputs.test_order_lines import EXPORT, shop
from spark_harness import SparkWarehouse

READABLE = {
    name: FORMS[name]
    for name in [
        "byte-order mark and crlf",
        "european thousands",
        "month first with pm",
        "stated pattern",
        "short years",
        "unicode text",
        "workbook",
        "json lines",
        "parquet with zoned nanoseconds",
        "local times",
        "parquet with instants",
    ]
} | {"stated offset": (times("%d/%m/%Y %H:%M +0000"), {"time_format": "%d/%m/%Y %H:%M %z"})}

REFUSED = {
    "shifted cells": (csv().replace("1234.5", "1,234.5"), "line 2 has more cells"),
    "open quote": (csv().replace("0.25", '"0.25'), "line 4 opens a quote"),
    "weekdays": ((times("%a %Y-%m-%d"), {"time_format": "%a %Y-%m-%d"}), "Spark cannot read %a"),
}


def check(home, events):
    """The input check reads as a build does, and leaves the other tests' tables alone."""
    return SparkWarehouse(home, events=events, now="2024-05-01").landmark("check")


@pytest.fixture(scope="module")
def rows_of(home, tmp_path_factory):
    folder = tmp_path_factory.mktemp("forms") / "Zoë's exports (2024)"
    folder.mkdir()
    sources = [save(folder, name, form) for name, form in READABLE.items()]
    for name, part in {"part 1": CLEAN[:1].assign(note="x"), "part 2": CLEAN[1:][HEADER[::-1]]}.items():
        save(folder, name, part.to_csv(index=False))
    outcome = check(home, [*sources, str(folder / "part *.csv")])
    assert outcome.success, outcome.log
    events = SparkWarehouse(home).query("select * from landmark_kept_events order by event_time")
    return lambda name: events[events.source_no == [*READABLE, "several files"].index(name) + 1]


@pytest.mark.parametrize("name", [*READABLE, "several files"])
def test_each_form_gives_the_clean_rows(rows_of, name):
    pd.testing.assert_frame_equal(
        rows_of(name)[HEADER].astype({"value": float}).reset_index(drop=True), CLEAN, check_dtype=False
    )


@pytest.mark.parametrize("name", REFUSED)
def test_what_spark_cannot_read_is_refused_by_name(home, tmp_path, name):
    form, message = REFUSED[name]
    outcome = check(home, save(tmp_path, name, form))
    assert not outcome.success
    assert message in outcome.log


def test_a_tables_collation_does_not_join_its_ids(home, tmp_path):
    project = host_project(tmp_path)
    (project / "models").mkdir(exist_ok=True)
    (project / "models/sources.yml").write_text("sources: [{name: crm, tables: [{name: orders}]}]")
    orders = {"source": "crm", "from": "orders", "event_type": "purchase"}
    warehouse = SparkWarehouse(home, project, events=orders, now="2024-05-01")
    warehouse.query("create schema crm")
    warehouse.query("""
        create table crm.orders using parquet as
        select collate(id, 'UTF8_LCASE') as customer_id, date '2024-03-11' as event_time
        from values ('ab'), ('AB'), ('7.0'), ('7') as ids (id)
    """)
    outcome = warehouse.landmark("check")
    assert outcome.success, outcome.log
    ids = warehouse.query("select distinct customer_id from landmark_kept_events").customer_id
    assert sorted(ids) == ["7", "AB", "ab"]


def test_a_missing_file_is_named(home, tmp_path):
    assert "there is no such file" in check(home, str(tmp_path / "none.parquet")).log


def test_an_untidy_shop_is_read_as_on_duckdb(home, tmp_path):
    rows = orders(days=4, a_day=300).assign(order_id=range(1, 1201), visitor_id="phone", currency="EUR")
    rows.loc[:2, "customer_id"] = ["guest", f"{UUID}1", f"{UUID}1".upper()]
    rows.loc[3:6, "order_id"] = 0
    lost = rows[:2].assign(customer_id=pd.Series([7, 123_456_789], dtype="float32"), event_type="view")
    euros = EXPORT.replace(",30.00,", ",\u20ac30.00,")
    events = [
        source(tmp_path, pd.concat([rows, rows[300:750]]), "doubled"),
        source(tmp_path, lost, "lost"),
        shop(tmp_path, export=euros, where="financial_status = 'paid' and lineitem_sku <> 'Z'"),
    ]
    settings = {
        "events": events,
        "episodes": source(tmp_path, PLANS, "plans", fields="renews"),
        "now": "2024-05-01",
    }
    spark, expected = SparkWarehouse(home, **settings), read(**settings)

    outcome = spark.landmark("check")

    assert outcome.success, outcome.log
    assert expected.left_out == {"loaded twice": 450, "customer_id has lost digits": 1}
    for finding in [*expected.verdict.warnings, *expected.verdict.notes]:
        assert finding.message in outcome.log
    columns = "source_no, count(*), count(distinct customer_id), count(distinct order_id), cast(sum(value) as double)"
    found = spark.query(
        f"select {columns} from landmark_kept_single_events where exclusion_reason is null group by 1 order by 1"
    )
    assert list(map(tuple, found.to_numpy())) == expected.rows(columns, rest="group by 1 order by 1")
    assert sorted(spark.query("select renews from landmark_kept_episodes").renews) == [
        "2024-03-25",
        "2024-04-01",
    ]
