"""What Landmark asks of another warehouse. Each kind is one subclass, which holds only what differs."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Literal

import pyarrow as pa
import pyarrow.parquet as pq

from landmark.errors import Refusal

INSTANT = pa.timestamp("us", "UTC")
# The comment on each table that Landmark has made. It writes to no other.
MARK = "Written by Landmark."

Cause = Literal["login", "missing", "grant", "lost", "other"]


class GuardFailed(Exception):
    """The row that a write depended on is gone, so nothing was written."""


@dataclass(frozen=True)
class Table:
    """Each part is spelled as the warehouse stores it."""

    database: str
    schema: str
    name: str


@dataclass(frozen=True)
class Field:
    """A column, the SQL that reads it, and the type in which it then arrives.

    With `is_numeral` it is a number of no fixed scale, which only text can carry exactly.
    """

    name: str
    sql: str
    type: pa.DataType
    is_numeral: bool = False


@dataclass(frozen=True)
class Change:
    """Delete the rows that meet the SQL condition `delete`, if there is one, and add those that `rows` gives."""

    table: Table
    schema: pa.Schema
    delete: str | None
    rows: Callable[[], Iterator[pa.RecordBatch]]

    def save(self, path: Path) -> int:
        """Write the rows as Parquet, and count them."""
        with pq.ParquetWriter(path, self.schema) as writer:
            for batch in self.rows():
                writer.write_batch(batch)
        return pq.read_metadata(path).num_rows


class Connection(ABC):
    """An open session, made from the credentials of a dbt target."""

    credentials_type: ClassVar[Any]
    # What its client raises.
    errors: ClassVar[tuple[type[Exception], ...]]
    sql_types: ClassVar[dict[pa.DataType, str]]
    # Ends a subquery whose rows are then grouped by day, for a planner that has to be kept from looking into it.
    fence: ClassVar[str] = ""

    def __init__(self, credentials: Any) -> None:
        self._credentials = credentials
        # The zone in which `dbt snapshot` writes the time of its run here.
        self.stamp_zone = "UTC"

    @staticmethod
    @abstractmethod
    def cause(error: Any) -> Cause:
        """Which kind of fault one of `errors` is."""

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def fields(self, table: Table) -> list[Field]:
        """The columns of a table or a view. No row is read."""

    @abstractmethod
    def batches(self, sql: str, schema: pa.Schema) -> Iterator[pa.RecordBatch]:
        """Stream a query's rows, whose columns are those of `schema` in order. It raises if they break off."""

    @abstractmethod
    def row_hash(self, columns: Sequence[str]) -> str:
        """SQL for a whole number below 2^32 in size that changes with any of the columns."""

    @abstractmethod
    def comments(self, database: str, schema: str) -> dict[str, str | None]:
        """Each table and view of a schema, by name, with its comment. Empty if there is no such schema."""

    @abstractmethod
    def execute(self, statement: str) -> int:
        """Run a statement, and count the rows that it changed."""

    @abstractmethod
    def create(self, table: Table, columns: str, rows: str | None = None) -> None:
        """Make a table that bears the `MARK`, and its schema, unless they exist. `rows` is a query that fills it."""

    @abstractmethod
    def write(self, prepare: Callable[[], None], guard: tuple[Table, str], changes: Sequence[Change]) -> None:
        """Call `prepare`, which makes tables and columns. Then make the changes, all or none.

        `guard` is a table and a condition. The one row that meets it is deleted first, or else nothing is written.
        Of two sessions with the same guard, one therefore fails.
        """

    def stored_name(self, name: str) -> str:
        """How the warehouse spells a name that dbt is given without quotes."""
        return name

    def quote(self, name: str) -> str:
        return '"' + name.replace('"', '""') + '"'

    def literal(self, text: str) -> str:
        return "'" + text.replace("\\", "\\\\").replace("'", "\\'").replace("\n", "\\n") + "'"

    def sql(self, table: Table) -> str:
        return ".".join(map(self.quote, (table.database, table.schema, table.name)))

    def as_text(self, sql: str) -> str:
        return f"cast({sql} as {self.sql_types[pa.string()]})"

    def column(self, name: str) -> str:
        """One of the columns that Landmark has made."""
        return self.quote(self.stored_name(name))

    def declare(self, field: pa.Field) -> str:
        return f"{self.column(field.name)} {self.sql_types[field.type]}"

    def locate(self, written: str) -> Table:
        """The table that `table`, `schema.table` or `database.schema.table` names. The profile supplies the rest."""
        parts = [
            quoted.replace('""', '"') or self.stored_name(plain.strip())
            for quoted, plain in re.findall(r'"((?:[^"]|"")+)"|([^."]+)', written.replace("`", ""))
        ]
        if not 1 <= len(parts) <= 3:
            raise Refusal(f"'{written}' names no table. Write schema.table, or database.schema.table.")
        defaults = map(self.stored_name, (self._credentials.database, self._credentials.schema))
        return Table(*[*defaults][: 3 - len(parts)], *parts)

    def rows(self, sql: str, schema: pa.Schema) -> list[dict[str, Any]]:
        return [row for batch in self.batches(sql, schema) for row in batch.to_pylist()]


def conformed(batch: pa.RecordBatch, schema: pa.Schema) -> pa.RecordBatch:
    """A client's batch, with the names and the types of `schema`. A cast that would change a value raises."""
    return batch.rename_columns(schema.names).cast(schema)
