"""Feeds with odd but healthy habits beside one that stalled, and what happens when everything stops."""

import numpy as np
import pandas as pd
import pytest
from harness import Warehouse

START, NOW = pd.Timestamp("2023-09-04"), pd.Timestamp("2024-03-11")
DAY = pd.Timedelta(days=1)
ALERTS = "select kind, subject, message from landmark__input_alerts"


def feed(event_type, per_day, lines=1):
    random = np.random.default_rng(list(event_type.encode()))
    moments = START + (NOW - START) * pd.Series(random.random(round(per_day * (NOW - START).days)))
    times = moments.dt.floor("s").repeat(lines)
    return pd.DataFrame(
        {"customer_id": "c1", "event_type": event_type, "event_time": times, "available_at": times}
    )


def events():
    purchases, weekly, mailed, weekdays = (
        feed(name, 20) for name in ("purchase", "weekly", "mailed", "weekdays")
    )
    weekly["available_at"] = weekly["event_time"].dt.to_period("W-WED").dt.end_time.dt.ceil("D")
    rows = pd.concat(
        [
            feed("view", 60),
            purchases[~purchases["event_time"].between("2024-02-05", "2024-02-19")],
            weekly,
            mailed[(mailed["event_time"] - START).dt.days % 49 < 14],
            weekdays[weekdays["event_time"].dt.day_of_week < 5],
            *(feed(f"rare_{number}", 0.05 * number) for number in range(1, 15)),
            *(feed(f"lumpy_{number}", 0.5 * number, lines=12) for number in range(1, 6)),
        ]
    )
    return rows[~rows["event_time"].between("2023-12-22", "2024-01-03")]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    shop = Warehouse(tmp_path_factory.mktemp("feeds"), now=str(NOW)).write("events", events())
    return shop.build("landmark__input_alerts", "landmark__input_counts")


def test_a_stall_is_named_after_it_has_ended_and_habits_are_not(shop):
    ((kind, subject, message),) = shop.query(ALERTS).to_numpy()
    assert (kind, subject) == ("stalled_feed", "purchase, from 2024-02-05")
    assert "no rows from 2024-02-05 through 2024-02-18" in message


def test_when_everything_stops_the_input_is_stale_and_no_feed_is_blamed(shop):
    shop.query(f"update landmark__clock set now_at = '{NOW + 4 * DAY}'")
    outcome = shop.dbt(
        "run",
        "--select",
        "landmark__due_days",
        "landmark__missing_days",
        "landmark__open_gaps",
        "landmark__input_changes",
        "landmark__input_alerts",
    )
    assert outcome.success, outcome.log
    assert list(shop.query(ALERTS)["subject"]) == ["purchase, from 2024-02-05"]
    assert shop.query("select kind, severity from landmark__input_changes").to_numpy().tolist() == [
        ["stale_input", "warning"]
    ]
