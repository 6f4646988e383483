import numpy as np
import pandas as pd
import pytest

from landmark.learning.censoring import censor

NONE = np.nan


@pytest.mark.parametrize(
    ("outcome", "unclear", "days", "is_observed"),
    [
        (0, NONE, 0, True),
        (26, NONE, 26, False),
        (NONE, NONE, 26, False),
        (10, 5, 5, False),
        (10, 10, 10, True),
        (10, 12, 10, True),
        (NONE, 30, 26, False),
    ],
)
def test_a_row_watched_for_26_days_ends_at_whatever_comes_first(outcome, unclear, days, is_observed):
    found = censor(*(pd.Series([each], dtype=float) for each in (outcome, unclear, 26)))
    assert [each.item() for each in found] == [days, is_observed]
