"""Rows that were loaded twice count once, and honest twins stay."""

import pandas as pd
import pytest
from inputs.reading import orders, read, source

TOTALS = "count(*), cast(sum(value) as double)"


def with_twins(a_day=8):
    rows = orders(a_day=a_day)
    return pd.concat([rows, rows[3::13]])


def between(rows, start="2024-03-05", end="2024-03-12"):
    return rows[(rows.event_time >= start) & (rows.event_time < end)]


def totals(rows):
    return [(len(rows), rows.value.sum())]


@pytest.mark.parametrize("loads", [2, 3])
def test_a_week_that_comes_again_counts_once_with_its_twins(tmp_path, loads):
    rows = with_twins()
    shown = read(events=source(tmp_path, pd.concat([rows, *[between(rows)] * (loads - 1)])))
    assert shown.rows(TOTALS) == totals(rows)
    (warning,) = shown.alarms
    assert "7 days, from 2024-03-05 to 2024-03-11" in warning


def test_the_first_load_is_the_one_that_stays(tmp_path):
    rows = with_twins().assign(available_at=lambda rows: rows.event_time)
    again = between(rows).assign(available_at=pd.Timestamp("2024-03-25 06:00"))
    shown = read(events=source(tmp_path, pd.concat([again, rows])))
    assert shown.rows(TOTALS, rest="and available_at = event_time") == shown.rows(TOTALS) == totals(rows)


@pytest.mark.parametrize("has_ids", [False, True])
def test_two_sources_that_overlap_count_once(tmp_path, has_ids):
    rows = with_twins(a_day=40)
    rows = rows.assign(event_id=range(1, len(rows) + 1)) if has_ids else rows
    parts = [between(rows, "2024", "2024-03-11 12:00"), between(rows, "2024-03-05 08:00", "2025")]
    shown = read(events=[source(tmp_path, part, f"part_{number}") for number, part in enumerate(parts)])
    assert shown.rows(TOTALS) == totals(rows)
    assert [each.subject for each in shown.verdict.warnings] == ["landmark_events (source 2)"]


def test_busy_days_that_start_in_another_zone_and_one_doubled_type(tmp_path):
    rows = orders(days=4, a_day=1440)
    views = rows.assign(event_type="view", value=None)
    again = between(rows, "2024-03-01 20:00", "2024-03-03 20:00")
    shown = read(events=source(tmp_path, pd.concat([rows, views, again])))
    assert shown.left_out == {"loaded twice": len(again)}


def test_clicks_that_often_repeat_are_no_second_load(tmp_path):
    clicks = orders(a_day=24).assign(value=None)
    clicks = clicks.loc[clicks.index.repeat(pd.Series([2, 2, 1, 2, 3, 2, 4] * 70)[: len(clicks)])]
    assert read(events=source(tmp_path, clicks)).alarms == []


def test_quiet_days_are_reported_and_the_user_settles_them(tmp_path):
    rows = orders(a_day=1)
    doubled = pd.concat([rows, between(rows)])
    shown = read(events=source(tmp_path, doubled))
    assert shown.rows(TOTALS) == totals(doubled)
    assert "every row twice on 7 days" in shown.alarms[0]
    dropped = read(events=source(tmp_path, doubled, doubled_days="drop"))
    assert (dropped.rows(TOTALS), dropped.alarms) == (totals(rows), [])
    kept = read(events=source(tmp_path, pd.concat([orders()] * 2), doubled_days="keep"))
    assert (kept.left_out, kept.alarms) == ({}, [])


def test_a_straggler_does_not_bring_a_second_load_back(tmp_path):
    rows = orders()
    day = between(rows, end="2024-03-06")
    straggler = day[3:4].assign(customer_id="late")
    assert read(events=source(tmp_path, pd.concat([rows, day, straggler]))).left_out == {"loaded twice": 8}
