"""The aggregates that a feature can ask for. To add one, add an entry to `AGGREGATES`."""

from dataclasses import dataclass
from string import Formatter
from typing import Literal

# What one fact is: an event, a session, a gap between active days, or one of the distinct orders, days, weeks
# or values of a column.
Unit = Literal["event", "session", "gap", "order", "day", "week", "value"]


@dataclass(frozen=True)
class Aggregate:
    """A SQL formula over the ledger's running totals of some facts.

    The totals stand in braces: `count`, `valued` (the facts with an amount), `sum`, `squares`, the `smallest`
    and the `largest` amount, and the age in days of the `latest` and the `earliest` fact. An age looks at all
    of history, so it takes no window.
    """

    unit: Unit
    formula: str
    description: str
    is_age: bool = False

    @property
    def stats(self) -> list[str]:
        """The totals that the formula reads."""
        return list(dict.fromkeys(name for _, name, _, _ in Formatter().parse(self.formula) if name))


_MEAN = "{sum} / nullif({valued}, 0)"
_STDDEV = "sqrt(abs({squares} - {sum} * {sum} / nullif({valued}, 0)) / nullif({valued} - 1, 0))"

AGGREGATES = {
    "count": Aggregate("event", "{count}", "How many events there were."),
    "sum": Aggregate("event", "{sum}", "The sum of `column`."),
    "mean": Aggregate("event", _MEAN, "The mean of `column`."),
    "stddev": Aggregate("event", _STDDEV, "The sample standard deviation of `column`."),
    "min": Aggregate("event", "{smallest}", "The lowest value of `column`, or NULL if there is none."),
    "max": Aggregate("event", "{largest}", "The highest value of `column`, or NULL if there is none."),
    "orders": Aggregate("order", "{count}", "How many orders. Events that share an `order_id` are one."),
    "active_days": Aggregate("day", "{count}", "How many days had an event."),
    "active_weeks": Aggregate("week", "{count}", "How many weeks had an event."),
    "distinct": Aggregate("value", "{count}", "How many different values `column` had."),
    "sessions": Aggregate("session", "{count}", "How many sessions started."),
    "gap_mean": Aggregate("gap", _MEAN, "The mean of the days from one active day to the next."),
    "gap_stddev": Aggregate("gap", _STDDEV, "The standard deviation of those gaps."),
    "recency": Aggregate("event", "{latest}", "The days since the last event.", is_age=True),
    "tenure": Aggregate("event", "{earliest}", "The days since the first event.", is_age=True),
    "previous_recency": Aggregate(
        "gap", "{latest}", "The days since the active day before last.", is_age=True
    ),
}
