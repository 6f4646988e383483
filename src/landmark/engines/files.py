"""What planning an input needs from an engine: to open files, and to ask about their columns and values.

The SQL here holds users' file and column names. It goes straight to the session, because a `Warehouse` would
read `{name}` and `$name` in it as placeholders.
"""

import csv
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

Family = Literal["time", "instant", "integer", "fraction", "text", "other"]

# Cells that database exports write for NULL.
NULL_CELLS = ("", "NULL", "\\N")

_FAMILIES: dict[str, Family] = {
    r"(TIMESTAMP|DATE)\w*": "time",
    r"U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?": "integer",
    r"DOUBLE|FLOAT|DECIMAL[\d(, )]*": "fraction",
    r"VARCHAR|STRING": "text",
}
_UNIT_SEPARATOR = "\x1f"


class QueryError(Exception):
    """The engine's own words for why a query failed. The planner adds which source it was reading."""


@dataclass(frozen=True)
class Reader:
    """`sql` can follow `from`, in any session that has first run the `setup` statements."""

    sql: str
    setup: tuple[str, ...] = ()


@dataclass(frozen=True)
class TextFile:
    """One file, and what messages call it."""

    path: str
    encoding: str
    place: str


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
    # What `describe` calls a time that carries its zone.
    instant_type: ClassVar[str]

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
    def list_files(self, pattern: str) -> list[str]:
        """The files that a path or a glob stands for, in order."""

    @abstractmethod
    def read_parquet(self, pattern: str) -> Reader:
        """All the files of a path or a glob, with their columns matched by name."""

    @abstractmethod
    def first_lines(self, file: TextFile, count: int) -> list[str]:
        """The start of a file, blank lines included. The engine reads it, since only it may see the file."""

    @abstractmethod
    def read_csv(self, file: TextFile, layout: Layout) -> Reader:
        """The rows that are not blank, or a `Refusal` if any row cannot be read as it was meant.

        Every cell is text, so that no guess at a type can change an id or swap a day and a month.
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
        if sql_type == self.instant_type:
            return "instant"
        return next((each for pattern, each in _FAMILIES.items() if re.fullmatch(pattern, sql_type)), "other")
