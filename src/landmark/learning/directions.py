"""Which way an input moves a model's scores, and for which of its values."""

from typing import Any

import numpy as np
import pandas as pd

from landmark.learning.encoding import Input, category_counts, numbers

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
    parts = parts - parts.mean()

    def band(is_in: np.ndarray, **which: Any) -> Band:
        return which | {
            "share": round(float(is_in.mean()), 4),
            "effect": round(float(parts[is_in].mean()), 6),
        }

    if each.categories is None:
        amounts = numbers(values)
        is_missing = np.isnan(amounts)
        places = np.searchsorted(_edges(amounts[~is_missing]), amounts)
        groups = [(places == place) & ~is_missing for place in np.unique(places[~is_missing])]
        found = [
            band(rows, low=round(float(amounts[rows].min()), 4), high=round(float(amounts[rows].max()), 4))
            for rows in groups
        ]
    else:
        is_missing = values.isna().to_numpy()
        named = {
            value: (values == value).to_numpy(bool, na_value=False)
            for value in category_counts(values).index[:_CATEGORIES]
        }
        found = [
            band(rows, value=value)
            for value, rows in named.items()
            if len(set(customers[rows])) >= _FEWEST_CUSTOMERS
        ]
        found.sort(key=lambda each: -each["effect"])
    return found + ([band(is_missing)] if is_missing.any() else [])


def _edges(values: np.ndarray) -> list[float]:
    """The lowest value, often a zero that most rows share, stands alone if it is common. The rest are cut evenly."""
    if not len(values):
        return []
    is_lowest = values == values.min()
    rest, count = (values[~is_lowest], _BANDS - 1) if is_lowest.mean() > 1 / _BANDS else (values, _BANDS)
    edges = list(np.quantile(rest, np.arange(1, count) / count, method="lower")) if len(rest) else []
    return [values.min()] * (count < _BANDS) + edges


def direction(found: list[Band]) -> str | None:
    """`up` if higher values raise the score, `down` if they lower it, `mixed`, or `by_value` for text. None if it is flat."""
    if len(found) < 2 or not any(band["effect"] for band in found):
        return None
    steps = np.diff([band["effect"] for band in found if "low" in band])
    if not np.abs(steps).sum():
        return "by_value"
    rise = steps.clip(0).sum() / np.abs(steps).sum()
    return "up" if rise >= _MOSTLY else "down" if rise <= 1 - _MOSTLY else "mixed"
