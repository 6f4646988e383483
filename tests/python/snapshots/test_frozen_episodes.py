"""An export of subscriptions that has stopped changing, while events flow and announced ends come due."""

import numpy as np
import pandas as pd
from harness import Warehouse

FROZEN_AT, NOW = pd.Timestamp("2024-04-02"), pd.Timestamp("2024-06-03")


def test_ends_that_come_due_neither_mature_labels_nor_hide_the_gap(tmp_path):
    starts = pd.Series(pd.date_range("2023-06-01", FROZEN_AT, freq="17h"))
    notices = starts + pd.to_timedelta(np.random.default_rng(0).integers(20, 200, len(starts)), unit="D")
    notices = notices.where(notices < FROZEN_AT)
    plans = pd.DataFrame(
        {"customer_id": starts.index + 1, "episode_id": "s", "episode_type": "plan", "started_at": starts}
    )
    churn = {
        "every": "month",
        "population": {"episode": "plan"},
        "label": {"episode_ends": True, "horizon_months": 1},
    }
    warehouse = Warehouse(tmp_path, now=str(NOW), tasks={"churn": churn})
    warehouse.write(
        "episodes", plans.assign(end_available_at=notices, ended_at=notices + pd.Timedelta(days=62))
    )
    warehouse.write(
        "events", {"customer_id": 1, "event_type": "view", "event_time": pd.date_range("2023-06-01", NOW)}
    )
    warehouse.build("landmark__label_windows", "landmark__silences")

    matured = warehouse.query("from landmark__label_windows where matured_at is not null")
    assert matured.label_end.max() <= FROZEN_AT
    (gap,) = warehouse.query("from landmark__silences").itertuples()
    assert (gap.feed, gap.silent_until) == ("plan", NOW)
