"""Which way an input moves a model's scores, and for which of its values."""

from typing import Any

import numpy as np
import pandas as pd

from landmark.learning.encoding import Input, numbers

_BANDS, _CATEGORIES = 5, 6
# A category is named only if it is this many customers', so that no report can name a person by it.
_FEWEST_CUSTOMERS = 10
# The part of an input's movement that has to go one way.
_MOSTLY = 0.8

Band = dict[str, Any]


def bands(each: Input, values: pd.Series, parts: np.ndarray, customers: np.ndarray) -> list[Band]:
    """Its values in groups, each with its share of the rows and its mean `effect`, from the model's contributions.

    A group of numbers has a `low` and a `high`, one of text has a `value`, and that of the missing values has neither.
    """
    is_text = each.categories is not None
    rows = pd.DataFrame(
        {
            "value": values.to_numpy(object) if is_text else numbers(values),
            "part": parts - parts.mean(),
            "customer": customers,
        }
    )
    known, missing = rows[rows["value"].notna()], rows[rows["value"].isna()]

    def band(group: pd.DataFrame, **which: Any) -> Band:
        return which | {
            "share": round(len(group) / len(rows), 4),
            "effect": round(float(group["part"].mean()), 6),
        }

    if is_text:
        groups = [
            (str(value), group)
            for value, group in known.groupby("value")
            if group["customer"].nunique() >= _FEWEST_CUSTOMERS
        ]
        commonest = sorted(groups, key=lambda pair: -len(pair[1]))[:_CATEGORIES]
        found = sorted(
            (band(group, value=value) for value, group in commonest), key=lambda each: -each["effect"]
        )
    else:
        found = [
            band(group, low=round(float(group["value"].min()), 4), high=round(float(group["value"].max()), 4))
            for _, group in known.groupby(_band_numbers(known["value"].to_numpy()))
        ]
    return found + ([band(missing)] if len(missing) else [])


def _band_numbers(values: np.ndarray) -> np.ndarray:
    """The lowest value, often a zero that most rows share, stands alone if it is common. The rest are cut evenly."""
    if not len(values):
        return values
    is_lowest = values == values.min()
    rest, count = (values[~is_lowest], _BANDS - 1) if is_lowest.mean() > 1 / _BANDS else (values, _BANDS)
    edges = list(np.quantile(rest, np.arange(1, count) / count, method="lower")) if len(rest) else []
    return np.searchsorted([values.min()] * (count < _BANDS) + edges, values)


def direction(found: list[Band]) -> str | None:
    """`up` if higher values raise the score, `down` if they lower it, `mixed`, or `by_value` for text. None if it is flat."""
    if len(found) < 2 or not any(band["effect"] for band in found):
        return None
    steps = np.diff([band["effect"] for band in found if "low" in band])
    if not np.abs(steps).sum():
        return "by_value"
    rise = steps.clip(0).sum() / np.abs(steps).sum()
    return "up" if rise >= _MOSTLY else "down" if rise <= 1 - _MOSTLY else "mixed"
