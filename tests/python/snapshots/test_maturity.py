"""When labels and usage are known: stated watermarks, inferred ones, and feeds that fall silent."""

import pandas as pd
import pytest
from harness import Warehouse

from landmark.engines.duckdb.warehouse import DuckDBWarehouse
from landmark.loading.inputs import Inputs

DAY_0 = pd.Timestamp("2024-01-01")


def day(number):
    return DAY_0 + pd.Timedelta(days=number)


def event(customer, kind, happens, arrives=None):
    return {
        "customer_id": customer,
        "event_type": kind,
        "event_time": day(happens),
        "available_at": day(arrives or happens),
    }


def flow(kind, first, last, arrives=None):
    """Twelve events a day."""
    return [event(f"busy{n % 12}", kind, (n + 0.5) / 12, arrives) for n in range(first * 12, last * 12)]


def task(feed, horizon, every="week"):
    return {
        "every": every,
        "population": {"has": "signup"},
        "label": {"event": feed, "horizon_days": horizon},
    }


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    closed = range(112, 124)
    events = [
        *[event(name, "signup", -1) for name in ("early", "quiet", "late")],
        event("early", "cancel", 90),
        event("early", "stalled", 5),
        event("late", "cancel", 99, 103),
        *flow("view", 0, 154),
        *flow("purchase", 0, 154),
        event("late", "purchase", 71, 89),
        *flow("stalled", 0, 70),
        *flow("stalled", 84, 154),
        *flow("refilled", 0, 70),
        *flow("refilled", 70, 84, arrives=100),
        *flow("refilled", 84, 154),
        *flow("vouched", 0, 70),
        *flow("vouched", 84, 154),
        *[row for row in flow("weekdays", 0, 154) if row["event_time"].weekday() < 5],
        *flow("shut", 0, 70),
        *flow("shut", 84, 154),
        *flow("lost", 0, 154),
        *flow("partly", 0, 70),
        *flow("partly", 70, 77, arrives=100),
        *flow("partly", 84, 154),
        *flow("blip", 0, 40),
        *flow("blip", 42, 154),
        *[event("slow", "delayed", n, n + 2) for n in range(150)],
    ]
    survival = task("stalled", 7) | {"predict": ["survival"]}
    absent = task("stalled", 7) | {"label": {"absent": "stalled", "horizon_days": 7}}
    lapsed = task("purchase", 7) | {
        "population": {"has": "signup", "lacks": "stalled", "lacks_within_days": 14}
    }
    feeds = [
        "purchase",
        "stalled",
        "refilled",
        "vouched",
        "weekdays",
        "delayed",
        "shut",
        "lost",
        "partly",
        "blip",
    ]
    warehouse = Warehouse(
        tmp_path_factory.mktemp("maturity"),
        tasks={feed: task(feed, 7) for feed in feeds}
        | {"cancel": task("cancel", 30, "day"), "survival": survival}
        | {"long": task("blip", 63) | {"predict": ["survival"]}, "absent": absent, "lapsed": lapsed},
        known_gaps=[
            {"from": f"{day(112):%F}", "through": f"{day(123):%F}", "cause": "closure"},
            {"from": f"{day(70):%F}", "through": f"{day(83):%F}", "cause": "closure", "feeds": "shut"},
            {"from": f"{day(30):%F}", "cause": "loss", "feeds": "lost"},
        ],
        features={"orders": {"event": "purchase", "agg": "count"}}
        | {"spend": {"event": "stalled", "agg": "sum", "days": [7], "family": "purchases"}}
        | {"both": {"event": ["stalled", "view", "purchase"], "agg": "count", "days": [28]}}
        | {
            feed: {"event": feed, "agg": "count", "days": [1, 7, 90], "family": "usage"}
            for feed in ("stalled", "refilled", "weekdays", "cancel", "shut")
        }
        | {"trend": {"event": "stalled", "agg": "count", "days": [7], "family": "trajectory"}},
        default_features=False,
        now=str(day(154)),
    )
    warehouse.write("events", [row for row in events if (row["event_time"] - DAY_0).days not in closed])
    marks = [("cancel", 100, 100), ("cancel", 90, 101), ("vouched", 140, 140)]
    warehouse.write(
        "watermarks",
        [{"event_type": f, "complete_through": day(c), "recorded_at": day(r)} for f, c, r in marks],
    )
    return warehouse.build("landmark__snapshots")


def labels(shop, task, customer="quiet"):
    found = shop.query("select * from landmark__snapshots where task = ? and customer_id = ?", task, customer)
    return found.set_index((found.as_of - DAY_0).dt.days).sort_index()


def versions(shop, task, customer, as_of):
    found = shop.query(
        "from landmark__label_versions where task = ? and customer_id = ? and as_of = ? order by label_version",
        task,
        customer,
        day(as_of),
    )
    return list(zip(found.label_version, found.label, found.label_available_at, strict=True))


def test_a_label_is_null_until_the_watermark_reaches_its_end(shop):
    assert labels(shop, "cancel").label.last_valid_index() == 70
    assert labels(shop, "cancel", "early").label[70] == 1
    assert pd.isna(labels(shop, "cancel", "early").label[85])


def test_a_watermark_never_moves_back(shop):
    assert set(labels(shop, "cancel").label_observed_through) == {day(100)}


def test_a_late_outcome_makes_a_new_version(shop):
    assert versions(shop, "cancel", "late", 70) == [(1, 0, day(100)), (2, 1, day(103))]


def test_a_very_late_event_revises_the_label_and_leaves_features_alone(shop):
    assert [(label, known) for _, label, known in versions(shop, "purchase", "late", 70)] == [
        (0, day(77) + pd.Timedelta(hours=1)),
        (1, day(89)),
    ]
    assert list(labels(shop, "purchase", "late").orders_all[[70, 77, 84, 91]]) == [0, 0, 0, 1]


def test_a_feeds_usual_delay_holds_its_labels_back(shop):
    assert versions(shop, "delayed", "quiet", 7) == [(1, 0, day(14 + 2 + 2))]


def unknown_weeks(shop, task):
    weeks = labels(shop, task).label.loc[: 77 if task == "long" else 140]
    return list(weeks.index[weeks.isna()])


def test_labels_across_a_gap_stay_null_after_the_feed_resumes(shop):
    assert unknown_weeks(shop, "stalled") == unknown_weeks(shop, "absent") == [70, 77]


def test_two_days_void_a_week_and_not_nine(shop):
    assert (unknown_weeks(shop, "blip"), unknown_weeks(shop, "long")) == ([35], [])


def test_a_declared_closure_has_true_zeros_and_a_declared_loss_has_none(shop):
    assert (unknown_weeks(shop, "shut"), unknown_weeks(shop, "lost")) == ([], [28])
    assert set(labels(shop, "cancel").shut_7d.loc[8:]) == {0}


def test_a_population_that_a_gap_let_customers_into_has_no_labels(shop):
    assert unknown_weeks(shop, "lapsed") == [77, 84, 91]


def test_survival_is_censored_where_a_gap_begins(shop):
    assert list(labels(shop, "survival").duration[[0, 56]]) == [28, 14]


def test_a_gap_ends_when_its_rows_arrive_or_a_watermark_vouches_for_it(shop):
    assert versions(shop, "refilled", "quiet", 77) == [(1, 0, day(100))]
    assert versions(shop, "vouched", "quiet", 77) == [(1, 0, day(140))]
    assert [versions(shop, "partly", "quiet", week) for week in (70, 77)] == [[(1, 0, day(100))], []]


def test_a_zero_is_unknown_once_a_quarter_of_its_window_is_missing(shop):
    quiet = labels(shop, "cancel").loc[7:111]
    assert list(quiet.index[quiet.stalled_7d.isna()]) == list(range(72, 90))
    assert quiet.spend_7d.isna().equals(quiet.stalled_7d.isna())
    assert set(quiet.both_28d) == {0}
    assert set(quiet.stalled_90d.loc[91:]) == {0}
    assert quiet.trend_7d.isna().equals(quiet.stalled_7d.isna())
    # Rows that fill the gap later do not change what was known, and count from when they arrive.
    assert quiet.refilled_7d.isna().equals(quiet.stalled_7d.isna())


def test_a_model_gets_an_estimate_from_the_next_longer_window_in_place_of_an_unknown_zero(shop):
    with shop.connect() as database:
        relations = {
            "catalog": "from landmark__feature_catalog",
            "features": "from landmark__features",
            "episode_features": "from landmark__episode_features",
        }
        warehouse = DuckDBWarehouse(database, relations)
        rows = "select 'none' as task, customer_id, 'none' as episode_id, as_of from {features} where as_of = $as_of"
        served = warehouse.frame(Inputs(warehouse).select(rows, ["stalled_7d"]), as_of=day(77))
    assert served.set_index("customer_id").stalled_7d["early"] == pytest.approx(7 / 90)


def test_weekends_and_rare_events_leave_usage_at_zero(shop):
    assert (labels(shop, "cancel").loc[7:111, ["weekdays_1d", "weekdays_7d"]] == 0).all(axis=None)
    assert set(labels(shop, "cancel").cancel_7d.loc[97:]) == {0}


def test_a_declared_closure_of_all_feeds_and_weekends_are_no_gap(shop):
    assert labels(shop, "purchase").label.loc[:140].notna().all()
    assert labels(shop, "weekdays").label.loc[:140].notna().all()


def test_open_gaps_and_a_watermark_that_is_no_longer_stated_raise_alerts(shop):
    models = ["open_gaps", "feed_delays", "feed_volumes", "input_counts", "input_changes", "input_alerts"]
    assert shop.dbt("run", "--select", *(f"landmark__{name}" for name in models)).success
    assert sorted(shop.query("select kind || ' ' || subject as alert from landmark__input_alerts").alert) == [
        "stale_watermark vouched",
        "stalled_feed blip, from 2024-02-10",
        "stalled_feed partly, from 2024-03-18",
        "stalled_feed stalled, from 2024-03-11",
    ]
