"""Which of the catalog's inputs a task may use."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from landmark.learning.data import History

# Inputs of these families that have no window describe a state or a total to date, which any look-back keeps.
_TIMELESS_FAMILIES = ["purchases", "relationship", "decision", "product", "custom"]
_MIN_ALIKE = 10
_GLANCE_ROWS = 500


def select_inputs(
    catalog: pd.DataFrame, families: Sequence[str], lookback_days: float | None
) -> pd.DataFrame:
    """The catalog's rows within the families and the look-back, which is rounded up to whole weeks.

    No families means all of them. The added column `ceiling` is the age past which a recency must count as "never".
    """
    chosen = catalog[catalog["family"].isin(families)] if families else catalog
    if lookback_days is None:
        return chosen.assign(ceiling=math.inf)
    limit = 7 * math.ceil(lookback_days / 7)
    window = chosen["window_days"].astype(float)
    is_timeless = window.isna() & (
        chosen["family"].isin(_TIMELESS_FAMILIES) | (chosen["data_type"] == "text")
    )
    is_recency = window.isna() & ~is_timeless & (chosen["aggregate"] == "recency")
    chosen = chosen.assign(ceiling=is_recency.map({True: limit, False: math.inf}))
    return chosen[(window <= limit) | is_timeless | is_recency]


def without_date_markers(history: History, catalog: pd.DataFrame, sample: pd.DataFrame) -> pd.DataFrame:
    """Less the inputs that are the same for everybody on each day, such as the value of events that have none.

    All that a model could learn from one is which dates it was trained on.
    """
    day = sample["as_of"].dt.floor("D")
    sample = sample[sample["customer"].groupby(day).transform("nunique") >= _MIN_ALIKE]
    if len(sample) < len(day) / 2:
        return catalog
    is_same_day = np.diff(day[sample.index].to_numpy()) == np.timedelta64(0)

    def differing(rows: pd.DataFrame, is_pair: np.ndarray, names: list[str]) -> list[str]:
        columns = history.inputs(rows, names).items()
        return [
            str(name)
            for name, values in columns
            if (np.diff(pd.factorize(values.array)[0])[is_pair] != 0).any()
        ]

    # Most inputs show that they differ within the last few rows.
    names = list(catalog["feature"])
    kept = set(differing(sample.tail(_GLANCE_ROWS), is_same_day[-(_GLANCE_ROWS - 1) :], names))
    for name in set(names) - kept:
        kept.update(differing(sample, is_same_day, [name]))
    return catalog[catalog["feature"].isin(kept)]
