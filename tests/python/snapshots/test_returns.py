"""Cancellations are matched among a few lines each. That must equal a search of all their customer's lines."""

import numpy as np
import pandas as pd
import pytest

TASKS = {
    "back": {
        "every": "event",
        "population": {"event": "purchase"},
        "label": {"event": "return", "horizon_days": 9},
    }
}
ALL_LINES = """
    select return_no, lines.customer_id, lines.episode_id, lines.as_of, lines.event_time, lines.order_id
    from landmark__cancellations as cancellations
    join landmark__lines as lines
        on cancellations.customer_id = lines.customer_id and cancellations.event_time >= lines.event_time
    where cancellations.item_id is null or lines.item_id is null or cancellations.item_id = lines.item_id
    group by all
"""


def random_lines(count):
    random = np.random.default_rng(0)
    times = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(1, 300, count) * 5, unit="h")
    return pd.DataFrame(
        {
            "customer_id": random.choice(["a", "b", "c"], count),
            "event_type": random.choice(["purchase", "return"], count, p=[0.8, 0.2]),
            "event_time": times,
            "available_at": times + pd.to_timedelta(random.choice([0, 0, 7, 90], count), unit="h"),
            "order_id": np.where(random.random(count) < 0.4, None, times.strftime("%j")),
            "item_id": random.choice(["pen", "ink", "all", None], count),
        }
    )


def test_the_few_lines_hold_every_match(warehouse):
    warehouse.write("events", random_lines(1500))
    settings = {"tasks": TASKS, "now": "2024-04-01", "default_features": False}
    warehouse.build("landmark__returns", **settings)
    found = warehouse.query("from landmark__returns order by all")
    near_count = len(warehouse.query("from landmark__near_lines"))

    warehouse.query(f"create or replace table main_landmark_work.landmark__near_lines as {ALL_LINES}")
    assert warehouse.dbt("run", "--select", "landmark__returns", **settings).success
    pd.testing.assert_frame_equal(found, warehouse.query("from landmark__returns order by all"))
    assert (found.known_until.dt.year < 9000).sum() > 10
    assert near_count < len(warehouse.query("from landmark__near_lines")) / 10


@pytest.mark.parametrize(("limit", "is_built"), [(100, False), (200, True)])
def test_the_limit_on_the_spine_counts_lines(warehouse, limit, is_built):
    warehouse.write("events", random_lines(200))
    outcome = warehouse.dbt(
        "run", "--select", "+landmark__spine_size", tasks=TASKS, now="2024-04-01", max_spine_rows=limit
    )
    assert outcome.success == is_built == ("the limit is" not in outcome.log)
