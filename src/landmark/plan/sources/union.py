"""Joins a source's files into one table. Columns are matched file by file, and a file that lacks one is named."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches

from landmark.engines.files import Files, Reader
from landmark.errors import Refusal
from landmark.plan.inputs import Contract, Source
from landmark.plan.sources.columns import Column, describe_columns, name_key
from landmark.plan.sources.mapping import choose_contract, map_columns
from landmark.plan.sources.parts import Part
from landmark.plan.sources.repeats import without_repeats
from landmark.plan.sources.stack import Stack
from landmark.plan.sources.unlike import refuse_unlike


def unite(engine: Files, source: Source, contract: Contract, parts: Sequence[Part]) -> Reader:
    identify = _identifier(parts)
    selects = _selects(engine, source, parts, identify)
    found = describe_columns(engine, f"({' union all '.join(selects)})")
    mapped = map_columns(engine, source, found, choose_contract(source, found, contract))

    sql = {"where": source.where or ""} | {
        name: each.sql for name, each in mapped.items() if each.is_expression
    }
    needs = [(name, [column]) for name, column in mapped.items() if not column.is_expression]
    needs += [(name, choice) for name, text in sql.items() for choice in _choices(text, found)]
    fields = set(map(name_key, source.listed_fields or []))
    needs += [("fields", [column]) for column in found if column.key in fields]
    for name, choice in needs:
        keys = set(map(identify, choice))
        lacking = [
            part for part in parts if not part.is_sparse and keys.isdisjoint(map(identify, part.columns))
        ]
        lacking = [part for part in lacking if engine.query(f"select 1 from {part.reader.sql} limit 1")]
        if lacking:
            raise _lacks(source, contract, name, choice[0], lacking, parts)

    stack = Stack(engine, source, [part.label for part in parts], selects, found, mapped)
    refuse_unlike(engine, source, stack)
    # In the other inputs a repeated row changes nothing.
    reader = without_repeats(engine, source, stack) if source.input == "events" else None
    reader = reader or Reader(f"({' union all '.join(selects)})")
    return replace(
        reader,
        setup=tuple(dict.fromkeys(statement for part in parts for statement in part.reader.setup)),
        notes=(*_first_notes(parts), *reader.notes),
    )


def _first_notes(parts: Sequence[Part]) -> tuple[str, ...]:
    """What is said of many files is said of one, and counted."""
    noted = [part.reader.notes for part in parts if part.reader.notes]
    if len(noted) <= 3:
        return tuple(note for notes in noted for note in notes)
    return tuple(f"{note} {len(noted) - 1} more files have such a note." for note in noted[0])


def _identifier(parts: Sequence[Part]) -> Callable[[Column], str]:
    """What makes two files' columns the same: their key, or their spelling if some file has two with that key."""
    shared = {
        key
        for part in parts
        for key, count in Counter(each.key for each in part.columns).items()
        if count > 1
    }
    return lambda column: column.name.lower() if column.key in shared or not column.key else column.key


def _selects(
    engine: Files, source: Source, parts: Sequence[Part], identify: Callable[[Column], str]
) -> list[str]:
    """For each part, the columns of them all. A column has its first spelling, and is text if its types disagree."""
    alike: dict[str, list[Column]] = {}
    for part in parts:
        for column in part.columns:
            alike.setdefault(identify(column), []).append(column)
    families = {key: {column.family for column in columns} for key, columns in alike.items()}

    def cell(key: str, own: Mapping[str, Column]) -> str:
        if key not in own:
            return "null"
        if families[key] == {"time"}:
            return f"cast({own[key].sql} as timestamp)"
        if len(families[key]) == 1 or families[key] == {"integer", "fraction"}:
            return own[key].sql
        return _as_text(engine, own[key], source.decimal_separator or ".")

    selects = []
    for part in parts:
        own = {identify(column): column for column in part.columns}
        cells = (f"{cell(key, own)} as {columns[0].sql}" for key, columns in alike.items())
        selects.append(f"select {', '.join(cells)} from {part.reader.sql}")
    return selects


def _as_text(engine: Files, column: Column, decimal_separator: str) -> str:
    text = f"cast({column.sql} as string)"
    if column.family == "instant":
        return engine.instant_text(column.sql)
    if column.family == "fraction":
        # An id is written out, unless it is too large to have kept its digits.
        is_whole = f"{column.sql} = floor({column.sql}) and abs({column.sql}) < {2**53}"
        whole = f"cast(cast({column.sql} as bigint) as string)"
        return f"case when {is_whole} then {whole} else replace({text}, '.', '{decimal_separator}') end"
    return text


def _named_in(sql: str, found: Sequence[Column]) -> list[Column]:
    """The columns that the user's SQL names, outside its texts and the names of its functions."""
    words = re.findall(r"""'(?:[^'\\]|\\.)*'|\w+\s*\(|"([^"]+)"|`([^`]+)`|(\w+)""", sql)
    names = {"".join(word).lower() for word in words}
    return [column for column in found if names & {column.name.lower(), column.alias}]


def _choices(sql: str, found: Sequence[Column]) -> list[list[Column]]:
    """Groups of columns of which a file must have one. In `coalesce(a, b)` either will do, and in `coalesce(a, 0)` none."""
    coalesce = re.compile(r'coalesce\s*\(((?:"[^"]*"|`[^`]*`|[^()"`])*)\)', re.IGNORECASE)
    either = [_named_in(arguments, found) for arguments in coalesce.findall(sql)]
    each = [[column] for column in _named_in(coalesce.sub(" ", sql), found)]
    return [columns for columns in either if len(columns) > 1] + each


def _lacks(
    source: Source,
    contract: Contract,
    name: str,
    column: Column,
    lacking: Sequence[Part],
    parts: Sequence[Part],
) -> Refusal:
    part = lacking[0]
    holders = [each for each in parts if any(own.key == column.key for own in each.columns)]
    more = f" {len(lacking) - 1} more lack it, up to {lacking[-1].label}." if len(lacking) > 1 else ""
    remedies = ["Correct the header, or list the files of each layout as a source with its own `columns`."]
    if column.kind:
        theirs = {each.key for each in holders[0].columns}
        unmatched = [each.alias for each in part.columns if each.key not in theirs]
        other = next(iter(get_close_matches(column.alias, unmatched, 1, cutoff=0)), "<other>")
        keys = f'columns: {{{name}: {{sql: "coalesce({column.alias}, {other})"}}}}'
        keys += f", numbers: [{column.alias}, {other}]" if column.kind == "number" else ""
        remedies.append(f"If it is called {other} there, set {keys}.")
        if name not in contract.required:
            remedies.append(f"To do without it, set columns: {{{name}: null}}.")
    return Refusal(
        f"{source.var} {part.label} has no column '{column.name}', which {holders[0].label} has and `{name}` is read "
        f"from. Its columns are: {', '.join(each.name for each in part.columns)}.{more} {' '.join(remedies)}"
    )
