"""What Landmark's Python asks of an engine.

SQL given to a warehouse is portable. It names relations as `{spine}` and values as `$task`, so that users'
text never becomes SQL. A `table` is a name as dbt renders it, quotes included.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import pyarrow as pa

from landmark.engines.files import Files

TIME = pa.timestamp("us")

BatchFunction = Callable[[Iterator[pa.RecordBatch]], Iterator[pa.RecordBatch]]

SQL_TYPES = {
    pa.string(): "string",
    pa.bool_(): "boolean",
    pa.int32(): "int",
    pa.int64(): "bigint",
    pa.float64(): "double",
    TIME: "timestamp",
}


class Warehouse(ABC):
    """An engine's session, and the query behind each relation that SQL may name."""

    def __init__(self, session: Any, relations: Mapping[str, str] | None = None) -> None:
        self._session = session
        self._relations = dict(relations or {})
        # Whether dbt may be running other models in it.
        self.is_shared = False

    @property
    @abstractmethod
    def files(self) -> Files:
        """How this engine opens an input's files."""

    def define(self, name: str, query: str) -> None:
        """Let SQL say `{name}` for `query`, which is taken as it is."""
        self._relations[name] = query

    def frame(self, sql: str, **values: Any) -> Any:
        """The result as a pandas DataFrame."""
        return self.arrow(sql, **values).to_pandas()

    def rows(self, sql: str, **values: Any) -> list[dict[str, Any]]:
        return self.arrow(sql, **values).to_pylist()

    def value(self, sql: str, **values: Any) -> Any:
        """The one cell of a result."""
        return self.arrow(sql, **values)[0][0].as_py()

    @abstractmethod
    def arrow(self, sql: str, **values: Any) -> pa.Table: ...

    @abstractmethod
    def map_batches(self, sql: str, function: BatchFunction, schema: pa.Schema, **values: Any) -> Any:
        """Stream a query's batches through `function`, for a model to return. Run no query afterwards.

        `function` must not use the warehouse, and may be given any part of the rows in any order.
        """

    @abstractmethod
    def table(self, rows: Any, schema: pa.Schema) -> Any:
        """Rows (mappings, a pandas or Arrow table, or what `map_batches` gave) as a model's result, typed even when empty."""

    @abstractmethod
    def define_rows(self, name: str, rows: pa.Table) -> None:
        """Let SQL say `{name}` for rows that Python holds."""

    @abstractmethod
    def keep(self, name: str, query: str) -> str:
        """Run `query` once, as it is written. For this session its rows are `{name}`, and the table returned."""

    @abstractmethod
    def read_parquet(self, name: str, path: Path) -> None:
        """Let SQL say `{name}` for the rows of one file."""

    @abstractmethod
    def write_parquet(self, sql: str, path: Path, **values: Any) -> None: ...

    @abstractmethod
    def execute(self, statement: str) -> None:
        """Run a statement as it is written."""

    @abstractmethod
    def columns(self, table: str) -> list[str]:
        """Empty if there is no such table."""

    @abstractmethod
    def create(self, table: str, schema: pa.Schema) -> None:
        """Make an empty table, and the schema that holds it if need be."""

    @abstractmethod
    def append(self, table: str, sql: str, **values: Any) -> None:
        """Add a query's rows, matched to the table's columns by name. They land whole or not at all."""

    @abstractmethod
    def replace(self, table: str, sql: str, **values: Any) -> None:
        """Put a query's rows, which may come from the table itself, in place of the table's."""

    @abstractmethod
    def transaction(self) -> AbstractContextManager[None]:
        """The writes inside land together, on an engine that can promise that."""

    @abstractmethod
    def stored_tables(self) -> dict[str, str]:
        """Every table that is not a view, with its plain `schema.name`."""

    @abstractmethod
    def relations_in(self, schema: str) -> dict[str, str]:
        """The plain name of each `table` and `view` in a schema, with that word."""

    @abstractmethod
    def quote(self, column: str) -> str: ...

    @abstractmethod
    def sha256(self, text: str) -> str:
        """The SQL for the hash of an expression, in hex."""

    def release_memory(self) -> None:  # noqa: B027
        """Before Python needs much of it. Only an engine in this process has any to give back."""

    def expand(self, sql: str) -> str:
        """`sql` with each relation's query in place of its name."""
        return re.sub(r"\{(\w+)\}", lambda name: f"({self._relations[name[1]]})", sql)

    def _declare(self, schema: pa.Schema) -> str:
        return ", ".join(f"{self.quote(field.name)} {SQL_TYPES[field.type]}" for field in schema)


def to_arrow(rows: Any, schema: pa.Schema) -> pa.Table:
    if isinstance(rows, pa.Table):
        return rows.select(schema.names).cast(schema)
    if hasattr(rows, "iloc"):
        return pa.Table.from_pandas(rows, schema, preserve_index=False) if len(rows) else schema.empty_table()
    return pa.Table.from_pylist(list(rows), schema)
