"""The user's own SQL over a source: which columns it sees, whether it can run, and what types it gives."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from landmark.engines.files import Family, Files, QueryError
from landmark.errors import Refusal
from landmark.plan.inputs import Kind, Source, sql_type
from landmark.plan.sources.columns import Column


def mentioned(sql: str | None, found: Sequence[Column]) -> list[Column]:
    """The columns that some SQL names. Text in single quotes names none."""
    words = re.findall(r"""'[^']*'|"([^"]+)"|`([^`]+)`|(\w+)""", sql or "")
    names = {"".join(parts).lower() for parts in words}
    return [column for column in found if names & {column.name.lower(), column.alias}]


def columns_behind(mapped: Mapping[str, Column], found: Sequence[Column], *names: str) -> list[Column]:
    """The source's columns from which those of Landmark's are copied or computed."""
    behind = []
    for column in (mapped[name] for name in names if name in mapped):
        copied = [each for each in found if each.name == column.name]
        behind += mentioned(column.sql, found) if column.is_expression else copied
    return behind


def visible_columns(found: Sequence[Column], used: Iterable[Column]) -> list[Column]:
    """An entry for each name that the SQL may use, as its `alias`: a column's own, and that in snake case.

    Text that is `used` as a time or a number is seen as one, and has that `kind`. Other entries have none.
    """
    kinds: dict[str, Kind] = {
        column.name: "time" if column.kind == "time" else "double"
        for column in used
        if column.family == "text"
        and column.kind in ("time", "number", "double")
        and not column.is_expression
    }
    taken = {column.name.lower() for column in found}
    visible = []
    for column in found:
        names = [column.name] if column.alias in taken else [column.name, column.alias]
        taken.add(column.alias)
        visible += [replace(column, alias=name, kind=kinds.get(column.name)) for name in names]
    return visible


def named_rows(engine: Files, reader: str, visible: Sequence[Column]) -> str:
    """What can follow `from` for the source's own SQL while it is planned. A plain cast stands in for each conversion."""
    columns = ", ".join(
        (
            f"try_cast(source_table.{column.sql} as {sql_type(column.kind)})"
            if column.kind
            else f"source_table.{column.sql}"
        )
        + f" as {engine.quote(column.alias)}"
        for column in visible
    )
    return f"(select {columns or '*'} from {reader} as source_table) as named"


def describe_expressions(
    engine: Files, source: Source, reader: str, visible: Sequence[Column], mapped: Mapping[str, Column]
) -> dict[str, Column]:
    """`mapped`, with the family of each expression. SQL that the engine rejects is refused, `where` included."""
    named = named_rows(engine, reader, visible)

    def family_of(name: str, sql: str) -> Family:
        try:
            return engine.describe(f"select ({sql}) as described from {named}")[0][1]
        except QueryError as error:
            raise Refusal(
                f"{source.place}: the SQL of `{name}` cannot run. Correct it, and list under `numbers` any text "
                f"column that it uses as a number. The engine says: {error}"
            ) from None

    if source.where:
        family_of("where", source.where)
    return {
        name: replace(column, family=family_of(name, column.sql)) if column.is_expression else column
        for name, column in mapped.items()
    }
