"""The sign of a value that was computed from later events: it knows their luck, and not only their rate."""

from collections.abc import Iterator

import numpy as np

from landmark.learning.hindsight.columns import MIN_ROWS, Column, correlation, ranks
from landmark.learning.hindsight.table import Aftermath, Table

_MIN_AGREEMENT, _MIN_OFFSET, _STANDARD_ERRORS = 0.1, 0.15, 5.5
# In a group whose members have one event at most, the halves offset each other with no hindsight.
_MIN_DAYS = 1.5


def knows_the_luck(table: Table, column: Column) -> str | None:
    """Among rows with the same value, two random halves of the later events offset each other.

    A customer who has many orders in one half has many in the other. An honest field can explain that
    agreement, down to none at the very best. Only a value that was computed from both can reverse it: among
    customers with 6 orders in all, 5 in one half means 1 in the other.
    """
    for events in table.aftermaths:
        for words, has_halves, halves, earlier in _measures(events):
            for rows, order in _lineups(column, events, has_halves):
                offset = -_agreement(halves, earlier, order)
                if offset < max(_MIN_OFFSET, _STANDARD_ERRORS / np.sqrt(len(order))):
                    continue
                first, second = (
                    table.within_cohort(ranks(half[has_halves]), has_halves) for half in halves.T
                )
                if (usual := correlation(first, second)) >= _MIN_AGREEMENT:
                    return (
                        f"fixes the {words} of later {events.event_type} events more closely than chance allows: "
                        f"two random halves of them correlate at {usual:+.2f}, but at {-offset:+.2f} among rows "
                        f"in which it is {rows}"
                    )
    return None


def _measures(events: Aftermath) -> Iterator[tuple[str, np.ndarray, np.ndarray, np.ndarray]]:
    """Words, the rows that have the measure, its two halves, and the same measure of the earlier events."""
    # A schedule leaves no luck in the number of events: an honest term fixes it too.
    if not events.is_regular:
        everyone = np.ones(len(events.days), bool)
        yield "number", everyone, events.days, events.earlier_days
        yield "value", everyone, events.value, events.earlier_value
    means, earlier_mean = (
        events.value / events.days.clip(1),
        events.earlier_value / events.earlier_days.clip(1),
    )
    yield "average value", events.days.min(axis=1) > 0, means, earlier_mean


def _lineups(column: Column, events: Aftermath, is_usable: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    """Rows in an order in which neighbours have about the same value."""
    numbered = np.flatnonzero(is_usable & np.isfinite(column.amounts))
    if len(numbered) >= MIN_ROWS:
        yield "alike", numbered[np.argsort(column.amounts[numbered], kind="stable")]
    for words, is_member in column.groups.items():
        members = np.flatnonzero(is_usable & is_member)
        if len(members) >= MIN_ROWS and 2 * events.days[members].mean() >= _MIN_DAYS:
            yield words, members


def _agreement(halves: np.ndarray, earlier: np.ndarray, order: np.ndarray) -> float:
    """How the halves' differences between neighbours correlate, apart from what came before the row."""
    first, second, before = (np.diff(ranks(each[order])) for each in (*halves.T, earlier))
    size = max(before @ before, 1e-9)
    return correlation(*(each - before * (each @ before) / size for each in (first, second)))
