"""The sign of a value that is written when something happens, such as a reason for cancelling or a default."""

from collections.abc import Iterator

import numpy as np

from landmark.learning.hindsight.columns import MIN_ROWS, Column
from landmark.learning.hindsight.durations import is_far_fewer, surviving
from landmark.learning.hindsight.table import Table

_MAX_BUNCH, _SOONER, _FEWER = 0.25, 0.8, 0.9
_NEXT_TO_NONE = 0.01


def written_at_the_end(table: Table, column: Column) -> str | None:
    """A group of episodes in which too few are still open, by the group's own durations.

    However fast an honest group ends, its newest episodes have not had the time to. That holds whatever the
    field's strength, and however its share has changed over the years.
    """
    for words, size, observed, expected in _shortfalls(table, column, table.lived, table.is_ended, 1.0):
        return (
            f"is {words} in {size:,} episodes, of which {observed:,} are still open; had that been known at "
            f"their start, about {expected:,.0f} would be"
        )
    return None


def found_only_on_the_ended(table: Table, column: Column) -> str | None:
    """The same where all episodes are old, and none is young enough to be open for that reason.

    An honest group in which all have ended either ended sooner than the others did, or ran to a fixed term.
    """
    is_watched, pace = table.lived > 0, table.lived / table.exposure.clip(1)
    open_share = np.bincount(table.cohort, ~table.is_ended) / np.bincount(table.cohort)
    for words, is_member in _groups(column):
        rows, others = is_member & is_watched, ~is_member & is_watched & table.is_ended
        size, observed, expected = (
            rows.sum(),
            int((rows & ~table.is_ended).sum()),
            open_share[table.cohort[rows]].sum(),
        )
        if size < MIN_ROWS or observed > _NEXT_TO_NONE * size or not is_far_fewer(observed, expected):
            continue
        is_sooner = others.sum() > size / 10 and np.median(pace[rows]) < _SOONER * np.median(pace[others])
        if not (
            is_sooner or _is_bunched(table.lived[rows] / 7) or _is_bunched((table.known + table.lived)[rows])
        ):
            return (
                f"is {words} in {size:,} episodes, of which {observed:,} are still open, against {expected:,.0f} "
                "of as many of the same age, though they ended no sooner than others"
            )
    return None


def cleared_at_the_end(table: Table, column: Column) -> str | None:
    """A value that only open episodes have, such as a card on file.

    An honest group may never end, as with a lifetime plan. But then the other episodes are open as often as
    their durations say, whereas here those that have yet to end are missing from among them.
    """
    is_watched = table.lived > 0
    for words, is_member in column.groups.items():
        others = is_watched & ~is_member
        if table.is_ended[is_member].mean() > _NEXT_TO_NONE or table.is_ended[others].sum() < MIN_ROWS:
            continue
        observed = int((others & ~table.is_ended).sum())
        expected = _expected(table, table.lived, table.is_ended, others)
        if is_far_fewer(observed, expected, _FEWER) and not _is_bunched(
            (table.known + table.lived)[others & table.is_ended]
        ):
            return (
                f"is {words} almost only in open episodes, and {observed:,} of the others are open; had that been "
                f"known at their start, about {expected:,.0f} would be"
            )
    return None


def written_at_an_event(table: Table, column: Column) -> str | None:
    """The same of the wait for a first later event: a group in which even the newest rows have had one.

    Seasons and better onboarding shorten that wait too, so next to none of the group may still be waiting.
    """
    for events in table.aftermaths:
        has_come = np.isfinite(events.next_day)
        wait = np.where(has_come, events.next_day - table.known, table.exposure)
        # A row from before the feed began waited for the feed.
        wait[table.known < events.first_day] = 0
        for words, size, observed, expected in _shortfalls(table, column, wait, has_come, _NEXT_TO_NONE):
            return (
                f"is {words} in {size:,} rows, of which {observed:,} have had no later {events.event_type} "
                f"event yet; had that been known on their date, about {expected:,.0f} would still be waiting"
            )
    return None


def _shortfalls(
    table: Table, column: Column, wait: np.ndarray, is_over: np.ndarray, max_share: float
) -> Iterator[tuple[str, int, int, float]]:
    """Each group with too few rows still waiting: its words, its size, those rows, and how many there should be."""
    for words, is_member in _groups(column):
        rows = is_member & (wait > 0)
        size, observed = int(rows.sum()), int((rows & ~is_over).sum())
        if size - observed < MIN_ROWS or observed > max_share * size:
            continue
        expected = _expected(table, wait, is_over, rows)
        if is_far_fewer(observed, expected) and not _is_bunched((table.known + wait)[rows & is_over]):
            yield words, size, observed, expected


def _expected(table: Table, wait: np.ndarray, is_over: np.ndarray, rows: np.ndarray) -> float:
    """How many of the rows should still be waiting, by their own waits.

    The whole table may lack such rows, as an export of closed episodes does. No column is to blame for that.
    """
    is_watched = wait > 0
    own, overall = (
        surviving(wait[each], is_over[each], table.exposure[each]).sum() for each in (rows, is_watched)
    )
    return float(own * min(1, (is_watched & ~is_over).sum() / max(overall, 1)))


def _is_bunched(amounts: np.ndarray) -> bool:
    """Whether many fall on one whole number, as when a plan was closed down on one day or has a fixed term."""
    return bool(np.unique(np.floor(amounts), return_counts=True)[1].max() > _MAX_BUNCH * len(amounts))


def _groups(column: Column) -> Iterator[tuple[str, np.ndarray]]:
    """Many kinds of ending may each be rare, so all but one value is a group too."""
    yield from column.groups.items()
    for words, rows in column.groups.items():
        yield f"not {words}", ~rows
