"""Tells a loader that has gone silent from a pause that the business always makes, and so sets the clock."""

import json
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from itertools import pairwise
from typing import Any

import pyarrow as pa

from landmark.build import Build, warn
from landmark.engines.warehouse import TIME, Warehouse
from landmark.plan.settings import Settings
from landmark.state.runs import last_run

CLOCK = pa.schema({"now_at": TIME, "is_archive": pa.bool_(), "is_availability_assumed": pa.bool_()})

_DAY = timedelta(days=1)
_YEAR = 364 * _DAY
# The patience where there are too few pauses to learn from, and the longest that a new dataset is taken for live.
LONGEST_PAUSE = 14 * _DAY

_DAYS = """
    select
        input,
        max(newest_arrival_at) as arrived_at,
        max(event_day) as event_day,
        sum(assumed_count) as assumed_count,
        sum(assumed_count) = sum(row_count) as is_assumed
    from {profile} as profile
    where reason is null and is_arrived
    group by input, arrival_day
    order by arrived_at
"""


@dataclass(frozen=True)
class Arrivals:
    """`events` is the last arrival on each day that had one, in order."""

    events: list[datetime]
    newest_of_any_input: datetime | None = None
    vouched_through: datetime | None = None
    is_availability_assumed: bool = False

    @classmethod
    def read(cls, warehouse: Warehouse) -> "Arrivals":
        days = warehouse.rows(_DAYS)
        events = [day for day in days if day["input"] == "events"]
        vouched = [datetime.combine(day["event_day"], time()) for day in days if day["input"] == "watermarks"]
        return cls(
            [day["arrived_at"] for day in events],
            _newest_arrival(days),
            max(vouched, default=None),
            any(day["assumed_count"] for day in events),
        )

    def patience(self, stale_hours: float | None) -> timedelta:
        """The longest that events may be silent for."""
        if stale_hours is not None:
            return timedelta(hours=stale_hours)
        pauses = [(start, end - start) for start, end in pairwise(self.events)]
        recent = sorted(
            (length for start, length in pauses if start > self.events[-1] - 91 * _DAY), reverse=True
        )
        # The three longest may have been holidays or outages. The fewer pauses, the wider the margin.
        usual = max(1.5 * _DAY, (2 + 30 / len(recent)) * recent[3]) if len(recent) >= 20 else LONGEST_PAUSE
        # A shop that closed at this time last year may do so again, and for a weekend longer.
        yearly = [
            length + 2 * _DAY
            for start, length in pauses
            if abs(start + _YEAR - self.events[-1]) <= 7 * _DAY and length > usual
        ]
        return max([usual, *yearly])

    def heard_at(self) -> datetime:
        """The last sign of the loader, given some events. A stated watermark says that it ran, and nothing happened."""
        return max(self.events[-1], self.vouched_through or self.events[-1])

    def is_silent(self, now: datetime, stale_hours: float | None) -> bool:
        if not self.events:
            return False
        return now - self.heard_at() > self.patience(stale_hours)


def _newest_arrival(days: list[dict[str, Any]]) -> datetime | None:
    """A start or a price with no arrival of its own, long after all else, was set down ahead and did not arrive then."""
    certain = [day["arrived_at"] for day in days if day["input"] == "events" or not day["is_assumed"]]
    newest = max(certain, default=None)
    for day in days:
        if newest is None or newest < day["arrived_at"] <= newest + LONGEST_PAUSE:
            newest = day["arrived_at"]
    return newest


def set_clock(warehouse: Warehouse) -> list[dict[str, Any]]:
    """The row of `landmark__clock`."""
    build, last = Build.of(warehouse), last_run(warehouse)
    opened_at = warehouse.value("select definition from {input_plan} as plans where part = 'opened_at'")
    row = clock(
        build.settings,
        datetime.fromisoformat(json.loads(opened_at)),
        Arrivals.read(warehouse),
        last is not None and not last["is_archive"],
    )
    if row["is_archive"]:
        warn(describe_archive(row["now_at"]))
    return [row]


def clock(settings: Settings, started_at: datetime, arrivals: Arrivals, was_live: bool) -> dict[str, Any]:
    """Data that has stopped arriving is an archive, which ends where it stops. Data that was live has a fault."""
    now, newest = settings.now or started_at, arrivals.newest_of_any_input
    is_archive = False
    if newest and not was_live and not settings.now:
        is_archive = now - newest > min(arrivals.patience(settings.stale_hours), LONGEST_PAUSE)
        if is_archive:
            now = min(now, datetime.combine(newest.date() + _DAY, time()))
    return {
        "now_at": now,
        "is_archive": is_archive,
        "is_availability_assumed": arrivals.is_availability_assumed,
    }


def describe_archive(now: datetime) -> str:
    return (
        f'nothing is arriving any more, so the data is read as an archive and "now" is {now} UTC. '
        "Set landmark_now to choose another moment."
    )
