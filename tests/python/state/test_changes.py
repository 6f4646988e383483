"""Which changes between two nights' inputs stop a run, on simulated and on real orders."""

from datetime import datetime, timedelta
from types import SimpleNamespace

import duckdb
import numpy as np
import pandas as pd
import pytest
from harness import outside_data

from landmark.state.arrivals import Arrivals, clock
from landmark.state.changes import lost

START, NOW, DAY = pd.Timestamp("2023-01-02"), pd.Timestamp("2024-03-13"), pd.Timedelta(days=1)

REAL = {
    "online_retail_ii/*.parquet": '"Customer ID" as customer_id, InvoiceDate as event_time',
    "complete_journey/transactions.parquet": "household_id as customer_id, transaction_timestamp as event_time",
    "cdnow/cdnow_master.parquet": "customer_id, strptime(date::text, '%Y%m%d') as event_time",
}


@pytest.fixture(scope="module")
def rows():
    """Customer 0 is a wholesaler with a third of the rows."""
    random = np.random.default_rng(0)
    times = START + (NOW - START) * pd.Series(random.random(9000))
    customers = np.where(random.random(9000) < 0.33, 0, random.integers(1, 600, 9000))
    types = random.choice(["purchase", "return"], 9000, p=[0.9, 0.1])
    return pd.DataFrame({"customer_id": customers, "row_type": types, "event_time": times})


def counts(rows):
    weeks = rows.assign(source_no=1, week_at=rows.event_time.dt.to_period("W").dt.start_time)
    by_week = weeks.groupby(["source_no", "row_type", "week_at"], as_index=False).customer_id
    return by_week.agg(row_count="size", customer_count="nunique")


def loss(before, after, days=1, erased=0, now=NOW):
    return lost(counts(before), counts(after), now - 14 * DAY, days * DAY, erased)


@pytest.mark.parametrize(
    ("kept", "words"),
    [
        ("event_time > '2024-03-06'", "it lacks 8,8"),
        ("event_time > '2023-04-03'", "from 2023-01-02 to 2023-03-27"),
        ("event_time < '2023-07-03' or event_time > '2023-07-31'", "from 2023-07-03 to 2023-07-24"),
        ("event_time < '2024-03-04'", "from 2024-03-04 to 2024-03-11"),
        ("customer_id < 400", "it lacks"),
        ("row_type == 'purchase'", "'return' lacks"),
    ],
)
def test_vanished_history_is_named(rows, kept, words):
    assert words in loss(rows, rows.query(kept))


@pytest.mark.parametrize(
    ("kept", "options"),
    [
        ("event_time > '2023-01-03'", {}),
        ("event_time > '2023-02-02'", {}),
        ("event_time > '2023-04-03'", {"days": 90}),
        ("customer_id > 0", {}),
        ("customer_id % 50 > 0", {}),
    ],
    ids=[
        "a day's retention",
        "a month's",
        "a quarter's after a pause",
        "a wholesaler",
        "a dozen",
    ],
)
def test_retention_and_erasure_at_the_source_go_on(rows, kept, options):
    assert loss(rows, rows.query(kept), **options) is None


def test_an_erasure_excuses_its_own_rows_and_no_others(rows):
    kept = rows.query("customer_id > 200")
    erased = len(rows) - len(kept)
    assert loss(rows, kept, erased=erased) is None
    assert "it lacks" in loss(rows, kept.query("event_time > '2023-09-01'"), erased=erased)


def test_young_rows_may_change_their_type(rows):
    assert (
        loss(rows.assign(row_type=rows.row_type.mask(rows.event_time > NOW - 6 * DAY, "pending")), rows)
        is None
    )


def arrivals(times, **others):
    days = times.groupby(times.dt.date).max()
    return Arrivals([moment.to_pydatetime() for moment in days], days.iloc[-1].to_pydatetime(), **others)


def test_a_silence_is_judged_by_the_feed_s_own_pauses(rows):
    daily, weekdays = arrivals(rows.event_time), arrivals(rows.event_time[rows.event_time.dt.day_of_week < 5])
    assert [daily.is_silent(NOW + days * DAY, None) for days in (1, 2, 4, 7)] == [False, False, True, True]
    assert [weekdays.is_silent(NOW + days * DAY, None) for days in (4, 8)] == [False, True]
    assert not daily.is_silent(NOW + 4 * DAY, stale_hours=120)
    assert not arrivals(rows.event_time, vouched_through=NOW + 6 * DAY).is_silent(NOW + 7 * DAY, None)


def test_a_closure_of_last_year_may_come_again(rows):
    closed = arrivals(rows.event_time[~rows.event_time.between("2023-03-17", "2023-03-29")])
    assert [closed.is_silent(NOW + days * DAY, None) for days in (12, 20)] == [False, True]


@pytest.mark.parametrize(
    ("days", "was_live", "is_archive"), [(1, False, False), (7, False, True), (15, True, False)]
)
def test_only_a_dataset_that_was_never_live_becomes_an_archive(rows, days, was_live, is_archive):
    started_at = NOW + days * DAY
    row = clock(SimpleNamespace(now=None, stale_hours=None), started_at, arrivals(rows.event_time), was_live)
    assert (row["is_archive"], row["now_at"]) == (is_archive, NOW if is_archive else started_at)


@pytest.mark.parametrize("files", REAL)
def test_real_shops_are_quiet_on_every_night_but_those_of_a_first_long_closure(files):
    rows = (
        duckdb.sql(f"select {REAL[files]}, 'purchase' as row_type from '{outside_data(files)}'").df().dropna()
    )
    days = arrivals(rows.event_time).events
    nights = pd.date_range(days[0].date() + timedelta(days=30), days[-1].date()) + pd.Timedelta(hours=2)
    stopped = [
        night for night in nights if Arrivals([day for day in days if day <= night]).is_silent(night, None)
    ]
    assert [
        night for night in stopped if night > datetime(2010, 1, 5) or night < datetime(2009, 12, 24)
    ] == []

    for night in nights[90::45]:
        before, after = (rows[rows.event_time.between(end - 90 * DAY, end)] for end in (night - DAY, night))
        assert loss(before, after, now=night - DAY) is None
