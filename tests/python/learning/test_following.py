from dataclasses import replace

import numpy as np
import pandas as pd
from learning.simulated import NEVER, task, week

from landmark.learning.data import KEY, History


def test_follow_up_stops_at_a_gap_and_a_row_censored_by_its_start_is_left_out():
    data = task(customers=4, weeks=[0], now=week(9), predict=["survival"], label={"follow_up_days": 100})
    outcomes = data.rows[KEY].iloc[[0, 1, 2, 2, 3]]
    outcomes = outcomes.assign(
        outcome_at=week(0) + pd.to_timedelta(np.array([-3, 0, 10, 20, 5]), "D"),
        is_indeterminate=[True, True, True, False, False],
        known_from=week(4),
        known_until=NEVER,
    )
    watermarks = pd.DataFrame({"recorded_at": [week(8)], "complete_through": [week(8)]})
    followed = History(replace(data, outcomes=outcomes, watermarks=watermarks)).followed(week(9))
    assert list(zip(followed["label"], followed["is_observed"], strict=True)) == [(10, False), (5, True)]
