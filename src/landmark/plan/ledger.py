"""What the ledger has to add up for a list of features.

A *stream* is a selection of events in one unit, such as purchases counted as orders. A *total* is one running
figure of some streams, such as their count over 30 days. Features that need the same one share it.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from landmark.plan.aggregates import AGGREGATES, Unit
from landmark.plan.columns import Aggregated, Feature
from landmark.plan.selections import Condition


@dataclass(frozen=True)
class Stream:
    """`days` is the longest window over it, or None if its older facts are needed too."""

    stream_no: int
    unit: Unit
    events: tuple[str, ...]
    where: tuple[Condition, ...]
    column: str
    days: float | None


@dataclass(frozen=True)
class Total:
    name: str
    streams: tuple[int, ...]
    stat: str
    days: float | None


@dataclass(frozen=True)
class LedgerPlan:
    """`formulas` gives each aggregated feature as SQL over the relation `totals`."""

    streams: list[Stream]
    totals: list[Total]
    formulas: dict[str, str]

    @property
    def has_keys(self) -> bool:
        """Whether any facts count as one by sharing a key. If none do, the ledger saves a pass."""
        return any(stream.unit not in ("event", "gap") for stream in self.streams)


def ledger_plan(features: Iterable[Feature]) -> LedgerPlan:
    planner = _Planner()
    formulas = {each.name: planner.formula(each) for each in features if isinstance(each, Aggregated)}
    return LedgerPlan(list(planner.streams.values()), list(planner.totals.values()), formulas)


class _Planner:
    def __init__(self) -> None:
        self.streams: dict[tuple[object, ...], Stream] = {}
        self.totals: dict[tuple[object, ...], Total] = {}

    def formula(self, feature: Aggregated) -> str:
        aggregate = AGGREGATES[feature.agg]
        events, where = feature.selection.events, feature.selection.where

        # Plain events add up across types, so each type is read once for all the features that name it.
        column = feature.column if aggregate.unit == "event" else "value"
        by_type = [self._stream("event", (each,), where, column, None) for each in events]
        streams = by_type
        if aggregate.unit != "event":
            # Where a gap starts depends on all the events before it, however old.
            days = None if aggregate.unit == "gap" else feature.days
            streams = [self._stream(aggregate.unit, events, where, feature.column, days)]

        # A build may leave a stream's old facts out, but never those of `by_type`. Taking the latest arrival
        # from these too keeps feature_max_available_at the same, wherever the build's snapshots start.
        self._total(by_type, "known", None)
        totals = {stat: f"totals.{self._total(streams, stat, feature.days)}" for stat in aggregate.stats}
        return aggregate.formula.format(**totals)

    def _stream(
        self,
        unit: Unit,
        events: tuple[str, ...],
        where: tuple[Condition, ...],
        column: str,
        days: float | None,
    ) -> int:
        """Finds or adds a stream that reaches back at least `days`, and returns its number."""
        key = (unit, events, where, column)
        stream = self.streams.get(key) or Stream(len(self.streams) + 1, unit, events, where, column, days)
        self.streams[key] = replace(stream, days=max(stream.days, days) if stream.days and days else None)
        return stream.stream_no

    def _total(self, stream_numbers: list[int], stat: str, days: float | None) -> str:
        """Finds or adds a total, and returns its name."""
        key = (tuple(sorted(stream_numbers)), stat, days)
        return self.totals.setdefault(key, Total(f"{stat}_{len(self.totals) + 1}", *key)).name
