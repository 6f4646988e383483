"""A task in plain words: what it asks, of whom, how often, and in what unit."""

from dataclasses import dataclass

from landmark.plan.roles import EventRoles
from landmark.plan.selections import Condition
from landmark.plan.tasks import Task

_SCHEDULES = {"day": "every day", "week": "every Monday", "month": "on the first of each month"}


@dataclass(frozen=True)
class Wording:
    task: Task

    @property
    def row(self) -> str:
        """What one score is about."""
        population = self.task.population
        if population.episode:
            return _spoken(population.episode)
        if population.event:
            return "order line" if self.task.label.match == "line" else f"{_any_of(population.event)} event"
        return "customer"

    @property
    def rows(self) -> str:
        return self.row if self.row.endswith("s") else f"{self.row}s"

    @property
    def verb(self) -> str:
        """The outcome, to follow "will" or "to"."""
        label = self.task.label
        where = "".join(map(described, label.outcomes.where))
        if label.episode_ends:
            return "end"
        if label.match == "line" and not label.is_absent and set(label.events) <= set(EventRoles().returns):
            return f"be returned{where}"
        if label.is_purchase:
            return f"buy nothing{where}" if label.is_absent else f"buy{where}"
        return f"have {'no ' + _any_of(label.events) if label.is_absent else _one_of(label.events)}{where}"

    @property
    def amount(self) -> str:
        """What a numeric task measures."""
        label = self.task.label
        events = _any_of(label.events) + "".join(map(described, label.outcomes.where))
        if label.is_purchase and not label.where:
            return {"sum": "spend", "mean": "average purchase", "count": "order lines"}.get(
                label.agg or "", "orders"
            )
        return {
            "sum": f"total value of {events}",
            "mean": f"average value of {events}",
            "count": f"{events} events",
        }.get(label.agg or "", f"orders of {events}")

    @property
    def window(self) -> str:
        label = self.task.label
        if label.horizon_months:
            length = counted(label.horizon_months, "month")
        else:
            length = counted(label.hours, "hour") if label.hours else counted(label.horizon_days, "day")
        if label.gap_days:
            return f"in the {length} after a wait of {counted(label.gap_days, 'day')}"
        return (
            f"in the next {length.removeprefix('1 ')}" if self.task.decided == "grid" else f"within {length}"
        )

    @property
    def question(self) -> str:
        label = self.task.label
        if self.task.description:
            return self.task.description
        if label.per:
            things = "categories" if label.per == "category" else "products"
            verb = "buy" if label.is_purchase else f"choose for {_one_of(label.events)}"
            return f"Which {things} will each customer {verb}{' for the first time' * label.only_new} {self.window}?"
        if self.amount == "spend":
            return f"How much will each {self.row} spend {self.window}?"
        if label.agg in ("count", "orders"):
            return f"How many {self.amount} will each {self.row} have {self.window}?"
        if label.agg:
            return f"What will each {self.row}'s {self.amount} be {self.window}?"
        return f"Which {self.rows} will {self.verb} {self.window}?"

    @property
    def whom(self) -> str:
        """Who is scored, and when."""
        task, population = self.task, self.task.population
        conditions = []
        if population.has or population.within_days:
            event = _one_of(population.has) if population.has else "any activity"
            conditions.append(event + _lately(population.within_days))
        if population.lacks:
            conditions.append(f"no {_any_of(population.lacks)}{_lately(population.lacks_within_days)}")
        conditions += [
            f"{_spoken(name)} {' or '.join(values[:3])}" for name, values in population.attributes.items()
        ]
        owners = "" if self.row == "customer" else " of a customer"
        having = f"{owners} with {' and '.join(conditions)}" if conditions else ""
        if task.decided != "grid":
            return f"each {self.row}{having}, once, as it arrives"
        every = task.score_every or task.every
        return f"each {'open ' * bool(population.episode)}{self.row}{having}, {_SCHEDULES.get(every, f'every {every}')}"

    @property
    def unit(self) -> str:
        label = self.task.label
        if label.per:
            return f"a list of up to {self.task.top}, each with a chance from 0% to 100%"
        if label.agg in ("sum", "mean"):
            return "an expected amount, in the currency or unit of your data"
        return "an expected count" if label.agg else "a chance from 0% to 100%"


def counted(count: float, noun: str) -> str:
    return f"{round(count, 2):,.10g} {noun}{'s' * (count != 1)}"


def described(condition: Condition) -> str:
    """To follow the name of an event."""
    if condition.one_of:
        return f" ({', '.join(condition.one_of[:3])}{', ...' * (len(condition.one_of) > 3)})"
    bounds = [
        f"{word} {each:g}"
        for word, each in (("from", condition.min), ("up to", condition.max))
        if each is not None
    ]
    return f" ({condition.column} {' '.join(bounds)})"


def _spoken(name: str) -> str:
    return name.replace("_", " ")


def _any_of(events: list[str]) -> str:
    return " or ".join(map(_spoken, events))


def _one_of(events: list[str]) -> str:
    return f"{'an' if events[0][:1] in tuple('aeiou') else 'a'} {_any_of(events)}"


def _lately(days: float | None) -> str:
    return f" in the last {counted(days, 'day')}" if days else ""
