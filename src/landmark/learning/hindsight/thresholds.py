"""The sign of a tier or a status that was worked out from later events: it switches at one exact point."""

import numpy as np

from landmark.learning.hindsight.columns import MIN_ROWS, Column
from landmark.learning.hindsight.table import Table

_MIN_PURITY = 0.95
# The rows on either side must lie this close to the point, or they are two kinds of customer and no cut.
_NEAR = 0.25


def switches_at_a_threshold(table: Table, column: Column) -> str | None:
    """Those who went on to spend 199 are silver, and those who went on to spend 201 are gold.

    No honest value can tell them apart, since chance decided between them.
    """
    for events in table.aftermaths:
        if events.is_regular:
            continue
        name, later = events.event_type, events.days.sum(axis=1)
        for words, total, earlier in [
            (f"the number of all {name} events reaches", events.earlier_days + later, events.earlier_days),
            (
                f"the value of all {name} events reaches",
                events.earlier_value + events.value.sum(axis=1),
                events.earlier_value,
            ),
            (
                f"the days since the last {name} event reach",
                table.extracted - events.last_day,
                np.zeros(len(later)),
            ),
        ]:
            order = np.flatnonzero(later > 1)
            order = order[np.argsort(total[order], kind="stable")]
            for value, is_member in column.groups.items():
                if (point := _switch(table, is_member, order, total, earlier)) is not None:
                    return f"changes from or to {value} just where {words} {point:,.0f}, later ones included"
    return None


def _switch(
    table: Table, is_member: np.ndarray, order: np.ndarray, total: np.ndarray, earlier: np.ndarray
) -> float | None:
    """The total at which membership flips, if it does. `order` sorts the usable rows by their totals."""
    if len(order) < 2 * MIN_ROWS:
        return None
    members = is_member[order]
    cut = np.abs(np.cumsum(members - members.mean()))[:-1].argmax() + 1
    point = total[order[cut]]
    if abs(members[:cut].mean() - members[cut:].mean()) < _MIN_PURITY:
        return None
    # A row that had passed the point by its own date knew so honestly.
    below, above = order[:cut][-MIN_ROWS:], order[cut:][earlier[order[cut:]] < point][:MIN_ROWS]
    near = np.append(below, above)
    if len(near) < 2 * MIN_ROWS or abs(is_member[below].mean() - is_member[above].mean()) < _MIN_PURITY:
        return None
    is_sharp = np.abs(total[near] - point).max() <= max(_NEAR * abs(point), 1)
    # Two kinds of customer thin out towards each other, whereas a cut runs through a crowd.
    flanks = order[:cut][-2 * MIN_ROWS : -MIN_ROWS + 1], order[cut:][MIN_ROWS - 1 : 2 * MIN_ROWS]
    middle = total[order[cut:][:MIN_ROWS]].max() - total[below].min()
    is_crowded = middle <= 2 * sum(np.ptp(total[each]) for each in flanks) + 2
    # A course that ends on one day parts its students from the next course's by their last visit.
    is_within_cohorts = (
        table.within_cohort(is_member[near].astype(float), near).var() >= is_member[near].var() / 2
    )
    return float(point) if is_sharp and is_crowded and is_within_cohorts else None
