"""Every condition of every population, as one row for each event type or attribute value that it accepts."""

from collections.abc import Iterator
from dataclasses import dataclass

from landmark.plan.populations import Targeting
from landmark.plan.tasks import Task


@dataclass(frozen=True)
class PopulationRule:
    """Rows that share a task, a `purpose` and a `rule` are alternatives. No `event_type` accepts any type.

    The purpose `entry` brings customers in. `population` and `targeting` only filter those who are in.
    """

    task: str
    purpose: str
    rule: str
    is_wanted: bool = True
    event_type: str | None = None
    days: float | None = None
    attribute: str | None = None
    value: str | None = None


def population_rules(task: Task) -> list[PopulationRule]:
    # Lines and episodes bring their own rows, so only a grid of customers needs a rule to enter by.
    needs_entry = task.decided == "grid" and not task.population.episode
    return [
        *_rules(task.name, "population", task.population, needs_entry),
        *_rules(task.name, "targeting", task.targeting, is_entry=False),
    ]


def _rules(task: str, purpose: str, declared: Targeting, is_entry: bool) -> Iterator[PopulationRule]:
    any_type: list[str | None] = [None] if is_entry or declared.within_days else []
    for wanted in declared.has or any_type:
        yield PopulationRule(
            task, "entry" if is_entry else purpose, "has", True, wanted, declared.within_days
        )
    for lacked in declared.lacks:
        yield PopulationRule(task, purpose, "lacks", False, lacked, declared.lacks_within_days)
    for attribute, values in declared.attributes.items():
        for value in dict.fromkeys(values):
            yield PopulationRule(task, purpose, f"attribute {attribute}", attribute=attribute, value=value)
