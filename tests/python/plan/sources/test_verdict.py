from dataclasses import replace
from datetime import date, datetime, timedelta

import pytest
from plan.sources.planning import plan
from plan.sources.profiles import DAY, counted, profile_of

from landmark.engines.duckdb.files import DuckDBFiles
from landmark.plan.profile import summarize_inputs
from landmark.plan.settings import Settings
from landmark.plan.verdict import Verdict, judge_inputs

OLD = date(2022, 3, 1)


@pytest.fixture(scope="module")
def events(session):
    session.execute("create table orders (customer_id text, event_type text, event_time timestamp)")
    return plan(DuckDBFiles(session), "events", "orders")


def changed(events, **changes):
    return replace(events, sources=[replace(events.sources[0], **changes)])


def judge(events, *rows, **vars):
    """The verdict, which must be the same for an Arrow table and a DataFrame."""
    settings = Settings.declared(vars)
    verdict = judge_inputs([events], profile_of(*rows), settings)
    assert judge_inputs([events], profile_of(*rows).to_pandas(), settings) == verdict
    return verdict


def test_events_must_be_set_and_have_rows(events):
    assert judge(events, counted(1)) == Verdict()
    assert judge(replace(events, sources=[])).problems[0].startswith("landmark_events is not set.")
    assert judge(events).problems == [
        "landmark_events 'orders' has no rows. Load it, or name another source."
    ]
    assert "no rows that pass its `where`" in judge(changed(events, where="false")).problems[0]


def test_many_faults_stop_the_build_with_an_example_and_a_remedy(events):
    faults = counted(11, "not_finite", "value is not a finite number", example_row="value=free")
    assert judge(
        events, counted(101), faults, counted(1200, "no_customer", "no customer_id"), max_excluded_share=0
    ).problems == [
        "landmark_events 'orders' cannot be used: it would lose 1,211 of 1,312 rows (1,200 no customer_id; "
        "11 value is not a finite number). For example: value=free. Correct the values, or set `decimal_separator` "
        "beside `from`. A build lists the rows in landmark__excluded_rows. To go on without them, raise "
        "landmark_max_excluded_share, now 0."
    ]


@pytest.mark.parametrize(
    ("usable", "left_out"),
    [(1, counted(10, "missing")), (539, counted(11, "missing")), (1, counted(500, "negative"))],
)
def test_few_faults_and_ordinary_reasons_are_only_counted(events, usable, left_out):
    count = left_out["row_count"]
    account = f"{count} of {count + usable} rows ({count} {left_out['reason']})"
    assert judge(events, counted(usable), left_out) == Verdict(
        left_out=[
            f"landmark_events 'orders': left out {account}. A build lists them in landmark__excluded_rows."
        ]
    )


def test_faults_that_arrive_after_now_do_not_count(events):
    late = counted(50, "missing", is_arrived=False)
    assert judge(events, counted(1), late) == Verdict()
    assert "would lose 50 of 50 rows (50 missing)" in judge(events, late).problems[0]


@pytest.mark.parametrize(
    ("rule", "remedy"),
    [
        ("unreadable_time", "epoch_milliseconds"),
        ("impossible_time", "`time_format`"),
        ("not_finite", "`decimal_separator`"),
        ("lost_digits", "Export them again as text"),
        ("arrived_early", "same zone"),
        ("negative", "Give refunds an event type"),
        ("missing", "Correct the data"),
    ],
)
def test_the_remedy_follows_the_rule_whatever_a_column_is_called(events, rule, remedy):
    (problem,) = judge(events, counted(1, rule, "unreadable negative", event_day=None)).problems
    assert remedy in problem
    assert "max_excluded_share" not in problem


def test_a_backfill_is_refused_until_its_load_is_declared(events):
    load = [counted(60, day=OLD, arrival=DAY - timedelta(1)), counted(40, day=OLD, arrival=DAY), counted(5)]
    (problem,) = judge(events, *load).problems
    assert "looks backfilled: 100 of 105 rows have an available_at around 2024-03-11" in problem
    assert 'backfilled_until: "2024-03-12"' in problem
    assert judge(changed(events, backfilled_until=datetime(2024, 3, 10, 6)), *load).problems == [problem]
    assert judge(changed(events, backfilled_until=datetime(2024, 3, 12)), *load) == Verdict()


@pytest.mark.parametrize(("days", "counts"), [(27, (1, 0)), (28, (0, 1))])
def test_a_backfill_with_four_live_weeks_after_it_only_warns(events, days, counts):
    verdict = judge(events, counted(100, day=OLD, arrival=DAY), counted(1, day=DAY + timedelta(days)))
    assert (len(verdict.problems), len(verdict.warnings)) == counts


@pytest.mark.parametrize(
    "rows",
    [
        [counted(19, day=OLD, arrival=DAY)],
        [counted(50, day=OLD, arrival=DAY), counted(50)],
        [counted(100, day=DAY - timedelta(28), arrival=DAY)],
        [counted(50, day=OLD, arrival=DAY + timedelta(weeks=weeks)) for weeks in range(4)],
    ],
    ids=["few rows", "half on time", "not late enough", "always late"],
)
def test_other_late_rows_are_no_backfill(events, rows):
    assert judge(events, *rows) == Verdict()


def test_event_types_must_be_few_and_hold_those_that_are_named(events):
    rows = [counted(1, row_type="sale"), counted(5, row_type="view"), counted(1, "negative")]
    (problem,) = judge(events, *rows).problems
    assert problem.startswith("landmark_tasks.purchase_7d names the event type 'purchase'")
    assert "It has: view, sale." in problem
    assert judge(events, *rows, counted(1), max_event_types=3).problems == []
    assert "has 2 event types, and the limit is 1" in judge(events, *rows, max_event_types=1).problems[0]


def test_a_feature_of_a_column_that_no_source_has_is_named(events):
    lowest = {"event": "purchase", "agg": "min", "column": "quantity"}
    (warning,) = judge(events, counted(5), features={"x": lowest}).warnings
    assert warning.message.startswith("landmark_features.x reads the column quantity")
    assert not judge(events, counted(5), features={"x": {"event": "purchase", "agg": "count"}}).warnings


def test_the_summary_counts_what_had_arrived(events):
    later = DAY + timedelta(9)
    rows = [counted(5), counted(2, "missing", day=later), counted(7, day=later, is_arrived=False)]
    summary = {"input": "events", "source": "orders", "row_count": 7, "usable_count": 5}
    assert summarize_inputs([events], profile_of(*rows)) == [
        summary | {"newest_arrival_at": datetime(2024, 3, 11, 8)}
    ]
    assert summarize_inputs([events], profile_of(rows[1]))[0]["newest_arrival_at"] is None
    assert summarize_inputs([events], profile_of()) == []
