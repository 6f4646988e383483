"""Each source that cannot be read gets one message with its place, its cause and its remedy."""

import pytest
from plan.sources.planning import plan, plan_file

from landmark.errors import Refusal
from landmark.plan.inputs import EventSource
from landmark.plan.sources import plan_input

HEADER = "customer_id,event_type,event_time,value\n"
ORDER = HEADER + "A,purchase,2024-03-11,1\n"
ACCENT = "Zoë,purchase,2024-03-11,1\n"

# The file, its mapping, and what the message must say.
UNREADABLE = {
    "empty file": ("", {}, ["is empty"]),
    "missing column": ("Kunde,event_type,event_time\n", {}, ["no column 'customer_id'", "Kunde", "columns:"]),
    "no known name": ("Bericht\nKunde;Datum;Betrag\n1;2;3\n", {}, ["Its columns are: Kunde, Datum, Betrag."]),
    "no type": ("customer_id,event_time\n", {}, ["`event_type: purchase` beside `from`"]),
    "two candidates": (HEADER.replace("value", "value,Value"), {}, ["several columns", "Value__"]),
    "shifted cells": (ORDER + "A,purchase,2024-03-11,1,234.50\n", {}, ["line 3 has more cells"]),
    "open quote": (ORDER + 'A,"purchase,2024-03-11,1\n' + ORDER, {}, ["line 3 opens a quote"]),
    "open quote in the title": ('"Orders\n' + ORDER, {}, ["a line above line 2 opens a quote"]),
    "uneven spaces": ("customer_id event_time\nA 2024-03-11 10:00\n", {}, ["spaces do not divide", "delim"]),
    "other encoding": (
        (ORDER + "、").encode("shift_jis"),
        {},
        ["neither Unicode nor Windows-1252", "encoding:"],
    ),
    "unknown encoding": (
        (ORDER + ACCENT).encode("latin-1"),
        {"csv": {"encoding": "klingon"}},
        ["'klingon' is no"],
    ),
    "skip past the end": (ORDER, {"csv": {"skip": 5}}, ["no header at line 6", "`skip`"]),
    "long quote": (ORDER, {"csv": {"quote": "<<"}}, ["one character"]),
    "mistyped origin": (ORDER, {"columns": {"available_at": "loaded"}}, ["no column 'loaded'"]),
    "mistyped number": (ORDER, {"numbers": "price"}, ["no column 'price'", "Correct `numbers`"]),
    "mistyped sql": (ORDER, {"columns": {"value": {"sql": "2 * prize"}}}, ["SQL of `value`", "prize"]),
    "mistyped filter": (ORDER, {"where": "state = 'paid'"}, ["SQL of `where`", "state"]),
    "mistyped pattern": (ORDER, {"time_format": "%Q"}, ["time_format '%Q'"]),
    "day or month": (HEADER + "A,purchase,03/04/2024,1\n", {}, ["'03/04/2024'", "time_format: day_first"]),
    "day and month": (HEADER + "A,a,13/04/2024,1\nA,a,04/13/2024,1\n", {}, ["'13/04/2024' and '04/13/2024'"]),
    "decimals or thousands": (HEADER + 'A,a,2024-03-11,"1,234"\n', {}, ["'1,234'", "decimal_separator"]),
    "a point and a comma": (HEADER + 'A,a,2024-03-11,1.234\nA,a,2024-03-11,"2,345"\n', {}, ["'2,345'"]),
    "a point among semicolons": ((HEADER + "A,a,2024-03-11,1.234\n").replace(",", ";"), {}, ["'1.234'"]),
}


def refusal(planning, *arguments, **options):
    with pytest.raises(Refusal) as caught:
        planning(*arguments, **options)
    return str(caught.value)


@pytest.mark.parametrize("case", UNREADABLE)
def test_the_message_names_place_cause_and_remedy(engine, tmp_path, case):
    content, mapping, expected = UNREADABLE[case]
    message = refusal(plan_file, engine, tmp_path, (content, mapping))
    place = f"landmark_events '{tmp_path / 'orders.csv'}'"
    assert [part for part in [place, *expected] if part not in message] == [], message


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("orders.csv", None, "no such file. Correct the path; a relative one"),
        ("orders.xlsx", "", "cannot be read as a workbook"),
        ("orders.pdf", "", "is of no known format"),
        ("orders.parquet", ORDER, "orders.parquet' cannot be read"),
        ("orders.csv.gz", ORDER, "orders.csv.gz' cannot be read"),
    ],
)
def test_a_path_that_is_not_what_it_says_is_named(engine, tmp_path, name, content, expected):
    if content is not None:
        (tmp_path / name).write_text(content)
    assert expected in refusal(plan, engine, "events", str(tmp_path / name))


def test_a_model_must_be_built_and_not_ephemeral(engine):
    assert "'orders' cannot be read. If dbt builds it, build it first." in refusal(
        plan, engine, "events", "orders"
    )
    source = EventSource.read("orders", "landmark_events")
    assert "is an ephemeral model" in refusal(plan_input, engine, "events", [source], {1: None})


def test_a_column_that_a_task_names_must_be_in_some_source(engine, tmp_path):
    (tmp_path / "orders.csv").write_text(ORDER)
    message = refusal(plan, engine, "events", str(tmp_path / "orders.csv"), named_columns={"channel": "text"})
    assert "no column 'channel'" in message
    assert "A task or feature names it" in message


def test_a_snapshot_needs_an_attribute(engine, tmp_path):
    message = refusal(plan_file, engine, tmp_path, "customer_id,dbt_valid_from\n", "attributes")
    assert "no column that could be an attribute" in message
