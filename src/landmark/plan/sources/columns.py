"""A source's columns, and how one is found by a name that the user may have spelled another way."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from landmark.engines.files import Family, Files
from landmark.errors import Refusal
from landmark.plan.inputs import Kind


@dataclass(frozen=True)
class Column:
    """A column of a source, or an expression over its columns.

    `family` says what type it has, and `kind` what Landmark reads it as. `sql` is its quoted name, or the
    expression. Only a column has a `name`, and an `alias` in snake case.
    """

    sql: str
    family: Family
    name: str = ""
    alias: str = ""
    kind: Kind | None = None
    is_expression: bool = False

    @property
    def key(self) -> str:
        return name_key(self.name)


def name_key(name: str) -> str:
    """Names match whatever their case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", name.lower())


def describe_columns(engine: Files, reader: str) -> list[Column]:
    return columns_named(engine, engine.describe(f"select * from {reader}"))


def columns_named(engine: Files, described: Sequence[tuple[str, Family]]) -> list[Column]:
    return [
        Column(
            engine.quote(name),
            family,
            name,
            re.sub(r"\W+", "_", name.lower()).strip("_") or f"column{number}",
        )
        for number, (name, family) in enumerate(described, 1)
    ]


def find_column(found: Sequence[Column], name: str, place: str) -> Column | None:
    """The column that a name stands for. The exact spelling wins, so that a user can choose between two."""
    matches = [column for column in found if column.name == name]
    matches = matches or [column for column in found if column.key == name_key(name)]
    if len(matches) > 1:
        # A header that is repeated has underscores added.
        headers = " and ".join(
            f"column {found.index(each) + 1} ('{each.name.rstrip('_')}')" for each in matches
        )
        choices = " or ".join(f"'{each.name}'" for each in matches)
        raise Refusal(
            f"{place} has several columns that could be {name}: {headers}. Rename all but one, or say which is "
            f"meant: under `columns`, `numbers` or `fields`, call it {choices}, in that order."
        )
    return matches[0] if matches else None


def require_column(found: Sequence[Column], name: str, place: str, advice: str) -> Column:
    column = find_column(found, name, place)
    if column is None:
        raise Refusal(f"{place} has no column '{name}'. Its columns are: {_names(found)}. {advice}")
    return column


def _names(columns: Sequence[Column]) -> str:
    return ", ".join(column.name for column in columns)
