"""A source's parts one under another, with the mapping applied, so that they can be compared before rows are typed."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from landmark.engines.files import Files
from landmark.plan.inputs import Source
from landmark.plan.sources.columns import Column
from landmark.plan.sources.expressions import describe_expressions, visible_columns
from landmark.plan.sources.mapping import map_numbers
from landmark.plan.sources.numbers import rough_number


class Stack:
    """`selects` has a query for each part, which gives the columns `found`. Messages call the parts by their `labels`."""

    def __init__(
        self,
        engine: Files,
        source: Source,
        labels: Sequence[str],
        selects: Sequence[str],
        found: Sequence[Column],
        mapped: Mapping[str, Column],
    ) -> None:
        visible = visible_columns(found, [*mapped.values(), *map_numbers(source, found).values()])
        mapped = describe_expressions(engine, source, f"({' union all '.join(selects)})", visible, mapped)
        written = {column.name: engine.quote(f"#{column.name}") for column in found}

        def seen(column: Column) -> str:
            cell = replace(column, sql=f"part.{column.sql}")
            if column.kind == "time":
                return f"try_cast({cell.sql} as timestamp)"
            return rough_number(engine, cell) if column.kind else cell.sql

        self.labels = labels
        # Each of Landmark's columns, as `rows` gives it.
        self.mapped = {
            name: replace(
                column, sql=engine.quote(f"raw_{name}"), name=column.name or name, is_expression=False
            )
            for name, column in mapped.items()
        }
        # SQL that turns `rows` back into the source's own columns.
        self.own_columns = ", ".join(f"{written[column.name]} as {column.sql}" for column in found)
        self._selects = selects
        self._named = [f"part.{column.sql} as {written[column.name]}" for column in found]
        if source.where or any(column.is_expression for column in mapped.values()):
            self._named += [f"{seen(column)} as {engine.quote(column.alias)}" for column in visible]
        self._computed = [
            *written.values(),
            *(
                f"({column.sql if column.is_expression else written[column.name]}) as {self.mapped[name].sql}"
                for name, column in mapped.items()
            ),
            f"coalesce(({source.where or 'true'}), false) as is_wanted",
        ]

    def rows(self, numbers: Iterable[int] | None = None) -> str:
        """SQL for the rows of some parts, or of all, with `part_no`, the `mapped` columns and `is_wanted`."""
        parts = " union all ".join(
            f"select {number} as landmark_part_no, * from ({self._selects[number]}) as own"
            for number in (range(len(self._selects)) if numbers is None else numbers)
        )
        named = f"select landmark_part_no, {', '.join(self._named)} from ({parts}) as part"
        return f"(select landmark_part_no as part_no, {', '.join(self._computed)} from ({named}) as named)"

    def columns(self, *names: str | None) -> list[Column]:
        """Those of Landmark's columns that the source has."""
        return [self.mapped[name] for name in names if name in self.mapped]
