"""How a declaration picks events by their columns, and customers by their attributes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, model_validator

from landmark.plan.base import Declaration, Number, Problem, Scalar, as_list, key, named, spelled, texts, word
from landmark.plan.inputs import EVENTS

_TIME_RULE_COLUMNS = (
    EVENTS.time,
    EVENTS.arrival,
    "known_from",
    "known_until",
    "is_first_version",
    "source_no",
)
SPELLINGS = {
    True: ["true", "t", "yes", "y", "on", "1"],
    False: ["false", "f", "no", "n", "off", "0"],
}


def event_column(name: Any) -> str:
    """A column of the events that a declaration names, as the input layer spells it."""
    column = re.sub(r"\s+", "_", word(name))
    if not re.fullmatch("[a-z_][a-z0-9_]*", column):
        raise Problem(f" names the column '{name}'. Map it to a name of letters, digits and underscores.")
    if column in _TIME_RULE_COLUMNS:
        raise Problem(f" names '{name}', which Landmark keeps for its time rules. Name another column.")
    return column


class Bounds(Declaration):
    """A range of a numeric column, with both ends included."""

    min: Number | None = key(None, "The lowest value that counts.")
    max: Number | None = key(None, "The highest value that counts.")

    @model_validator(mode="after")
    def _has_an_end(self) -> Self:
        if self.min is None and self.max is None:
            raise Problem(" needs a number for min or max.")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise Problem(" has a min above its max, so no value counts. Swap them.")
        return self


def _listed(value: Any) -> list[Any]:
    if isinstance(value, Mapping) or not as_list(value):
        raise Problem(" needs a value or a list of values.")
    return as_list(value)


def _wanted(value: Any) -> Bounds | list[str]:
    return Bounds.model_validate(value) if isinstance(value, Mapping | Bounds) else texts(_listed(value))


def _names_columns(where: dict[str, Any]) -> dict[str, Any]:
    for name in where:
        event_column(name)
    return where


def _accepted_values(value: Any) -> list[str]:
    """YAML reads an unquoted yes as true, so a boolean stands for each of its spellings."""
    return [
        spelling
        for each in _listed(value)
        for spelling in (SPELLINGS[each] if isinstance(each, bool) else [word(each)])
    ]


def _merge_spellings(attributes: dict[str, list[str]]) -> dict[str, list[str]]:
    merged: dict[str, list[str]] = {}
    for attribute, values in attributes.items():
        merged.setdefault(word(attribute), []).extend(values)
    return merged


EventColumn = Annotated[str, BeforeValidator(event_column)]
Where = Annotated[
    dict[str, Annotated[Bounds | list[str], spelled(_wanted, Scalar | list[Scalar] | Bounds)]],
    named("columns to values, such as {category: books} or {value: {min: 10}}."),
    AfterValidator(_names_columns),
]
AttributeValues = Annotated[
    dict[str, Annotated[list[str], spelled(_accepted_values, Scalar | list[Scalar])]],
    named("attributes to values, such as {newsletter: subscribed}."),
    AfterValidator(_merge_spellings),
]


@dataclass(frozen=True)
class Condition:
    """What one column of an event must be: one of some texts, or else a number within bounds."""

    column: str
    one_of: tuple[str, ...] | None = None
    min: float | None = None
    max: float | None = None


@dataclass(frozen=True)
class Selection:
    """The events of some types that meet every condition."""

    events: tuple[str, ...]
    where: tuple[Condition, ...]

    @classmethod
    def of(cls, events: list[str], where: Mapping[str, Bounds | list[str]]) -> Self:
        """Conditions are sorted, so that the order in which they were written changes no version."""
        conditions = [
            Condition(event_column(name), min=wanted.min, max=wanted.max)
            if isinstance(wanted, Bounds)
            else Condition(event_column(name), one_of=tuple(wanted))
            for name, wanted in sorted(where.items(), key=lambda item: item[0].lower())
        ]
        return cls(tuple(events), tuple(conditions))
