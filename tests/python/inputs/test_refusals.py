"""Each bad input gets one message with its cause and its remedy."""

import shutil

import pandas as pd
import pytest
from harness import Warehouse

HEADER = "customer_id,event_type,event_time,value\n"
ORDER = HEADER + "A,purchase,2024-03-11,1\n"

# The file, its mapping, and what the message must say.
UNREADABLE = {
    "empty file": ("", {}, ["is empty"]),
    "missing file": (None, {}, ["no such file", "relative"]),
    "missing column": ("Kunde,event_type,event_time\n", {}, ["no column 'customer_id'", "Kunde", "columns:"]),
    "two candidates": (HEADER.replace("value", "value,Value"), {}, ["several columns", "Value__"]),
    "shifted cells": (ORDER + "A,purchase,2024-03-11,1,234.50\n", {}, ["line 3 has more cells"]),
    "open quote": (ORDER + 'A,"purchase,2024-03-11,1\n' + ORDER, {}, ["line 3 opens a quote"]),
    "mistyped key": (ORDER, {"colums": {}}, ["unknown key 'colums'", "columns"]),
    "mistyped target": (ORDER, {"columns": {"amount": "value"}}, ["unknown key 'amount'", "quantity"]),
    "mistyped origin": (ORDER, {"columns": {"available_at": "loaded"}}, ["no column 'loaded'"]),
    "unknown zone": (ORDER, {"timezone": "Europe/Lundon"}, ["unknown time zone"]),
    "day or month": (HEADER + "A,purchase,03/04/2024,1\n", {}, ["'03/04/2024'", "time_format: day_first"]),
    "day and month": (HEADER + "A,a,13/04/2024,1\nA,a,04/13/2024,1\n", {}, ["'13/04/2024' and '04/13/2024'"]),
    "decimals or thousands": (HEADER + 'A,a,2024-03-11,"1,234"\n', {}, ["'1,234'", "decimal_separator"]),
}

UNUSABLE = {
    "header only": (HEADER, {}, ["has no rows"]),
    "epoch milliseconds": (
        HEADER + "A,purchase,1710115200000,1\n",
        {},
        ["1710115200000", "epoch_milliseconds"],
    ),
    "wrong epoch unit": (
        HEADER + "A,purchase,1710115200000,1\n",
        {"time_format": "epoch_seconds"},
        ["1 unreadable event_time"],
    ),
    "absent event type": (
        HEADER + "A,Sale,2024-03-11,1\n",
        {},
        ["purchase_7d", "'purchase'", "It has: sale"],
    ),
    "too many event types": (
        HEADER + "".join(f"A,/page/{number},2024-03-11,1\n" for number in range(201)),
        {},
        ["201 event types", "landmark_max_event_types"],
    ),
}


def refusal(warehouse, selection, **settings):
    outcome = warehouse.dbt("run", "--select", selection, **settings)
    assert not outcome.success
    assert "Traceback" not in outcome.log
    (message,) = {line.strip() for line in outcome.log.splitlines() if "Refusal: Landmark: " in line}
    return message


def source(warehouse, text, **mapping):
    path = warehouse.home / "orders.csv"
    if text is not None:
        path.write_bytes(text.encode("latin-1"))
    return {"from": str(path), **mapping}


@pytest.mark.parametrize("case", UNREADABLE | UNUSABLE)
def test_the_message_names_cause_and_remedy(warehouse, case):
    text, mapping, expected = (UNREADABLE | UNUSABLE)[case]
    selection = "+landmark__stored_events" if case in UNREADABLE else "+landmark__input_summary"
    message = refusal(warehouse, selection, events=source(warehouse, text, **mapping))
    assert [part for part in expected if part not in message] == [], message


def test_many_bad_rows_stop_the_build_and_can_be_looked_at(warehouse):
    events = source(warehouse, ORDER + "A,purchase,2024-03-11,1\n" * 100 + "A,purchase,soon,1\n" * 11)
    message = refusal(warehouse, "+landmark__input_events", events=events)
    assert "11 of 112 rows" in message
    assert "event_time=soon" in message
    assert len(warehouse.query("select * from landmark__excluded_rows")) == 11
    assert warehouse.query(
        "select * from information_schema.tables where table_name like '%input_events'"
    ).empty

    outcome = warehouse.dbt(
        "run", "--select", "+landmark__input_summary", events=events, max_excluded_share=0.1
    )
    assert outcome.success, outcome.log


def test_backfilled_history_is_refused_until_its_load_is_declared(warehouse):
    happened = pd.date_range("2022-03-01", "2024-03-01", freq="W")
    rows = {"customer_id": "A", "event_type": "purchase", "event_time": happened}
    warehouse.write("events", rows | {"available_at": pd.Timestamp("2024-03-11 08:00")})
    message = refusal(warehouse, "+landmark__input_summary")
    assert "looks backfilled" in message
    assert 'backfilled_until: "2024-03-12"' in message

    too_early = {"from": warehouse.settings["events"], "backfilled_until": "2024-03-11"}
    assert 'backfilled_until: "2024-03-12"' in refusal(
        warehouse, "+landmark__input_summary", events=too_early
    )

    declared = too_early | {"backfilled_until": "2024-03-12"}
    events = warehouse.build("landmark__input_events", events=declared).query("from landmark__input_events")
    assert sorted(events.available_at) == list(happened)
    assert warehouse.query("from landmark__clock").is_availability_assumed.all()


def test_a_correction_within_a_backfill_still_replaces_its_event(warehouse):
    loads = [
        (pd.Timestamp("2024-03-09"), 80),
        (pd.Timestamp("2024-03-10"), 80),
        (pd.Timestamp("2024-03-11"), 50),
    ]
    rows = [(str(number), *load) for number in range(10) for load in loads] + [
        ("x", None, 80),
        ("x", *loads[2]),
    ]
    events = pd.DataFrame(rows, columns=["event_id", "available_at", "value"])
    warehouse.write("events", events.assign(customer_id="A", event_type="purchase", event_time="2024-01-01"))
    declared = {"from": warehouse.settings["events"], "backfilled_until": "2024-03-12"}
    warehouse.build("landmark__events", events=declared)
    for moment, value in [("2024-01-02", 80), ("2024-03-11", 50)]:
        known = f"from landmark__events where known_from <= '{moment}' and known_until > '{moment}'"
        assert warehouse.query(known).value.tolist() == [value] * 11


def test_a_refused_input_leaves_stored_results_as_they_were(demo, tmp_path):
    warehouse = Warehouse(shutil.copytree(demo.home, tmp_path / "home"))
    tables = [f"landmark__{name}" for name in ("scores", "score_history", "models", "runs")]
    tables.append("(select task, customer_id, episode_id, as_of, prior_action from landmark__snapshots)")
    outcome = warehouse.dbt("build", events=source(warehouse, HEADER), dataset="demo")
    assert outcome.statuses["landmark__input_summary"] == "error"
    for table in tables:
        stored = demo.query(f"from {table} order by all")
        assert len(stored) > 0
        assert warehouse.query(f"from {table} order by all").equals(stored)
    assert "order_id" in warehouse.query("from landmark__events")


def test_a_backfill_with_a_live_history_after_it_only_warns(warehouse):
    happened = pd.Series(pd.date_range("2022-03-01", "2024-06-01", freq="W"))
    rows = {"customer_id": "A", "event_type": "purchase", "event_time": happened}
    warehouse.write("events", rows | {"available_at": happened.clip(lower=pd.Timestamp("2024-03-11"))})
    outcome = warehouse.dbt("run", "--select", "+landmark__input_summary")
    assert outcome.success, outcome.log
    assert "looks backfilled" in outcome.log
