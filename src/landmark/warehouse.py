"""The one place where Python models touch the engine.

SQL given to a warehouse is portable. It names relations as `{spine}` and values as `$task`, so that users'
text never becomes SQL.
"""

import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from threading import Lock
from typing import Any

import pyarrow as pa
from dbt.adapters.events.logging import AdapterLogger

BATCH_ROWS = 50_000
DEMO = "demo"
TIME = pa.timestamp("us")

BatchFunction = Callable[[Iterator[pa.RecordBatch]], Iterator[pa.RecordBatch]]

_logger = AdapterLogger("Landmark")


@dataclass(frozen=True)
class Build:
    """The row of `landmark__settings`."""

    run_id: str
    run_started_at: datetime
    dataset: str
    home: Path
    settings: dict[str, Any]

    @property
    def is_demo(self) -> bool:
        return self.dataset == DEMO


class Warehouse:
    """A DuckDB session, and the SQL behind each relation that a model may name. Threads may share it."""

    def __init__(self, session: Any, relations: Mapping[str, str]) -> None:
        self._session = session
        self._relations = relations
        self._lock = Lock()

    @cached_property
    def build(self) -> Build:
        (row,) = self.rows("select * from {settings}")
        return Build(**row | {"home": Path(row["home"]), "settings": json.loads(row["settings"])})

    def has(self, relation: str) -> bool:
        """Whether a relation can be named; a state table cannot until its first build."""
        return relation in self._relations

    def arrow(self, sql: str, **values: Any) -> pa.Table:
        with self._lock:
            return self._execute(sql, values).to_arrow_table()

    def frame(self, sql: str, **values: Any) -> Any:
        """The result as a pandas DataFrame."""
        return self.arrow(sql, **values).to_pandas()

    def rows(self, sql: str, **values: Any) -> list[dict[str, Any]]:
        return self.arrow(sql, **values).to_pylist()

    def map_batches(self, sql: str, function: BatchFunction, schema: pa.Schema, **values: Any) -> Any:
        """Stream a query's batches through `function`, for a model to return. Run no query afterwards.

        `function` must not use the warehouse, and may be given any part of the rows in any order.
        """
        reader = self._execute(sql, values).to_arrow_reader(BATCH_ROWS)
        return pa.RecordBatchReader.from_batches(schema, function(iter(reader)))

    def table(self, rows: Any, schema: pa.Schema) -> Any:
        """Rows (mappings, a DataFrame or an Arrow table) as a model's result, typed even when empty."""
        return to_arrow(rows, schema)

    def write_parquet(self, sql: str, path: Path, **values: Any) -> None:
        target = str(path.absolute()).replace("'", "''")
        copy = f"copy ({self._expand(sql)}) to '{target}' (format parquet, use_tmp_file false)"
        self._session.execute(copy, _used(sql, values)).fetchall()

    def quote(self, column: str) -> str:
        return '"' + column.replace('"', '""') + '"'

    def _execute(self, sql: str, values: Mapping[str, Any]) -> Any:
        return self._session.sql(self._expand(sql), params=_used(sql, values) or None)

    def _expand(self, sql: str) -> str:
        return re.sub(r"\{(\w+)\}", lambda name: f"({self._relations[name[1]]})", sql)


def connect(dbt: Any, session: Any, **refs: Any) -> Warehouse:
    """The warehouse of a Python model. `refs` are results of `dbt.ref`, `settings` among them.

    Each state table that exists can be named as well, by its model's name: a ref to it could close a cycle.
    """
    state = {name: f"select * from {table}" for name, table in dbt.landmark["state"].items()}
    if type(session).__module__.startswith("pyspark."):
        from landmark.spark.warehouse import SparkWarehouse, views_of

        return SparkWarehouse(session, state | views_of(refs, dbt.this.identifier))
    return Warehouse(session, state | {name: relation.sql_query() for name, relation in refs.items()})


def to_arrow(rows: Any, schema: pa.Schema) -> pa.Table:
    if isinstance(rows, pa.Table):
        return rows.select(schema.names).cast(schema)
    if hasattr(rows, "iloc"):
        return pa.Table.from_pandas(rows, schema, preserve_index=False) if len(rows) else schema.empty_table()
    return pa.Table.from_pylist(list(rows), schema)


def progress(message: str) -> None:
    """Show a line in dbt's output."""
    # dbt would read braces in users' text as placeholders.
    _logger.info("{}", message)


def threads() -> int:
    """The cores that a model's own work may use. dbt runs one model at a time, so that is all of them."""
    available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return int(os.environ.get("OMP_NUM_THREADS") or available or 1)


def _used(sql: str, values: Mapping[str, Any]) -> dict[str, Any]:
    names: Iterable[str] = re.findall(r"\$(\w+)", sql)
    return {name: values[name] for name in names if name in values}
