"""Declared features. The built-in library is written in the same terms."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, BeforeValidator, WithJsonSchema, model_validator

from landmark.plan.aggregates import AGGREGATES
from landmark.plan.base import (
    Declaration,
    Positive,
    Problem,
    Text,
    Word,
    Words,
    as_list,
    is_number,
    key,
    named,
    spelled,
    unknown_choice,
)
from landmark.plan.columns import RESERVED_COLUMNS, Aggregated, Declared, Dimension, Family, Feature
from landmark.plan.selections import EventColumn, Selection, Where

_FAMILY = "The family that it counts under, for a task's `families` and for ablations."
_DESCRIPTION = "What the reasons beside a score call it."
# A stored model's signature of a feature holds its description, where a null one is spelled this way.
_NULL_DESCRIPTION = {"description": "None"}

Window = Positive | Literal["all"]


def _aggregate(value: Any) -> str:
    if not isinstance(value, str) or value not in AGGREGATES:
        raise Problem(unknown_choice(value, AGGREGATES))
    return value


def _windows(value: Any) -> list[Any]:
    for days in as_list(value) or [value]:
        if days != "all" and not (is_number(days) and days > 0):
            raise Problem(f" is '{days}'. Give a number of days above 0, or `all`.")
    return as_list(value)


class EventFeature(Declaration):
    """An aggregate of a customer's events. It makes one column for each window, such as `spend_30d`."""

    null_means: ClassVar[dict[str, Any]] = _NULL_DESCRIPTION

    event: Words = key(
        ..., "The event types to aggregate. A feature of an attribute has `attribute` instead."
    )
    agg: Annotated[
        str, BeforeValidator(_aggregate), WithJsonSchema({"type": "string", "enum": list(AGGREGATES)})
    ] = key(..., "What to compute from those events, such as `count`, `sum` or `recency`.")
    days: Annotated[list[Window], spelled(_windows, Window | list[Window])] = key(
        ["all"], "The windows, in days before the snapshot. An age, such as `recency`, takes none."
    )
    where: Where = key({}, "Columns of the events, each with the values or the range that it must have.")
    column: EventColumn = key("value", "The column of the events to aggregate.")
    family: Family = key("custom", _FAMILY)
    description: Text | None = key(None, _DESCRIPTION, unset="its name")

    @model_validator(mode="after")
    def _is_computable(self) -> Self:
        if not self.event:
            raise Problem(" needs `event: <type>` or `attribute: <name>`.")
        if AGGREGATES[self.agg].is_age and "days" in self.model_fields_set:
            raise Problem(f": {self.agg} looks at all of history. Remove days.")
        return self

    def columns(self, name: str) -> list[Feature]:
        whole = Aggregated(
            name=name.lower(),
            family=self.family,
            description=_described(name, self.description),
            agg=self.agg,
            selection=Selection.of(self.event, self.where),
            column=self.column,
        )
        return [whole] if AGGREGATES[self.agg].is_age else [_over(whole, days) for days in self.days]


def _over(feature: Aggregated, days: float | Literal["all"]) -> Aggregated:
    if days == "all":
        return replace(feature, name=f"{feature.name}_all", description=f"{feature.description} to date")
    return replace(
        feature,
        name=f"{feature.name}_{days}d".replace(".", "_"),
        description=f"{feature.description} in the last {'day' if days == 1 else f'{days} days'}",
        days=days,
    )


class AttributeFeature(Declaration):
    """A customer's attribute, as it was known at the snapshot."""

    null_means: ClassVar[dict[str, Any]] = _NULL_DESCRIPTION

    attribute: Word = key(..., "The name of an attribute in `landmark_attributes`.")
    type: Literal["text", "number", "date"] = key(
        "text", "How to read its values. Text is unordered, and a date becomes the days until it."
    )
    family: Family = key("relationship", _FAMILY)
    description: Text | None = key(None, _DESCRIPTION, unset="its name")

    def columns(self, name: str) -> list[Feature]:
        return [
            Dimension(
                name=name.lower(),
                family=self.family,
                description=_described(name, self.description),
                attribute=self.attribute,
                type=self.type,
            )
        ]


FeatureDeclaration = EventFeature | AttributeFeature


def _described(name: str, description: str | None) -> str:
    return name.replace("_", " ") if description is None else description


def declared_columns(features: Mapping[str, FeatureDeclaration]) -> list[Feature]:
    return [
        replace(column, declared=Declared(name, declaration))
        for name, declaration in features.items()
        for column in declaration.columns(name)
    ]


def _of_its_kind(written: Any) -> FeatureDeclaration:
    """Choosing the kind first keeps a message to the keys of that kind."""
    if isinstance(written, FeatureDeclaration):
        return written
    is_attribute = isinstance(written, Mapping) and "attribute" in written
    return (AttributeFeature if is_attribute else EventFeature).model_validate(written)


def _make_free_columns(features: dict[str, FeatureDeclaration]) -> dict[str, FeatureDeclaration]:
    taken = set(RESERVED_COLUMNS)
    for name, declaration in features.items():
        if not re.fullmatch("[A-Za-z][A-Za-z0-9_]*", name):
            raise Problem(
                f".{name} becomes a column. Name it with letters, digits and underscores, a letter first."
            )
        for column in declaration.columns(name):
            if column.name in taken:
                raise Problem(f".{name} makes the column '{column.name}', which is taken. Rename it.")
            taken.add(column.name)
    return features


Features = Annotated[
    dict[str, Annotated[FeatureDeclaration, BeforeValidator(_of_its_kind)]],
    named("names to features, such as spend: {event: purchase, agg: sum}."),
    AfterValidator(_make_free_columns),
]
