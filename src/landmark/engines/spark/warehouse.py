"""The warehouse on Spark."""

import re
import shutil
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from datetime import datetime
from pathlib import Path
from typing import Any
from uuid import uuid4

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema

from landmark.engines.spark.files import SparkFiles, without_glob
from landmark.engines.spark.session import for_renaming
from landmark.engines.warehouse import BatchFunction, Warehouse, to_arrow
from landmark.errors import Refusal


class SparkWarehouse(Warehouse):
    """Only `arrow`, and `rows` and `frame` through it, bring rows to the driver."""

    @property
    def files(self) -> SparkFiles:
        return SparkFiles(self._session)

    def arrow(self, sql: str, **values: Any) -> pa.Table:
        return self._execute(sql, values).toArrow()

    def map_batches(self, sql: str, function: BatchFunction, schema: pa.Schema, **values: Any) -> DataFrame:
        return self._execute(sql, values).mapInArrow(function, from_arrow_schema(schema, True))

    def table(self, rows: Any, schema: pa.Schema) -> DataFrame:
        if isinstance(rows, DataFrame):
            return rows
        # Spark would drop the rows after an empty chunk, in silence.
        return self._session.createDataFrame(
            to_arrow(rows, schema).combine_chunks(), from_arrow_schema(schema, True)
        )

    def define_rows(self, name: str, rows: pa.Table) -> None:
        self.table(rows, rows.schema).createOrReplaceTempView(f"landmark_rows_{name}")
        self.define(name, f"select * from landmark_rows_{name}")

    def keep(self, name: str, query: str) -> str:
        # A plain view would have every reader plan the whole query again.
        self._session.sql(query).localCheckpoint().createOrReplaceTempView(f"landmark_kept_{name}")
        self.define(name, f"select * from landmark_kept_{name}")
        return f"landmark_kept_{name}"

    def read_parquet(self, name: str, path: Path) -> None:
        view = f"landmark_file_{uuid4().hex}"
        self._session.read.parquet(f"file:{without_glob(str(path.absolute()))}").createTempView(view)
        self.define(name, f"select * from {view}")

    def write_parquet(self, sql: str, path: Path, **values: Any) -> None:
        """An executor writes the file, so `path` must mean the same place there."""
        folder = path.absolute().with_name(f"{path.name}s")
        try:
            self._execute(sql, values).repartition(1).write.parquet(f"file:{folder}", mode="overwrite")
            files = list(folder.glob("part-*.parquet"))
            if not files:
                raise Refusal(
                    f"Spark wrote {folder} where dbt cannot see it. Put LANDMARK_HOME on a file system "
                    "that dbt and every executor mount at the same path."
                )
            files[0].replace(path)
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def execute(self, statement: str) -> None:
        self._session.sql(statement)

    def columns(self, table: str) -> list[str]:
        return self._session.table(table).columns if self._session.catalog.tableExists(table) else []

    def create(self, table: str, schema: pa.Schema) -> None:
        self.execute(f"create schema if not exists {table.rpartition('.')[0]}")
        self.execute(f"create table {table} ({self._declare(schema)}) using parquet")

    def append(self, table: str, sql: str, **values: Any) -> None:
        """One file, so that the append is a single rename."""
        columns = map(self.quote, self.columns(table))
        self._execute(sql, values).select(*columns).repartition(1).write.insertInto(table)

    def replace(self, table: str, sql: str, **values: Any) -> None:
        # The draft's name is new each time: Spark refuses a folder that a killed build left behind.
        draft = f"{table.replace('`', '')}__draft_{uuid4().hex[:8]}"
        self._execute(sql, values).write.format("parquet").saveAsTable(draft)
        self.execute(f"drop table {table}")
        for_renaming(self._session).sql(f"alter table {draft} rename to {table}")

    def transaction(self) -> AbstractContextManager[None]:
        """Parquet tables have none, so callers order their writes such that they can be repeated."""
        return nullcontext()

    def stored_tables(self) -> dict[str, str]:
        return {
            f"{schema}.{name}": f"{schema}.{name}"
            for (schema,) in self._session.sql("show schemas").collect()
            for name, kind in self.relations_in(self.quote(schema)).items()
            if kind == "table"
        }

    def relations_in(self, schema: str) -> dict[str, str]:
        # The list of tables has the views too.
        return {
            row[1]: kind
            for kind in ("table", "view")
            for row in self._session.sql(f"show {kind}s in {schema}").collect()
            if not row["isTemporary"]
        }

    def quote(self, column: str) -> str:
        return "`" + column.replace("`", "``") + "`"

    def sha256(self, text: str) -> str:
        return f"sha2({text}, 256)"

    def _execute(self, sql: str, values: Mapping[str, Any]) -> DataFrame:
        bound = {}

        def bind(match: re.Match[str]) -> str:
            name = match[1]
            if name not in values:
                return match[0]
            # PySpark would read a naive time in the machine's own zone.
            is_time = isinstance(values[name], datetime)
            bound[name] = values[name].isoformat() if is_time else values[name]
            return f"cast(:{name} as timestamp)" if is_time else f":{name}"

        return self._session.sql(re.sub(r"\$(\w+)", bind, self.expand(sql)), bound or None)


def views_of(refs: Mapping[str, DataFrame], model: str) -> dict[str, str]:
    """SQL that reads each result of `dbt.ref`. Models share the session, so the views bear the model's name."""
    for name, frame in refs.items():
        frame.createOrReplaceTempView(f"{model}_{name}")
    return {name: f"select * from {model}_{name}" for name in refs}
