"""Finds the fields and attributes that were written after the date that their rows bear.

Being strong is no sign of that, and nor is drifting. Each sign here is something that a value fixed on its
row's date cannot do, because it shows knowledge of when the table was extracted, or of how chance fell.
"""

from landmark.learning.hindsight.dates import dated_afterwards, dated_by_last_event, dates_the_last_event
from landmark.learning.hindsight.endings import (
    cleared_at_the_end,
    found_only_on_the_ended,
    written_at_an_event,
    written_at_the_end,
)
from landmark.learning.hindsight.growth import grows_afterwards
from landmark.learning.hindsight.luck import knows_the_luck
from landmark.learning.hindsight.table import Table
from landmark.learning.hindsight.thresholds import switches_at_a_threshold
from landmark.learning.hindsight.totals import totals_the_events

__all__ = ["Table", "examine"]

# The plainest evidence comes first, since a column gets the words of the first sign that it shows.
SIGNS = (
    dates_the_last_event,
    dated_afterwards,
    totals_the_events,
    written_at_the_end,
    found_only_on_the_ended,
    cleared_at_the_end,
    dated_by_last_event,
    switches_at_a_threshold,
    grows_afterwards,
    knows_the_luck,
    written_at_an_event,
)


def examine(table: Table) -> dict[str, str]:
    """The evidence against each column that has any, as a clause that follows the column's name."""
    caught = {}
    for column in table.columns:
        if evidence := next(filter(None, (sign(table, column) for sign in SIGNS)), None):
            caught[column.name] = evidence
    return caught
