"""Files opened on Spark, without dbt: each gives the cells that it gives on DuckDB, or is refused by name."""

from datetime import date, datetime

import duckdb
import pytest
from inputs.test_file_forms import CLEAN, FORMS, HEADER, csv, save, times, with_header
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
    ]
} | {
    "no header after a blank line": (with_header(""), {"csv": {"names": HEADER}}),
    "backslash escapes": (csv().replace('""', '\\"'), {"csv": {"escape": "\\"}}),
    "no quotes": (csv(category="x").replace("x", '"x'), {"csv": {"quote": ""}}),
    "awkward names": (
        with_header("#it's `{a}` $b\\,event_type,event_time,category,value").replace("\n7", "\n#7"),
        {"columns": {"customer_id": "it's a b"}},
    ),
}

REFUSED = {
    "title": (FORMS["title"], "has lines above its header. Only DuckDB"),
    "latin-1": (FORMS["latin-1"], "is in the encoding latin-1. Only DuckDB"),
    "unstated encoding": (csv().encode("latin-1"), "is not UTF-8 text"),
    "spaces": ("customer_id event_type event_time\n1 purchase 20240311\n", "has no commas"),
    "shifted cells": (csv().replace("1234.5", "1,234.5"), "does not hold 5 whole cells"),
    "short row": (csv().replace(",1234.5", ""), "does not hold 5 whole cells"),
    "open quote": (csv().replace("1234.5", '"1234.5'), "does not hold 5 whole cells"),
    "line break in a cell": (csv(category="a\nb"), "does not hold 5 whole cells"),
    "day or month": (csv(event_time="03/04/2024"), "could put the day or the month first"),
    "mistyped filter": ((csv(), {"where": "state = 'paid'"}), "the SQL of `where` cannot run"),
    "weekdays": ((times("%a %Y-%m-%d"), {"time_format": "%a %Y-%m-%d"}), "Spark cannot read %a"),
    "nanoseconds": (CLEAN.astype({"event_time": "datetime64[ns]"}), "times in nanoseconds"),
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
    save(folder, "part [1]", CLEAN[:1].assign(order_id="x").to_csv(index=False))
    save(folder, "part {2}", CLEAN[1:][HEADER[::-1]].to_csv(index=False))
    (source,) = plan(engine, "events", str(folder / "part *.csv")).sources
    read = cells(SparkFiles(session.newSession()), source)
    assert (read["category"], read["order_id"]) == (list(CLEAN.category), ["x", None, None])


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
