"""A supplied column, read as whatever it holds: dates, numbers or categories."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from landmark.learning.encoding import category_counts, numbers

MIN_ROWS = 20
_MAX_GROUPS = 12
# Text is a date or a number if this share of it reads as one.
_READABLE = 0.9
_ISO_DAY = r"\d{4}-\d\d-\d\d"


@dataclass(frozen=True)
class Column:
    """`amounts` are its numbers, or the days from each row's date to its own; all NaN for categories.

    `groups` are the sets of rows worth a look of their own, under words that follow "is", such as `filled`.
    """

    name: str
    amounts: np.ndarray
    is_date: bool
    groups: dict[str, np.ndarray]

    @classmethod
    def read(cls, name: str, values: pd.Series, known_days: np.ndarray) -> "Column":
        is_filled = values.notna().to_numpy()
        needed = max(_READABLE * is_filled.sum(), 1)
        amounts = _dates(values) - known_days
        is_date = bool(np.isfinite(amounts).sum() >= needed)
        if not is_date:
            amounts = numbers(values).astype(float)
        if np.isfinite(amounts).sum() < needed:
            amounts = np.full(len(values), np.nan)

        groups = {"filled": is_filled, "empty": ~is_filled}
        text = values.astype(str).to_numpy()
        counts = category_counts(values).head(_MAX_GROUPS)
        # Of dates, only a stand-in such as 9999-12-31 is a group.
        for value in counts.index[counts >= is_date * len(values) / 10]:
            groups[f"'{value.removesuffix('.0')}'"] = is_filled & (text == value)
        sizable = {words: rows for words, rows in groups.items() if MIN_ROWS <= rows.sum() < len(rows)}
        return cls(name, amounts, is_date, sizable)


def epoch_days(times: pd.Series) -> np.ndarray:
    """Days since 1970, with NaN for no time."""
    micros = times.to_numpy("datetime64[us]")
    return (micros - np.datetime64(0, "us")) / np.timedelta64(1, "D")


def ranks(values: np.ndarray) -> np.ndarray:
    """From 0 to 1, with ties alike."""
    return pd.Series(values).rank(pct=True).to_numpy()


def correlation(first: np.ndarray, second: np.ndarray) -> float:
    """Of two arrays that are centred already. It is 0 if either is constant."""
    size = np.sqrt((first @ first) * (second @ second))
    return float(first @ second / size) if size > 1e-9 else 0.0


def _dates(values: pd.Series) -> np.ndarray:
    """The start of each value's day, since a zone that nobody stated can move a time by less than one."""
    if pd.api.types.is_numeric_dtype(values):
        return np.full(len(values), np.nan)
    days = values.astype(str).str.extract(f"^({_ISO_DAY})", expand=False)
    return epoch_days(pd.to_datetime(days, format="%Y-%m-%d", errors="coerce"))
