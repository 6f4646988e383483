"""The sign of a running total: it equals the events' own, later ones included."""

import numpy as np

from landmark.learning.hindsight.columns import MIN_ROWS, Column
from landmark.learning.hindsight.table import Table

_MOST, _TOLERANCE = 0.7, 0.01
_RECENT_DAYS, _MIN_RECENT_SHARE = 35, 0.1


def totals_the_events(table: Table, column: Column) -> str | None:
    """Only rows with a recent event count, since an honest loan amount equals its repayments once they are over."""
    for events in table.aftermaths:
        later = events.days.sum(axis=1)
        is_active = (later > 1) & np.isfinite(column.amounts)
        rows = is_active & (events.last_day > table.extracted - _RECENT_DAYS)
        if column.is_date or rows.sum() < max(MIN_ROWS, _MIN_RECENT_SHARE * is_active.sum()):
            continue
        # If everyone has paid twelve times, every total is one factor from an honest price.
        may_scale = not _is_alike(later[rows])
        for words, earlier, total in [
            ("number", events.earlier_days, events.earlier_days + later),
            ("value", events.earlier_value, events.earlier_value + events.value.sum(axis=1)),
        ]:
            if (share := _share_equal(column.amounts[rows], total[rows], earlier[rows], may_scale)) >= _MOST:
                return (
                    f"matches the {words} of all {events.event_type} events, later ones included, in {share:.0%} "
                    "of the rows that still have such events"
                )
    return None


def _share_equal(amounts: np.ndarray, total: np.ndarray, earlier: np.ndarray, may_scale: bool) -> float:
    """With `may_scale`, equal up to one factor, such as for tax or for cents."""
    counts = total != 0
    if not counts.any() or (may_scale and _is_alike(total)):
        return 0.0
    factor = np.median(amounts[counts] / total[counts]) if may_scale else 1
    has_grown = ~np.isclose(earlier, total, rtol=2 * _TOLERANCE)
    return float(np.mean(np.isclose(amounts, factor * total, rtol=_TOLERANCE) & has_grown & (amounts != 0)))


def _is_alike(amounts: np.ndarray) -> bool:
    return bool(np.unique(amounts, return_counts=True)[1].max() > _MOST / 2 * len(amounts))
