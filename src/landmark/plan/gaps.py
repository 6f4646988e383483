"""What is known of a feed's gaps beforehand: those that the user declares, and the holidays.

Days are given to SQL as numbers, counted in UTC from 1970-01-01.
"""

from collections.abc import Iterable, Iterator, Mapping
from datetime import date, datetime, time, timedelta
from typing import Any, ClassVar, Literal, Self

import pandas as pd
from pydantic import model_validator

from landmark.plan.base import Declaration, Moment, Problem, Words, key

_DAY = timedelta(days=1)
_YEARS = range(1990, 2070)


class KnownGap(Declaration):
    """Days on which feeds lack rows, and why. The alert `stalled_feed` spells one out."""

    never_null: ClassVar[tuple[str, ...]] = ("feeds",)

    first_day: Moment = key(..., "The first day, in UTC.", alias="from")
    through: Moment | None = key(None, "The last day, in UTC.", unset="the first day")
    cause: Literal["closure", "loss"] = key(
        ...,
        "Either `closure` (nothing happened, so the zeros are true) or `loss` (the rows are gone for good).",
    )
    feeds: Words = key([], "The event or episode types that it concerns.", unset="all")

    @model_validator(mode="after")
    def _spans_whole_days(self) -> Self:
        if self.first_day.time() != time() or self.ends_at.time() != time():
            raise Problem(' takes whole days. Give dates without times, such as "2024-03-11".')
        if self.ends_at <= self.first_day:
            raise Problem(" ends before it begins. Swap `from` and `through`.")
        return self

    @property
    def ends_at(self) -> datetime:
        return min(self.through or self.first_day, datetime(9000, 1, 1)) + _DAY


def gap_plan(known: Iterable[KnownGap], roles: Mapping[str, list[str]]) -> dict[str, Any]:
    """What `landmark__due_days` and `landmark__missing_days` loop over."""
    declared = [
        {
            "feed": feed,
            "first_day": _number(gap.first_day),
            "end_day": _number(gap.ends_at),
            "cause": gap.cause,
        }
        for gap in known
        for feed in list[str | None](gap.feeds) or [None]
    ]
    return {"declared": declared, "holidays": list(_holidays()), "unwatched": occasional_feeds(roles)}


def occasional_feeds(roles: Mapping[str, list[str]]) -> list[str]:
    """Contacts and holdouts come when the business sends them, so neither a burst nor a pause is news."""
    return roles["action"] + roles["holdout"]


def closed_time(known: Iterable[KnownGap], feed: str, start: datetime, end: datetime) -> timedelta:
    """How much of the time between two moments lies in a feed's declared closures."""
    closed = timedelta()
    for gap in sorted(known, key=lambda gap: gap.first_day):
        opens, closes = max(start, gap.first_day), min(end, gap.ends_at)
        if gap.cause == "closure" and feed in (gap.feeds or [feed]) and opens < closes:
            closed, start = closed + (closes - opens), closes
    return closed


def _holidays() -> Iterator[dict[str, int]]:
    """The days around Christmas and Easter, each with the days until it comes round on the same weekday."""
    for year in _YEARS:
        yield {
            "first_day": _number(date(year, 12, 20)),
            "end_day": _number(date(year + 1, 1, 7)),
            "year_days": 364,
        }
        sunday = _easter(year)
        yield {"first_day": sunday - 3, "end_day": sunday + 3, "year_days": _easter(year + 1) - sunday}


def _easter(year: int) -> int:
    return _number(pd.Timestamp(year, 1, 1) + pd.offsets.Easter())


def _number(day: date) -> int:
    return day.toordinal() - date(1970, 1, 1).toordinal()
