"""The warehouse on DuckDB."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import Any

import duckdb
import pyarrow as pa

from landmark.engines.duckdb.files import DuckDBFiles
from landmark.engines.warehouse import BatchFunction, Warehouse, to_arrow

BATCH_ROWS = 50_000


class DuckDBWarehouse(Warehouse):
    """Threads may share it."""

    def __init__(self, session: Any, relations: Mapping[str, str] | None = None) -> None:
        super().__init__(session, relations)
        self._lock = Lock()

    @property
    def files(self) -> DuckDBFiles:
        return DuckDBFiles(self._session)

    def arrow(self, sql: str, **values: Any) -> pa.Table:
        with self._lock:
            return self._query(sql, values).to_arrow_table()

    def map_batches(self, sql: str, function: BatchFunction, schema: pa.Schema, **values: Any) -> Any:
        reader = self._query(sql, values).to_arrow_reader(BATCH_ROWS)
        return pa.RecordBatchReader.from_batches(schema, function(iter(reader)))

    def table(self, rows: Any, schema: pa.Schema) -> Any:
        return rows if isinstance(rows, pa.RecordBatchReader) else to_arrow(rows, schema)

    def define_rows(self, name: str, rows: pa.Table) -> None:
        self._session.register(f"landmark_rows_{name}", rows)
        self.define(name, f"select * from landmark_rows_{name}")

    def keep(self, name: str, query: str) -> str:
        self.execute(f"create or replace temporary table landmark_kept_{name} as {query}")
        self.define(name, f"select * from landmark_kept_{name}")
        return f"landmark_kept_{name}"

    def read_parquet(self, name: str, path: Path) -> None:
        # DuckDB would take a bracket in a folder's name for a pattern, and an equals sign for a partition.
        pattern = re.sub(r"[*?[]", r"[\g<0>]", str(path.absolute()))
        self.define(name, f"select * from read_parquet({literal(pattern)}, hive_partitioning = false)")

    def write_parquet(self, sql: str, path: Path, **values: Any) -> None:
        target = f"to {literal(str(path.absolute()))} (format parquet, use_tmp_file false)"
        self._write("copy (", sql, f") {target}", values)

    def execute(self, statement: str) -> None:
        self._session.execute(statement).fetchall()

    def columns(self, table: str) -> list[str]:
        try:
            return self._session.sql(f"select * from {table}").columns
        except duckdb.CatalogException:
            return []

    def create(self, table: str, schema: pa.Schema) -> None:
        self.execute(f"create schema if not exists {table.rpartition('.')[0]}")
        self.execute(f"create table {table} ({self._declare(schema)})")

    def append(self, table: str, sql: str, **values: Any) -> None:
        self._write(f"insert into {table} by name ", sql, "", values)

    def replace(self, table: str, sql: str, **values: Any) -> None:
        self._write(f"create or replace table {table} as ", sql, "", values)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        # A connection of its own, since a user's hook may have opened a transaction on dbt's.
        self._session = self._session.cursor()
        self._session.begin()
        try:
            yield
        except BaseException:
            self._session.rollback()
            raise
        self._session.commit()

    def stored_tables(self) -> dict[str, str]:
        names = self._session.sql(
            "select database_name, schema_name, table_name from duckdb_tables() where not temporary"
        ).fetchall()
        return {".".join(map(self.quote, parts)): ".".join(parts[1:]) for parts in names}

    def relations_in(self, schema: str) -> dict[str, str]:
        found = self._session.execute(
            """
            select table_name, case when table_type = 'VIEW' then 'view' else 'table' end
            from information_schema.tables
            where lower(concat(table_catalog, '.', table_schema)) = lower(?)
            """,
            [schema.replace('"', "")],
        )
        return dict(found.fetchall())

    def release_memory(self) -> None:
        """DuckDB keeps every block that it has read, up to its limit, unless the limit is lowered for a moment."""
        if self.is_shared:
            return
        with self._lock:
            limit = self._memory_limit
            # It refuses where the blocks are in use, or the profile has locked its settings.
            with suppress(duckdb.Error):
                self.execute("set memory_limit = '100MB'")
                self.execute(f"set memory_limit = {literal(limit)}")

    @cached_property
    def _memory_limit(self) -> str:
        """Read once, since DuckDB rounds it down."""
        return self._session.execute("select current_setting('memory_limit')").fetchall()[0][0]

    def quote(self, column: str) -> str:
        return '"' + column.replace('"', '""') + '"'

    def sha256(self, text: str) -> str:
        return f"sha256({text})"

    def _query(self, sql: str, values: Mapping[str, Any]) -> Any:
        return self._session.sql(self.expand(sql), params=_used(sql, values) or None)

    def _write(self, before: str, sql: str, after: str, values: Mapping[str, Any]) -> None:
        self._session.execute(before + self.expand(sql) + after, _used(sql, values)).fetchall()


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _used(sql: str, values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: values[name] for name in re.findall(r"\$(\w+)", sql) if name in values}
