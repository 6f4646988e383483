"""Filters and ends that would misread what a later row says."""

import numpy as np
import pandas as pd
from inputs.reading import orders, read, source


def staged(count):
    """Paid orders, of which the first `count` have a later row."""
    paid = orders().assign(event_id=range(1, 161), status="paid")
    return pd.concat(
        [paid, paid[:count].assign(status="shipped", event_time=paid.event_time + pd.Timedelta(hours=30))]
    )


def test_a_filter_that_picks_one_stage_stops_the_build_and_its_remedy_works(tmp_path):
    events = source(tmp_path, staged(140), where="status = 'paid'")
    (problem,) = read(events=events).verdict.problems
    assert "140 later versions" in problem and "event_id: null" in problem
    kept = read(events=events | {"columns": {"event_id": None}})
    assert (kept.rows("count(*)"), kept.alarms, kept.left_out) == ([(160,)], [], {})


def test_a_few_deletions_do_not(tmp_path):
    assert read(events=source(tmp_path, staged(20), where="status = 'paid'")).alarms == []


def test_a_second_source_that_no_row_passes_is_named_and_the_only_one_stops_the_build(tmp_path):
    none = source(tmp_path, orders(), where="value < 0")
    assert "has no rows" in read(events=none).verdict.problems[0]
    both = read(events=[source(tmp_path, orders()), none]).verdict
    assert (both.problems, [each.kind for each in both.warnings]) == ([], ["empty_source"])


def test_ends_that_claim_to_be_known_at_the_start_must_reach_past_the_data(tmp_path):
    starts = pd.Series(pd.date_range("2023-03-01 10:00", "2024-03-20", freq="D"))
    ends = starts + pd.to_timedelta(np.random.default_rng(0).integers(20, 200, len(starts)), unit="D")
    rows = pd.DataFrame(
        {"customer_id": starts.index + 1, "episode_id": "s", "started_at": starts, "end_available_at": starts}
    )

    def alarms(ended_at):
        episodes = source(tmp_path, rows.assign(ended_at=ended_at), "plans", episode_type="plan")
        return read(events=source(tmp_path, orders()), episodes=episodes).alarms

    assert alarms(ends) == []
    (problem,) = alarms(ends.where(ends <= starts.max()))
    assert "none lies ahead" in problem and "end_available_at: null" in problem


def test_a_pending_notice_needs_its_end_which_a_zero_date_does_not_hide(tmp_path):
    starts = pd.date_range("2023-03-01 10:00", "2024-03-20", freq="5D")
    rows = pd.DataFrame({"customer_id": range(1, len(starts) + 1), "episode_id": "s", "started_at": starts})
    rows["end_available_at"], rows["due"] = starts + pd.Timedelta(days=1), starts + pd.Timedelta(days=20)
    rows["ended"] = rows.due.astype(str).where(rows.due < starts.max(), "0000-00-00 00:00:00")

    def alarms(ended_at):
        keys = {"episode_type": "plan", "columns": {"ended_at": ended_at}}
        episodes = source(tmp_path, rows.to_csv(index=False), "plans", **keys)
        return read(events=source(tmp_path, orders()), episodes=episodes).alarms

    assert "none lies ahead" in alarms("ended")[0]
    assert alarms({"sql": "coalesce(ended, due)"}) == []
