"""Files opened on Spark, without dbt: each gives the cells that it gives on DuckDB, or is refused by name."""

from datetime import date, datetime

import duckdb
import pytest
from inputs.test_file_forms import CLEAN, FORMS, HEADER, Saved, csv, save, times, with_header
from plan.sources.opening import (
    PARQUET_TIMES,
    folder_source,
    month,
    notes,
    resaved,
    save_time,
    seconds_of,
    spark_output,
)
from plan.sources.planning import cells, plan, plan_file
from plan.sources.profiles import TYPED_EVENTS, counted, profile_of

from landmark.engines.duckdb.files import DuckDBFiles
from landmark.engines.duckdb.warehouse import DuckDBWarehouse
from landmark.engines.spark.files import SparkFiles
from landmark.engines.spark.session import open_session
from landmark.engines.spark.warehouse import SparkWarehouse
from landmark.errors import Refusal
from landmark.plan.findings import describe_inputs
from landmark.plan.verdict import Verdict

READABLE = {
    name: FORMS[name]
    for name in [
        "byte-order mark and crlf",
        "blank rows",
        "european thousands",
        "month first with pm",
        "gzip",
        "title",
        "latin-1",
        "unstated windows-1252",
        "unicode text",
        "mixed line ends",
        "footer and trailing commas",
        "workbook",
        "json lines",
    ]
} | {
    "spaces": "customer_id event_type event_time\n1 purchase 20240311\n",
    "line break in a cell": csv(category="a\nb"),
    "no header after a blank line": (with_header(""), {"csv": {"names": HEADER}}),
    "backslash escapes": (csv().replace('""', '\\"'), {"csv": {"escape": "\\"}}),
    "no quotes": (csv(category="x").replace("x", '"x'), {"csv": {"quote": ""}}),
    "awkward names": (
        with_header("#it's `{a}` $b\\,event_type,event_time,category,value").replace("\n7", "\n#7"),
        {"columns": {"customer_id": "it's a b"}},
    ),
}

REFUSED = {
    "shifted cells": (csv().replace("1234.5", "1,234.5"), "line 2 has more cells"),
    "open quote": (csv().replace("0.25", '"0.25'), "line 4 opens a quote"),
    "broken json": (Saved("jsonl", b'{"a": 1}\n{"a": \n'), "one JSON object in each line"),
    "day or month": (csv(event_time="03/04/2024"), "could put the day or the month first"),
    "mistyped filter": ((csv(), {"where": "state = 'paid'"}), "the SQL of `where` cannot run"),
    "weekdays": ((times("%a %Y-%m-%d"), {"time_format": "%a %Y-%m-%d"}), "Spark cannot read %a"),
}


@pytest.fixture(scope="module")
def session(home):
    return open_session("local[1]", home, {})


@pytest.fixture
def engine(session):
    return SparkFiles(session)


@pytest.fixture
def folder(tmp_path):
    path = tmp_path / "Zoë's $exports (2024)"
    path.mkdir()
    return path


@pytest.mark.parametrize("name", READABLE)
def test_each_form_gives_the_cells_and_notation_that_it_gives_on_duckdb(engine, folder, name):
    def read(engine):
        source = plan_file(engine, folder, READABLE[name], name=name)
        return cells(engine, source), source.decimal_separator, source.time_format

    with duckdb.connect() as connection:
        assert read(engine) == read(DuckDBFiles(connection))


def test_the_setup_is_all_that_a_later_session_needs(engine, session, folder):
    save(folder, "part [1]", CLEAN[:1].assign(note="x").to_csv(index=False))
    save(folder, "part {2}", CLEAN[1:][HEADER[::-1]].to_csv(index=False))
    (source,) = plan(engine, "events", str(folder / "part *.csv")).sources
    read = cells(SparkFiles(session.newSession()), source)
    assert read["category"] == list(CLEAN.category)


@pytest.mark.parametrize("name", PARQUET_TIMES)
def test_each_parquet_time_keeps_its_meaning(engine, folder, name):
    assert seconds_of(engine, save_time(folder, name)) == PARQUET_TIMES[name][1:]


@pytest.mark.parametrize("unit", ["us", "ns"])
@pytest.mark.parametrize(("path", "count"), [("orders.parquet", 3), ("*/month=3/*", 2)])
def test_a_folder_of_parquet_is_one_table(engine, folder, unit, path, count):
    spark_output(folder / "orders.parquet", CLEAN.astype({"event_time": f"datetime64[{unit}]"}))
    (source,) = plan(engine, "events", f"{folder}/{path}").sources
    assert [column.name for column in source.found] == [*HEADER, "month"]
    assert len(cells(engine, source)["value"]) == count


def test_a_delta_table_is_refused(engine, folder):
    spark_output(folder / "orders", is_delta=True)
    with pytest.raises(Refusal, match="is a Delta table"):
        plan(engine, "events", str(folder / "orders"))


def test_files_are_matched_by_column_and_their_repeats_count_once(engine, folder):
    july, october = month(7), month(10)
    files = {
        "07.parquet": july.rename(columns={"Customer ID": "customer_id"}),
        "10.csv": october,
        "10 (1).csv": resaved(october[:30]),
    }
    source = folder_source(folder, files, time_format="day_first", where="customer_id <> ''")
    values = cells(engine, plan(engine, "events", source).sources[0])["value"]
    assert sorted(map(float, values)) == sorted([*july.Amount, *october.Amount])
    assert notes(engine, source).endswith("leaves out 30 repeated rows.")


def test_a_file_that_is_unlike_the_rest_is_named(engine, folder):
    source = folder_source(folder, {"07.csv": month(7), "08.csv": month(8).assign(Amount=None)})
    with pytest.raises(Refusal, match=r"08\.csv' is unlike the other files: 'Amount' is blank"):
        plan(engine, "events", source)


def test_parquet_and_expressions_have_their_families(engine, folder):
    form = (FORMS["parquet with instants"], {"columns": {"quantity": {"sql": "length(`category`)"}}})
    mapped = plan_file(engine, folder, form).mapped
    assert [column.family for column in mapped.values()] == [
        "text",
        "text",
        "instant",
        "text",
        "integer",
        "fraction",
    ]


@pytest.mark.parametrize(
    ("time_format", "text"),
    [
        ("%d-%m-%y %Hh%M", "4-03-24 14h05"),
        ("%Y%m%d o'%H%M", "20240304 o'1405"),
        ("%d/%m/%Y %H:%M %z", "04/03/2024 14:05 +0000"),
        ("month_first", "3 4 2024 2:05 PM"),
    ],
)
def test_the_plan_carries_patterns_that_spark_reads(engine, folder, time_format, text):
    source = plan_file(engine, folder, (CLEAN.assign(event_time=text), {"time_format": time_format}))
    tries = (
        f"try_to_timestamp({engine.literal(text)}, {engine.literal(each)})"
        for each in source.time_patterns.patterns
    )
    assert engine.query(f"select coalesce({', '.join(tries)}) as parsed") == [
        {"parsed": datetime(2024, 3, 4, 14, 5)}
    ]


@pytest.mark.parametrize("name", REFUSED)
def test_what_spark_cannot_read_is_refused_by_name(engine, folder, name):
    form, message = REFUSED[name]
    with pytest.raises(Refusal, match=f"landmark_events '.*orders.*{message}"):
        plan_file(engine, folder, form)


def test_a_missing_file_is_named(engine, folder):
    with pytest.raises(Refusal, match="there is no such file"):
        plan(engine, "events", str(folder / "none.parquet"))


def test_the_check_describes_events_as_it_does_on_duckdb(session):
    profile = profile_of(counted(1, day=date(2024, 1, 1)), counted(1, day=date(2024, 4, 9)))

    def printed(warehouse):
        return describe_inputs([], profile, datetime(2024, 4, 10), Verdict(), [], warehouse)

    on_spark = printed(SparkWarehouse(session, {"events": TYPED_EVENTS}))
    assert "601.5 h" in on_spark
    with duckdb.connect() as connection:
        assert on_spark == printed(DuckDBWarehouse(connection, {"events": TYPED_EVENTS}))
