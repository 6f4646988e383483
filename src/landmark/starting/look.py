"""A look at an export before anything is known of it: its columns, its first rows, and questions of all its rows."""

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from landmark.engines.files import Files, QueryError
from landmark.errors import Refusal
from landmark.plan.inputs import EVENTS, EventSource
from landmark.plan.sources.columns import Column, describe_columns, require_column
from landmark.plan.sources.files import open_parts
from landmark.plan.sources.numbers import is_filled, rough_number
from landmark.plan.sources.parts import Part
from landmark.plan.sources.sample import cell, holds_only, read_sample
from landmark.starting import names

_NUMBER = r"[(\u2212-]?\W{0,2}[\d.,' \u00a0\u202f]+([eE][+-]?\d+)?\W{0,3}"
_UNIT = "(in)?(usd|eur|gbp|cad|aud|chf|inr|jpy|cents|pence)$"
_MOST_VALUES = 200


class Look:
    """`given` holds the keys of a source that the user has set. They are never guessed."""

    def __init__(self, engine: Files, origin: str, given: Mapping[str, Any]) -> None:
        self.origin, self.given, self._engine = origin, given, engine
        source = EventSource.read({**given, "from": origin}, "landmark_events")
        parts = open_parts(engine, source, EVENTS.with_columns(dict.fromkeys(names.ALL, "text")))
        self._reader = parts[0].reader.sql if len(parts) == 1 else _stacked(parts)
        self.columns = describe_columns(engine, self._reader)
        self.sample = read_sample(engine, self._reader, self.columns)
        if self.sample.empty:
            raise Refusal(f"{origin} has no rows. Export it again.")

    @cached_property
    def filled(self) -> dict[Column, int]:
        """How many rows have something in each column."""
        counts = self.totals(
            *(f"count(*) filter (where {is_filled(self._engine, [each])})" for each in self.columns)
        )
        return dict(zip(self.columns, counts, strict=True))

    def has(self, *keys: str) -> bool:
        return set(keys) <= {column.key for column in self.columns}

    def all_named(self, keys: Sequence[str]) -> list[Column]:
        """The columns of these names that are not empty, in the order of the names. A name may end in a currency."""
        return [
            each
            for key in keys
            for each in self.columns
            if key in (each.key, re.sub(_UNIT, "", each.key)) and self.filled[each]
        ]

    def named(self, keys: Sequence[str]) -> Column | None:
        return next(iter(self.all_named(keys)), None)

    def numbers(self, keys: Sequence[str]) -> list[Column]:
        return [
            each
            for each in self.all_named(keys)
            if each.family in ("integer", "fraction") or self.holds(each, _NUMBER)
        ]

    def chosen(self, name: str) -> Column | None:
        """The column that the user has mapped to one of Landmark's."""
        origin = self.given.get("columns", {}).get(name)
        return (
            require_column(self.columns, origin, self.origin, "Correct --set.")
            if isinstance(origin, str)
            else None
        )

    def is_given(self, name: str) -> bool:
        return name in self.given or name in self.given.get("columns", {})

    def holds(self, column: Column, pattern: str) -> bool:
        cells = self.sample[column.name]
        if cells.isna().all():
            cells = read_sample(self._engine, self._reader, [column], f"{cell(column)} is not null")[
                column.name
            ]
        return holds_only(cells, pattern)

    def values(self, column: Column) -> list[str]:
        """In lower case, commonest first."""
        sql = f"select lower({cell(column)}) as word from {self._reader} where word is not null group by word"
        return [
            row["word"]
            for row in self._engine.query(f"{sql} order by count(*) desc, word limit {_MOST_VALUES}")
        ]

    def totals(self, *aggregates: str) -> list[Any]:
        named = ", ".join(f"{sql} as total_{number}" for number, sql in enumerate(aggregates))
        return list(self._engine.query(f"select {named} from {self._reader}")[0].values())

    def count(self, column: Column, comparison: str) -> int:
        """The rows whose number passes a comparison, such as `< 0`."""
        return self.totals(f"count(*) filter (where {rough_number(self._engine, column)} {comparison})")[0]

    def can_read(self, sql: str) -> bool:
        try:
            self._engine.describe(f"select {sql} from {self._reader}")
        except QueryError:
            return False
        return True

    def sql(self, column: Column) -> str:
        """How a source's own SQL names it: in snake case, unless that is a keyword or another column's too."""
        name = self._engine.literal(column.alias)
        keywords = f"from duckdb_keywords() where keyword_name = {name} and keyword_category != 'unreserved'"
        is_alone = sum(each.alias == column.alias for each in self.columns) == 1
        is_plain = (
            is_alone and re.fullmatch("[a-z][a-z0-9_]*", column.alias) and not self._engine.query(keywords)
        )
        return column.alias if is_plain else column.sql

    def as_text(self, column: Column) -> str:
        """SQL that is never NULL."""
        return f"coalesce(cast({self.sql(column)} as string), '')"

    def is_one_of(self, column: Column, words: Sequence[str], is_wanted: bool = True) -> str:
        """SQL that is never NULL. `words` are some of its `values`."""
        text = self.sql(column) if column.family == "text" else f"cast({self.sql(column)} as string)"
        return f"coalesce(lower(trim({text})), '') {'in' if is_wanted else 'not in'} ({self._engine.literals(words)})"

    def unknown(self, what: str, setting: str) -> Refusal:
        listed = ", ".join(each.name for each in self.columns)
        return Refusal(f"{self.origin}: {what} Say so with --set {setting}. Its columns are: {listed}.")


def _stacked(parts: Sequence[Part]) -> str:
    """All their rows, under the first spelling of each column's name."""
    spellings = {column.key: column.sql for part in reversed(parts) for column in part.columns}
    selects = (
        f"select {', '.join(f'{each.sql} as {spellings[each.key]}' for each in part.columns)} from {part.reader.sql}"
        for part in parts
    )
    return f"({' union all by name '.join(selects)})"


def matching(values: Sequence[str], pattern: str) -> list[str]:
    return [each for each in values if re.fullmatch(pattern, re.sub(r"[\W_]+", " ", each))]
