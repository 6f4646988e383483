"""The rows under examination, and what happened to each after its date."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

import numpy as np
import pandas as pd

from landmark.learning.hindsight.columns import MIN_ROWS, Column, epoch_days

# The newest rows are cut finest, because a value that accumulates changes fastest there.
_COHORT_EDGES = [0.02, 0.05, 0.1, 0.2, 0.3, 0.45, 0.6, 0.8]
_MAX_EVENT_TYPES = 12


@dataclass(frozen=True)
class Aftermath:
    """One type of event, with an entry for each row of the table. Only days after the row's own count as later.

    A coin puts each later day in one of two halves, which are the columns of `days` and of `value`.
    `next_day` is that of the first later event and `last_day` of the last of all; without one they are
    infinite. `first_day` is the first on which any row had such an event.
    """

    event_type: str
    days: np.ndarray
    value: np.ndarray
    earlier_days: np.ndarray
    earlier_value: np.ndarray
    next_day: np.ndarray
    last_day: np.ndarray
    first_day: float
    is_regular: bool


class Table:
    """The first row of each episode of one type, or of each customer for some attributes.

    `rows` has `customer_id` and `known_at`, and for episodes `episode_id` and `ended_at`. `values` has the
    supplied columns. `events` has a row for each `customer_id`, `episode_id`, `event_type` and `day`, with
    its `value`. `extracted_at` is the newest moment that the data tells of. `coverage` is the share of
    customers with events who have a row.
    """

    def __init__(
        self,
        rows: pd.DataFrame,
        values: pd.DataFrame,
        events: pd.DataFrame,
        extracted_at: datetime,
        coverage: float = 0.0,
    ) -> None:
        self.known = epoch_days(rows["known_at"])
        self.extracted = float(epoch_days(pd.Series([extracted_at]))[0])
        self.coverage = coverage
        self.columns = [Column.read(name, values[name], self.known) for name in values]
        self._rows, self._events = rows, events

        ended = epoch_days(rows["ended_at"]) if "ended_at" in rows else np.full(len(rows), np.nan)
        # An end that is still to come is only a plan.
        self.is_ended = ended <= self.extracted
        self.exposure = self.extracted - self.known
        self.lived = np.where(self.is_ended, ended - self.known, self.exposure)

    @cached_property
    def cohort(self) -> np.ndarray:
        """Each row's group among rows of about the same date, numbered from the newest."""
        edges = np.quantile(self.exposure, _COHORT_EDGES)
        return np.unique(np.searchsorted(edges, self.exposure), return_inverse=True)[1]

    def within_cohort(self, values: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """`values` are those of `rows`, a mask or positions. What is left of them once their cohort's mean is taken away."""
        cohort = self.cohort[rows]
        return values - (np.bincount(cohort, values) / np.bincount(cohort).clip(1))[cohort]

    @cached_property
    def aftermaths(self) -> list[Aftermath]:
        """For the event types that most rows have."""
        keys = self._rows.filter(["customer_id", "episode_id"]).assign(row=np.arange(len(self.known)))
        events = self._events.merge(keys, on="customer_id", suffixes=("", "_of_row"))
        if "episode_id" in keys:
            events = events[
                events["episode_id"].isna() | (events["episode_id"] == events["episode_id_of_row"])
            ]
        events = events.assign(day=epoch_days(events["day"]))
        days = events.groupby(["event_type", "row", "day"])["value"].sum().reset_index()
        reach = days.groupby("event_type")["row"].nunique().nlargest(_MAX_EVENT_TYPES)
        return [
            self._aftermath(str(event_type), days[days["event_type"] == event_type])
            for event_type in reach[reach >= MIN_ROWS].index
        ]

    def _aftermath(self, event_type: str, events: pd.DataFrame) -> Aftermath:
        size = len(self.known)
        row, day, value = events["row"].to_numpy(), events["day"].to_numpy(), events["value"].to_numpy(float)
        is_later = day > self.known[row]
        half = np.random.default_rng(0).integers(2, size=len(row))

        def halves(amounts: np.ndarray) -> np.ndarray:
            return np.bincount(2 * row + half, amounts * is_later, 2 * size).reshape(size, 2)

        next_day, last_day = np.full(size, np.inf), np.full(size, -np.inf)
        np.minimum.at(next_day, row[is_later], day[is_later])
        np.maximum.at(last_day, row, day)
        return Aftermath(
            event_type,
            days=halves(np.ones(len(row))),
            value=halves(value),
            earlier_days=np.bincount(row, ~is_later, size),
            earlier_value=np.bincount(row, value * ~is_later, size),
            next_day=next_day,
            last_day=last_day,
            first_day=float(day.min()),
            is_regular=_is_regular(row, day),
        )


def _is_regular(row: np.ndarray, day: np.ndarray) -> bool:
    """Whether the events keep a schedule, as instalments do: most gaps are within a fifth of the one before."""
    gaps = np.where(np.diff(row) == 0, np.diff(day), np.nan)
    change = np.abs(np.diff(gaps)) / gaps[1:]
    change = change[np.isfinite(change)]
    return bool(len(change) and np.mean(change <= 0.2) > 0.5)
