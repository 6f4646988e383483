"""Finds a text file's header: the row that holds the names we look for.

A general sniffer goes by the shape of the rows, so it takes a padded title for the header, and gives up on
files with short rows. Knowing the names settles both the header and the delimiter.
"""

import csv
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from landmark.engines.files import Dialect, Layout, distinct_names
from landmark.errors import Refusal
from landmark.plan.inputs import Csv
from landmark.plan.sources.columns import name_key

SEARCHED_LINES = 30
DELIMITERS = (",", ";", "\t", "|")
SPACE = " "


@dataclass(frozen=True)
class _Row:
    """The row that starts at a line, as one delimiter divides it."""

    start: int
    dialect: Dialect
    cells: list[str]
    known_count: int


def known_count(cells: Sequence[str], known_keys: Collection[str]) -> int:
    """`known_keys` are the names that a header may hold, as `name_key` gives them."""
    return len(set(map(name_key, cells)).intersection(known_keys))


def find_layout(lines: Sequence[str], place: str, declared: Csv, known_keys: Collection[str]) -> Layout:
    """The layout that a file's first lines show."""
    if len(declared.quote) > 1 or len(declared.escape or "") > 1:
        raise Refusal(f"{place}: under `csv`, give `quote` and `escape` one character each, or none.")
    if not any(line.strip() for line in lines):
        raise Refusal(f"{place} is empty. Export it again, or remove it.")

    rows = list(_rows(lines, declared, known_keys))
    if not rows:
        raise Refusal(
            f"{place} has no header at line {(declared.skip or 0) + 1}. Correct its quotes, or `skip` under `csv`."
        )
    first = rows[0] if declared.names else _header(rows)
    try:
        preamble = list(first.dialect.rows(lines[: first.start]))
    except csv.Error:
        raise Refusal(
            f"{place}: a line above line {first.start + 1} opens a quote that does not close at the end of its "
            'cell. Correct or remove that line, or set csv: {quote: ""} if the file quotes nothing.'
        ) from None

    is_quoted = bool(declared.quote) and any(declared.quote in line for line in lines[first.start :])
    return Layout(
        first.dialect,
        names=distinct_names(declared.names or first.cells),
        preamble=preamble if declared.names else [*preamble, first.cells],
        is_aligned=first.dialect.delimiter == SPACE and not is_quoted,
    )


def _rows(lines: Sequence[str], declared: Csv, known_keys: Collection[str]) -> Iterator[_Row]:
    """Each row that could be the header, under the delimiter that shows the most names, or else cells."""
    escape = declared.quote if declared.escape is None else declared.escape

    def readings(start: int, delimiters: Sequence[str]) -> Iterator[_Row]:
        for delimiter in delimiters:
            dialect = Dialect(delimiter, declared.quote, escape)
            with suppress(csv.Error):
                cells = next(dialect.rows([lines[start].strip()] if delimiter == SPACE else lines[start:]))
                yield _Row(start, dialect, cells, known_count(cells, known_keys))

    for start, line in enumerate(lines):
        if not line.strip() or declared.skip not in (None, start):
            continue
        if declared.delim:
            rows = list(readings(start, [declared.delim]))
        else:
            rows = [row for row in readings(start, DELIMITERS) if len(row.cells) > 1]
            rows = rows or list(readings(start, [SPACE]))
        if rows:
            yield max(rows, key=lambda row: (row.known_count, len(row.cells)))


def _header(rows: Sequence[_Row]) -> _Row:
    """The first row with two known names. Failing that, the first of the widest, whose names a refusal can list.

    Rows divided by spaces come last, because a title such as "Value by category" is one of those.
    """
    delimited = [row for row in rows if row.dialect.delimiter != SPACE]
    for row in [*delimited, *rows]:
        if row.known_count >= 2:
            return row
    return max(delimited, key=lambda row: len(row.cells), default=rows[0])
