"""The rule for gaps, on feeds that each have one habit or one fault. A feed is judged by itself."""

import re

import numpy as np
import pandas as pd
import pytest
import yaml
from harness import Warehouse, host_project

from landmark.errors import Refusal
from landmark.plan.settings import Settings
from landmark.state.arrivals import Arrivals
from landmark.state.changes import is_stale

START, NOW = pd.Timestamp("2022-01-03"), pd.Timestamp("2024-03-11")
DAY, HOUR = pd.Timedelta(days=1), pd.Timedelta(hours=1)


def feed(name, per_day, *missing, start=START, end=NOW):
    """Punctual events, less those in each pair of `missing` times."""
    random = np.random.default_rng(list(name.encode()))
    times = (start + (end - start) * pd.Series(random.random(round(per_day * (end - start).days)))).dt.floor(
        "s"
    )
    rows = pd.DataFrame({"customer_id": random.integers(400, size=len(times)), "event_type": name})
    rows = rows.assign(event_time=times, available_at=times, value=1)
    for first, until in missing:
        rows = rows[~during(rows, first, until)]
    return rows


def during(rows, first, until):
    return rows.event_time.between(first, until, inclusive="left")


def delayed(rows, first, until, arrival):
    return rows.assign(available_at=rows.available_at.mask(during(rows, first, until), pd.Timestamp(arrival)))


def dated(rows):
    """Dates without times, from a zone twelve hours behind UTC."""
    days = rows.event_time.dt.floor("D")
    return rows.assign(event_time=days, available_at=days + 36 * HOUR)


def loaded(rows, period):
    return rows.assign(available_at=rows.event_time.dt.to_period(period).dt.end_time.dt.ceil("D") + 2 * HOUR)


def thinned(rows, first, until, share):
    return rows[~during(rows, first, until) | (rows.customer_id < 400 * share)]


JUNE, CHRISTMAS = ("2023-06-05", "2023-06-26"), ("2022-12-24", "2023-01-03")
HEALTHY = [
    feed("purchase", 37),
    feed("quiet", 0.3),
    # By chance it has three pairs of days with few rows, and so with many empty hours.
    feed("steady_29", 12),
    feed("weekdays", 37).query("event_time.dt.day_of_week < 5"),
    feed("christmas", 37, CHRISTMAS, ("2023-12-23", "2024-01-03")),
    feed("easter", 37, ("2022-04-15", "2022-04-19"), ("2023-04-07", "2023-04-11")),
    feed("until_the_28th", 37).query("event_time.dt.day <= 28"),
    dated(feed("dated", 37)),
    loaded(feed("weekly", 37), "W"),
    loaded(feed("monthly", 37), "M"),
]
FAULTY = [
    feed("three_weeks", 37, JUNE),
    feed("half_a_year", 37, ("2023-03-01", "2023-09-01")),
    feed("one_day", 37, ("2023-06-05", "2023-06-06")),
    feed("half_a_day", 80, ("2023-06-05 12:00", "2023-06-06")),
    thinned(feed("one_store", 80), *JUNE, 0.4),
    dated(feed("dated_gap", 37, JUNE)),
    loaded(feed("weekly_gap", 37, JUNE), "W"),
    feed("over_christmas", 37, ("2022-12-22", "2023-01-15")),
    feed("open_last_christmas", 37, ("2023-12-24", "2023-12-28")),
    delayed(feed("late_last_year", 37, JUNE), "2022-06-06", "2022-06-27", "2022-07-01"),
    feed("august", 37, ("2022-08-01", "2022-08-15"), ("2023-07-31", "2023-08-14")),
    feed("a_week_later", 37, ("2022-11-17", "2022-11-19"), ("2023-11-23", "2023-11-25")),
    feed("declared", 37, ("2022-08-01", "2022-08-15"), ("2023-07-31", "2023-08-14")),
    thinned(feed("shrunk", 80), "2023-06-05", NOW, 0.3),
    delayed(feed("thin", 1.5), *JUNE, "2023-07-01"),
]
DECLARED = {"from": "2022-08-01", "through": "2022-08-14", "feeds": "declared", "cause": "closure"}


@pytest.fixture(scope="module")
def feeds(tmp_path_factory):
    warehouse = Warehouse(tmp_path_factory.mktemp("gaps"), now=str(NOW), known_gaps=DECLARED)
    return warehouse.write("events", pd.concat(HEALTHY + FAULTY)).build("landmark__silences")


def gaps(warehouse, is_open):
    sql = "select feed, silent_from::date::text, silent_until::date::text from landmark__silences"
    rows = warehouse.query(f"{sql} where (year(closed_at) = 9000) = ?", is_open).to_numpy()
    return {feed: (first, until) for feed, first, until in rows}


def test_each_fault_is_an_open_gap_and_no_habit_is(feeds):
    assert gaps(feeds, True) == {
        **dict.fromkeys(["three_weeks", "one_store", "dated_gap", "weekly_gap", "late_last_year"], JUNE),
        **dict.fromkeys(["one_day", "half_a_day"], ("2023-06-05", "2023-06-06")),
        "half_a_year": ("2023-03-01", "2023-09-01"),
        "over_christmas": ("2022-12-22", "2023-01-15"),
        "open_last_christmas": ("2023-12-24", "2023-12-28"),
    }


def test_a_gap_closes_once_it_is_filled_comes_round_again_or_turns_out_to_be_the_new_level(feeds):
    closed = gaps(feeds, False)
    assert closed.keys() == {"late_last_year", "thin", "august", "a_week_later", "shrunk"}
    assert closed["august"] == ("2022-08-01", "2022-08-15")


@pytest.mark.nights
@pytest.mark.parametrize(
    "past", ["2022-06-20 00:00", "2023-01-08 05:30", "2023-06-06 00:00", "2023-08-20 13:00"]
)
def test_a_build_in_the_past_finds_what_a_later_one_says_was_known(feeds, tmp_path, past):
    earlier = Warehouse(tmp_path, **feeds.settings | {"now": past}).build("landmark__missing_days")
    known = """
        select * replace (if(closed_at <= $1::timestamp, closed_at, null) as closed_at)
        from landmark__missing_days where known_from <= $1::timestamp order by feed, day_no
    """
    assert len(earlier.query(known, past))
    pd.testing.assert_frame_equal(earlier.query(known, past), feeds.query(known, past))


def shop(home, events, now=NOW, **settings):
    tasks = {
        "inactive": {"population": {"has": "purchase"}, "label": {"absent": "purchase", "horizon_days": 28}},
        "buys": {"score_every": "day", "label": {"event": "purchase", "horizon_days": 7}},
        "year": {"every": "month", "label": {"event": "purchase", "horizon_days": 365}},
    }
    features = {"orders": {"event": "purchase", "agg": "count", "days": [7, 28]}}
    defaults = {"tasks": tasks, "features": features, "default_features": False, "now": str(now)}
    return Warehouse(home, **defaults | settings).write("events", events)


def unknown(warehouse, task):
    sql = "select as_of::date::text as day from landmark__label_windows where task = ? and matured_at is null"
    return sorted(warehouse.query(f"{sql} and label_end < '2024-03-01'", task).day)


@pytest.mark.nights
def test_a_lone_feed_s_gap_withholds_labels_until_the_alert_s_line_settles_it(tmp_path):
    lone = shop(tmp_path, feed("purchase", 37, ("2023-06-05", "2023-06-17"))).build(
        "landmark__label_windows", "landmark__input_alerts"
    )
    assert (unknown(lone, "buys"), unknown(lone, "year")) == (["2023-06-05", "2023-06-12"], [])
    assert len(unknown(lone, "inactive")) == 5
    (alert,) = lone.query("from landmark__input_alerts").itertuples()
    assert "no rows from 2023-06-05 through 2023-06-16" in alert.message and alert.severity == "warning"

    (line,) = yaml.safe_load(re.search(r"landmark_known_gaps: \[.*\}\]", alert.remedy)[0]).values()
    for cause, count in [("closure", 0), ("loss", 2)]:
        lone.build("landmark__label_windows", "landmark__input_alerts", known_gaps=line[0] | {"cause": cause})
        assert len(unknown(lone, "buys")) == count and lone.query("from landmark__input_alerts").empty


@pytest.mark.nights
def test_the_check_names_a_gap_with_its_line(tmp_path):
    outcome = shop(tmp_path, feed("purchase", 37, JUNE)).landmark("check")
    line = 'landmark_known_gaps: [{from: "2023-06-05", through: "2023-06-25", feeds: ["purchase"], cause: closure}]'
    assert outcome.success and line in " ".join(outcome.log.split()), outcome.log


@pytest.mark.nights
def test_a_stall_of_purchases_is_an_error_while_views_flow(tmp_path):
    events = pd.concat(
        [
            feed("view", 37),
            feed("search", 37, (NOW - 4 * DAY, NOW)),
            feed("purchase", 37, (NOW - 4 * DAY, NOW)),
        ]
    )
    stalled = shop(tmp_path, events, tasks=None, studies=[], audit_cutoffs=1, now=str(NOW + HOUR))
    assert not stalled.dbt("build").success and stalled.query("from landmark__scores").empty
    alerts = stalled.query("from landmark__alerts where kind = 'stalled_feed'")
    assert dict(zip(alerts.subject, alerts.severity, strict=True)) == {
        "purchase, from 2024-03-07": "error",
        "search, from 2024-03-07": "warning",
    }


@pytest.mark.nights
def test_labels_and_features_of_a_past_build_are_the_history_of_a_later_one(tmp_path):
    rows = feed("purchase", 37, ("2024-01-29", "2024-02-08"), start=pd.Timestamp("2023-09-04"))
    events = delayed(rows, "2023-11-06", "2023-11-20", "2023-12-05")
    models = ["landmark__features", "landmark__label_versions"]
    later = shop(tmp_path / "later", events, audit_cutoffs=6).build("landmark__time_travel")
    assert later.query("from landmark__time_travel").is_passed.all()
    assert later.query("from landmark__features").orders_7d.isna().any()

    nightly = shop(tmp_path / "nightly", events)
    for now in ("2023-11-27", "2024-02-05", str(NOW)):
        nightly.build(*models, now=now)
        for sql in (
            "select * from landmark__features where as_of <= ?::timestamp",
            "select * exclude (label_superseded_at) from landmark__label_versions where label_available_at <= ?::timestamp",
        ):
            ours, theirs = (each.query(f"{sql} order by all", now) for each in (nightly, later))
            pd.testing.assert_frame_equal(ours, theirs)


# The file, the right SQL and the wrong SQL.
HINDSIGHT = {
    "counts rows that came after they were due": (
        "models/feeds/landmark__due_days.sql",
        "explained.due_us >= arrivals.arrived_us",
        "true",
    ),
    "closes a gap before it was filled": (
        "models/feeds/landmark__missing_days.sql",
        "latecomers.arrived_by as changed_at",
        "gap_days.due_at as changed_at",
    ),
    "forgets a gap that has closed since": (
        "models/features/landmark__unknown_windows.sql",
        "missing_days.closed_at > snapshot_days.day_at",
        "year(missing_days.closed_at) = 9000",
    ),
}


@pytest.mark.nights
@pytest.mark.parametrize("fault", HINDSIGHT)
def test_time_travel_fails_if_the_rule_has_hindsight(tmp_path, fault):
    name, right, wrong = HINDSIGHT[fault]
    path = host_project(tmp_path / "project") / "dbt_packages/landmark" / name
    assert right in path.read_text()
    path.write_text(path.read_text().replace(right, wrong))
    events = feed("purchase", 37, ("2024-01-29", "2024-02-08"), start=pd.Timestamp("2023-11-06"))
    faulty = shop(tmp_path / "home", events, project=tmp_path / "project", audit_cutoffs=1, audit_customers=5)
    failed = faulty.build("landmark__time_travel").query("from landmark__time_travel where not is_passed")
    assert failed.detail.str.contains("landmark__features differs in orders_").any()


@pytest.mark.nights
def test_of_late_rows_only_those_without_a_stamp_are_counted_and_they_stay_counted(tmp_path):
    """Builds are at 02:00. Stamped rows come just before the first, and just after the second."""
    rows, hour = feed("purchase", 37, start=NOW - 70 * DAY, end=NOW + 14 * DAY), DAY / 24
    in_week = during(rows, NOW - 14 * DAY, NOW - 7 * DAY)
    is_unstamped = in_week & rows.customer_id.between(20, 29)
    rows.loc[in_week & (rows.customer_id < 20), "available_at"] = NOW + hour
    rows.loc[in_week & rows.customer_id.between(30, 49), "available_at"] = NOW + DAY + 3 * hour
    rows.loc[is_unstamped | (~in_week & (rows.index % 25 == 0)), "available_at"] = pd.NaT
    weekly = {"buys": {"label": {"event": "purchase", "horizon_days": 7}}}
    warehouse = shop(tmp_path, rows[~is_unstamped], tasks=weekly, studies=[], audit_cutoffs=1)
    warehouse.build(now=str(NOW + 2 * hour))

    counts = "select late_count from landmark__late_rows"
    warehouse.write("events", rows).build(now=str(NOW + DAY + 2 * hour))
    assert list(warehouse.query(counts).late_count) == [is_unstamped.sum()]
    warehouse.build("landmark__late_rows", now=str(NOW + 2 * DAY + 2 * hour))
    assert list(warehouse.query(counts).late_count) == [is_unstamped.sum()]


@pytest.mark.nights
def test_late_rows_without_available_at_are_counted_and_lengthen_the_allowance(tmp_path):
    rows = feed("purchase", 37, start=NOW - 70 * DAY, end=NOW + 14 * DAY).drop(columns="available_at")
    is_late = during(rows, NOW - 14 * DAY, NOW - 7 * DAY) & (rows.customer_id < 40)
    weekly = {"buys": {"label": {"event": "purchase", "horizon_days": 7}}}
    warehouse = shop(tmp_path, rows[~is_late], tasks=weekly, studies=[], audit_cutoffs=1).build()
    assert warehouse.query("from landmark__late_rows").empty

    warehouse.write("events", rows).build(now=str(NOW + DAY))
    (alert,) = warehouse.query("from landmark__alerts where kind = 'late_rows'").itertuples()
    assert f"gained {is_late.sum()} rows in 1 week that had matured, from 2024-02-26" in alert.message
    assert "wait 192 hours" in alert.remedy

    warehouse.build("landmark__label_windows", "landmark__input_alerts", now=str(NOW + 14 * DAY))
    assert warehouse.query("from landmark__input_alerts where kind = 'late_rows'").empty
    waits = warehouse.query(
        "select matured_at - label_end as wait from landmark__label_windows order by as_of"
    ).wait
    # The third newest window ended a week ago, and would have matured at once.
    assert waits.iloc[-4] < DAY and waits.iloc[-3:].isna().all()


@pytest.mark.parametrize(
    ("declared", "days_on", "expected"),
    [
        ({}, 14, False),
        ({}, 17, True),
        ({"feeds": ["purchase", "view"]}, 14, False),
        ({"feeds": "purchase"}, 14, True),
        ({"cause": "loss"}, 14, True),
    ],
)
def test_a_closure_of_every_feed_is_no_stale_input(declared, days_on, expected):
    closure = {"from": "2024-03-11", "through": "2024-03-24", "cause": "closure"} | declared
    settings = Settings.declared({"known_gaps": [closure, closure]})
    arrivals = Arrivals(list(pd.date_range(end=NOW - HOUR, periods=60)))
    assert is_stale(arrivals, ["purchase", "view", "contact"], settings, NOW + days_on * DAY) == expected


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ({"from": "2024-03-11"}, "needs `cause`"),
        ({"from": "2024-03-11", "cause": "closed"}, "Use one of: closure, loss"),
        ({"from": "2024-03-11", "through": "2024-03-10", "cause": "loss"}, "ends before it begins"),
        ({"from": "2024-03-11 12:00", "cause": "loss"}, "takes whole days"),
    ],
)
def test_a_faulty_declaration_is_refused(written, words):
    with pytest.raises(Refusal, match=f"landmark_known_gaps.*{words}"):
        Settings.declared({"known_gaps": [written]})
