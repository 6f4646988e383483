"""Which of the catalog's inputs a task may use."""

import math
from collections.abc import Sequence

import pandas as pd

# Inputs of these families that have no window describe a state or a total to date, which any look-back keeps.
_TIMELESS_FAMILIES = ["purchases", "relationship", "decision", "product", "custom"]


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
