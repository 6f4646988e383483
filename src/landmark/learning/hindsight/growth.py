"""The sign of a value that goes on changing after its row's date, such as a total or a current tier."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from landmark.learning.hindsight.columns import MIN_ROWS, Column, correlation, ranks
from landmark.learning.hindsight.durations import surviving
from landmark.learning.hindsight.table import Table

_KNOTS = np.linspace(0, 1, 13)
# Cohorts differ if they account for this share of the variance, and for this many rows' worth of it.
_MIN_DRIFT, _MIN_DRIFT_ROWS = 0.01, 40
# A column that follows a sequel only loosely must lead that sequel's rivals by more.
_LOOSE, _LEAD_IF_LOOSE = 0.6, 0.1
_CLOSE, _LEAD_IF_CLOSE = 0.72, 0.02
# There are many ways to sum up events, and so more chances that one mimics an honest drift.
_MAX_LEFT_BY_ENDS, _MAX_LEFT_BY_EVENTS = 0.5, 0.35
_CLOSEST = 3


@dataclass(frozen=True)
class _Sequel:
    """Something that happened after each row's date, in words and as a number.

    `rivals` are what an honest column would follow more closely: the pace of the same thing, which does not
    grow with a row's age, and what had happened before the row.
    """

    words: str
    amounts: np.ndarray
    rivals: list[np.ndarray]
    max_drift_left: float = _MAX_LEFT_BY_ENDS


def grows_afterwards(table: Table, column: Column) -> str | None:
    """Newer rows differ from older ones, but only in that less has happened to them yet.

    An honest field may drift, and may foretell. But then its drift is still there among rows to which the
    same happened: of two subscriptions that each lasted a month, the older has the older price.
    """
    for rows, values in _views(table, column):
        spread = values - table.within_cohort(values, rows) - values.mean()
        if spread @ spread <= max(_MIN_DRIFT * len(values), _MIN_DRIFT_ROWS) * values.var():
            continue
        for closeness, sequel in _closest(table, rows, values):
            left = _drift_left(values, table.cohort[rows], _curves(sequel.amounts[rows]))
            needed = _LEAD_IF_CLOSE if closeness >= _CLOSE else _LEAD_IF_LOOSE
            if left <= sequel.max_drift_left and _lead(rows, values, sequel) >= needed:
                return (
                    f"follows {sequel.words} (rank correlation {closeness:.2f} among rows of one age), and the "
                    "newest rows differ from older ones only in that less has happened to them yet"
                )
    return None


def _views(table: Table, column: Column) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The column as numbers in several ways, each with the rows that it is of."""
    is_watched = table.lived > 0
    has_amount = is_watched & np.isfinite(column.amounts)
    if has_amount.sum() >= MIN_ROWS:
        yield has_amount, ranks(column.amounts[has_amount])
    for is_member in column.groups.values():
        if is_member[is_watched].sum() >= MIN_ROWS:
            yield is_watched, is_member[is_watched].astype(float)


def _sequels(table: Table) -> Iterator[_Sequel]:
    if table.is_ended.sum() >= MIN_ROWS:
        # The share of episodes that outlast this one. For an open one it is half of those that got as far.
        outlasted = surviving(table.lived, table.is_ended, table.lived) / np.where(table.is_ended, 1, 2)
        yield _Sequel("how long the episode went on to last", table.lived, [outlasted])
        yield _Sequel("whether the episode has ended", table.is_ended.astype(float), [outlasted])
    for events in table.aftermaths:
        name, count, value = events.event_type, events.days.sum(axis=1), events.value.sum(axis=1)
        last_day, span = np.maximum(events.last_day, table.known), table.exposure.clip(1)
        rivals = [count / span, value / span, events.earlier_days, events.earlier_value]
        for words, amounts in [
            (f"the number of later {name} events", count),
            (f"the value of all {name} events, later ones included", events.earlier_value + value),
            (f"the time until the last {name} event", last_day - table.known),
            (f"the time from the last {name} event to the end of the data", table.extracted - last_day),
        ]:
            yield _Sequel(words, amounts, rivals, _MAX_LEFT_BY_EVENTS)


def _closest(table: Table, rows: np.ndarray, values: np.ndarray) -> list[tuple[float, _Sequel]]:
    """The few sequels that the values follow best among rows of one age, with how well."""
    own = table.within_cohort(values, rows)
    found = [
        (abs(correlation(own, table.within_cohort(ranks(sequel.amounts[rows]), rows))), sequel)
        for sequel in _sequels(table)
    ]
    found.sort(key=lambda each: -each[0])
    return [each for each in found[:_CLOSEST] if each[0] >= _LOOSE]


def _lead(rows: np.ndarray, values: np.ndarray, sequel: _Sequel) -> float:
    """How much better the values correlate with the sequel than with its best rival, over all ages."""
    own, *others = (
        abs(correlation(values - values.mean(), ranked - ranked.mean()))
        for ranked in (ranks(each[rows]) for each in [sequel.amounts, *sequel.rivals])
    )
    return own - max(others)


def _curves(amounts: np.ndarray) -> np.ndarray:
    """Columns whose weighted sums are the broken lines over the ranks of `amounts`."""
    return np.maximum(0, 1 - np.abs(ranks(amounts)[:, None] - _KNOTS) / _KNOTS[1])


def _drift_left(values: np.ndarray, cohort: np.ndarray, curves: np.ndarray) -> float:
    """The most that the cohorts may still differ by, given the curves, as a share of what they did without."""
    cohorts = np.eye(cohort.max() + 1)[cohort]
    means = cohorts.T @ values / cohorts.sum(axis=0).clip(1)
    both = np.column_stack([values, cohorts])
    both -= curves @ (np.linalg.pinv(curves.T @ curves, 1e-10) @ (curves.T @ both))
    rest, cohorts = both[:, 0], both[:, 1:]
    gram = cohorts.T @ cohorts
    effects = np.linalg.pinv(gram, 1e-10) @ (cohorts.T @ rest)
    noise = np.var(rest - cohorts @ effects)
    left = max(effects @ gram @ effects - (len(means) - 1) * noise, 0)
    return float((np.sqrt(left) + 2 * np.sqrt(noise)) / np.sqrt(max(means @ gram @ means, 1e-12)))
