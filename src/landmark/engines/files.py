"""What planning an input needs from an engine: to open files, and to ask about their columns and values.

The SQL here holds users' file and column names. It goes straight to the session, because a `Warehouse` would
read `{name}` and `$name` in it as placeholders.
"""

import csv
import hashlib
import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

import pyarrow as pa

Family = Literal["time", "instant", "integer", "fraction", "text", "other"]

# Cells that database exports write for NULL.
NULL_CELLS = ("", "NULL", "\\N")

# The most that is brought into Python's memory from one file.
MAX_BYTES = 500_000_000

_FAMILIES: dict[str, Family] = {
    r"(TIMESTAMP|DATE)\w*": "time",
    r"U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?": "integer",
    r"DOUBLE|FLOAT|DECIMAL[\d(, )]*": "fraction",
    r"VARCHAR|STRING( COLLATE \S+)?": "text",
}
_UNIT_SEPARATOR = "\x1f"


class QueryError(Exception):
    """The engine's own words for why a query failed. The planner adds which source it was reading."""


class NotPlain(Exception):
    """The engine's own reader would not read a file as it was meant. The text says why, as in "is not UTF-8"."""


@dataclass(frozen=True)
class Reader:
    """`sql` can follow `from`, in any session of this process that has first run the `setup` statements.

    `notes` are sentences for the user on what was assumed or left out in reading. They hold no customer's data.
    `unread` names the columns that were left in another warehouse, and are NULL here. `stamp_zone` is that
    warehouse's own zone.
    """

    sql: str
    setup: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    unread: tuple[str, ...] = ()
    stamp_zone: str | None = None


@dataclass(frozen=True)
class Dialect:
    """How cells are set apart. An empty `quote` means that nothing is quoted."""

    delimiter: str
    quote: str
    escape: str

    def rows(self, lines: Iterable[str]) -> Iterator[list[str]]:
        """The cells of each row. A quote that does not close raises `csv.Error`."""
        # The engines accept a delimiter of several characters and spaces after a closing quote; `csv` does not.
        mark = self.delimiter if len(self.delimiter) == 1 else _UNIT_SEPARATOR
        lines = (line.replace(self.delimiter, mark) for line in lines)
        if self.quote and mark != " ":
            padding = re.compile(f"(?<={re.escape(self.quote)}) +(?={re.escape(mark)}|$)")
            lines = (padding.sub("", line) for line in lines)
        reader = csv.reader(
            (line + "\n" for line in lines),
            delimiter=mark,
            quotechar=self.quote or None,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            escapechar=self.escape if self.escape not in ("", self.quote) else None,
            skipinitialspace=True,
            strict=True,
        )
        return ([cell.replace(mark, self.delimiter) for cell in row] for row in reader)


@dataclass(frozen=True)
class Layout:
    """Where a text file's data starts, and what its columns are called.

    `preamble` holds the rows before the data, with the header last if there is one. A row is several lines
    where a quoted cell holds a line break. With `is_aligned`, runs of spaces set the cells apart.
    """

    dialect: Dialect
    names: list[str]
    preamble: list[list[str]]
    is_aligned: bool


class Files(ABC):
    """One engine's way of reading inputs, on a session of that engine."""

    name_quote: ClassVar[str]
    # A pattern for what `describe` calls a time that carries its zone.
    instant_types: ClassVar[str]

    def __init__(self, session: Any) -> None:
        self._session = session

    @abstractmethod
    def query(self, sql: str) -> list[dict[str, Any]]:
        """Run SQL exactly as it is given. Raises `QueryError`."""

    @abstractmethod
    def literal(self, text: str) -> str:
        """Text as a SQL literal."""

    @abstractmethod
    def matches(self, sql: str, pattern: str) -> str:
        """SQL for whether a regular expression matches part of a text."""

    @abstractmethod
    def replace(self, sql: str, pattern: str, replacement: str) -> str:
        r"""SQL for a text with every match replaced. The replacement names a group as `\1`."""

    @abstractmethod
    def time_pattern(self, pattern: str, place: str) -> str:
        """A `strptime` pattern as this engine spells it, or a `Refusal` if the engine cannot read it."""

    @abstractmethod
    def seconds(self, sql: str, patterns: Sequence[str] = ()) -> str:
        """SQL for the seconds since 1970 of a time, or of text in one of the `time_pattern`s. NULL if it is none."""

    @abstractmethod
    def instant_text(self, sql: str) -> str:
        """SQL for an instant as ISO 8601 text with an offset."""

    @abstractmethod
    def list_files(self, pattern: str) -> list[str]:
        """The files that a path or a glob stands for, in order. A folder stands for all the files under it."""

    @abstractmethod
    def read_bytes(self, path: str) -> bytes | None:
        """A file's content, or None if it is above `MAX_BYTES`. The engine reads it, since only it may see the file."""

    @abstractmethod
    def read_parquet(self, path: str, pieces: Sequence[str]) -> Reader:
        """One table, from a file or from a folder and its `pieces`. Raises `NotPlain`."""

    @abstractmethod
    def read_json(self, path: str) -> Reader:
        """JSON Lines, with a text column for each of `json_columns`."""

    @abstractmethod
    def first_lines(self, path: str, count: int) -> list[str]:
        """The start of a UTF-8 file, blank lines included. Raises `NotPlain`."""

    @abstractmethod
    def read_csv(self, path: str, layout: Layout) -> Reader:
        """The rows of a UTF-8 file that are not blank. Raises `NotPlain`.

        Every cell is text, so that no guess at a type can change an id or swap a day and a month.
        """

    @abstractmethod
    def hold(self, rows: pa.Table, place: str) -> Reader:
        """Rows that Python read, in place of any held earlier for `place`.

        They are customers' rows, so they stay in the engine's memory and end with this process.
        """

    def quote(self, name: str) -> str:
        mark = self.name_quote
        return mark + name.replace(mark, mark * 2) + mark

    def literals(self, texts: Sequence[str]) -> str:
        return ", ".join(map(self.literal, texts))

    def describe(self, query: str) -> list[tuple[str, Family]]:
        """The name of each of a query's columns and the family of its type, without running the query."""
        described = [list(row.values()) for row in self.query(f"describe {query}")]
        return [(name, self._family(sql_type.upper())) for name, sql_type, *_ in described]

    def _family(self, sql_type: str) -> Family:
        if re.fullmatch(self.instant_types, sql_type):
            return "instant"
        return next((each for pattern, each in _FAMILIES.items() if re.fullmatch(pattern, sql_type)), "other")


def json_columns(structure: Mapping[str, Any]) -> dict[str, tuple[str, ...]]:
    """A name such as `properties.total` for each value of nested objects, with the keys that lead to it."""

    def paths(value: Any) -> Iterator[tuple[str, ...]]:
        if isinstance(value, Mapping) and value:
            yield from ((key, *rest) for key in sorted(value) for rest in paths(value[key]))
        else:
            yield ()

    found = [path for path in paths(structure) if path]
    return dict(zip(distinct_names([".".join(path) for path in found]), found, strict=True))


def name_for(definition: str) -> str:
    """A name for a view or table, such that sources which share a session never clash."""
    return f"landmark_file_{hashlib.sha256(definition.encode()).hexdigest()[:32]}"


def distinct_names(cells: Sequence[str]) -> list[str]:
    """Repeated names become value_, value__ and so on: they still match `value`, so using one takes a choice."""
    texts = [cell.strip().replace("\n", " ") or f"column{number}" for number, cell in enumerate(cells, 1)]
    counts = Counter(text.lower() for text in texts)
    names: list[str] = []
    for text in texts:
        name = text
        while counts[text.lower()] > 1 and name.lower() in [*counts, *map(str.lower, names)]:
            name += "_"
        names.append(name)
    return names
