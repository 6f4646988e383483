"""Signs in the dates: a column's own, and those that the rows bear."""

import numpy as np

from landmark.learning.hindsight.columns import MIN_ROWS, Column
from landmark.learning.hindsight.durations import is_far_fewer, surviving
from landmark.learning.hindsight.table import Table

# Zones and nightly loads can put a date this far after its row's, with no hindsight.
_SLACK_DAYS = 1
_MOST, _NEARLY_ALL = 0.7, 0.9
# Someone who is active on most days is last seen on the day that a contract ends, with no hindsight.
_MIN_GAP_DAYS = 5


def dated_afterwards(table: Table, column: Column) -> str | None:
    """Dates that lie after their rows', but never after the extraction.

    A date that was planned, such as a renewal, lies ahead too. But the newest rows' plans reach past the
    extraction, and a record of what happened cannot.
    """
    is_ahead = column.amounts > _SLACK_DAYS
    if not column.is_date or is_ahead.sum() < MIN_ROWS:
        return None
    lead, room = column.amounts[is_ahead], table.exposure[is_ahead] + _SLACK_DAYS
    observed, expected = int((lead > room).sum()), surviving(lead, np.ones(len(lead), bool), room).sum()
    if not is_far_fewer(observed, expected):
        return None
    return (
        f"lies after its row's own date in {is_ahead.sum():,} of {len(is_ahead):,} rows, and after the end of "
        f"the data in {observed:,}, where dates that were planned ahead would in about {expected:,.0f}"
    )


def dates_the_last_event(table: Table, column: Column) -> str | None:
    """A date, or a count of days back from the extraction, that hits the day of a later event which came by chance."""
    for events in table.aftermaths:
        later = events.days.sum(axis=1)
        rows = (
            (later > 1)
            & (events.last_day - table.known > _MIN_GAP_DAYS * later)
            & np.isfinite(column.amounts)
        )
        if events.is_regular or rows.sum() < MIN_ROWS or not _is_scattered(events.last_day[rows]):
            continue
        amounts, last_day = column.amounts[rows], events.last_day[rows]
        # The day from which a count runs back is not known, but it is the same for every row.
        miss = (
            table.known[rows] + amounts - last_day
            if column.is_date
            else amounts + last_day - np.median(amounts + last_day)
        )
        if (share := np.mean(np.abs(miss) <= _SLACK_DAYS + 0.5)) >= _MOST:
            return f"gives the day of the last {events.event_type} event in {share:.0%} of the rows that had several later"
    return None


def dated_by_last_event(table: Table, column: Column) -> str | None:
    """Everyone's first value is dated at their last event, as when today's table is dated by `updated_at`.

    The values are then true, but to have one at a snapshot says that the customer never comes back.
    """
    if table.coverage < _NEARLY_ALL:
        return None
    for events in table.aftermaths:
        later = events.days.sum(axis=1)
        has_repeated = (events.earlier_days + later >= 3) & (table.exposure > np.ptp(table.known) / 10)
        is_last = (later == 0) & (events.last_day >= np.floor(table.known) - _SLACK_DAYS)
        if has_repeated.sum() >= 5 * MIN_ROWS and (share := is_last[has_repeated].mean()) >= _NEARLY_ALL:
            return (
                f"is first dated at the customer's last {events.event_type} for {share:.0%} of those who had "
                "several, so merely having a value says that no more will come"
            )
    return None


def _is_scattered(days: np.ndarray) -> bool:
    """If most rows share their last day, any constant would seem to count back to it."""
    return bool(np.mean(np.abs(days - np.median(days)) <= 2 * _SLACK_DAYS + 1) < _MOST / 2)
