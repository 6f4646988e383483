"""The warehouse of a Python model on Spark."""

import re
import shutil
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema

from landmark.warehouse import BatchFunction, Warehouse, to_arrow


class SparkWarehouse(Warehouse):
    """Only `arrow`, and `rows` and `frame` through it, bring rows to the driver."""

    def arrow(self, sql: str, **values: Any) -> pa.Table:
        return self._execute(sql, values).toArrow()

    def map_batches(self, sql: str, function: BatchFunction, schema: pa.Schema, **values: Any) -> DataFrame:
        return self._execute(sql, values).mapInArrow(function, from_arrow_schema(schema, True))

    def table(self, rows: Any, schema: pa.Schema) -> DataFrame:
        # Spark would drop the rows after an empty chunk, in silence.
        return self._session.createDataFrame(
            to_arrow(rows, schema).combine_chunks(), from_arrow_schema(schema, True)
        )

    def write_parquet(self, sql: str, path: Path, **values: Any) -> None:
        """An executor writes the file, so `path` must mean the same place there."""
        folder = path.absolute().with_name(f"{path.name}s")
        try:
            self._execute(sql, values).repartition(1).write.parquet(f"file:{folder}", mode="overwrite")
            files = list(folder.glob("part-*.parquet"))
            if not files:
                raise RuntimeError(
                    f"Landmark: Spark wrote {folder} where dbt cannot see it. Put LANDMARK_HOME on a file system "
                    "that dbt and every executor mount at the same path."
                )
            files[0].replace(path)
        finally:
            shutil.rmtree(folder, ignore_errors=True)

    def quote(self, column: str) -> str:
        return "`" + column.replace("`", "``") + "`"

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

        return self._session.sql(re.sub(r"\$(\w+)", bind, self._expand(sql)), bound or None)


def views_of(refs: Mapping[str, DataFrame], model: str) -> dict[str, str]:
    """SQL that reads each result of `dbt.ref`. Models share the session, so the views bear the model's name."""
    for name, frame in refs.items():
        frame.createOrReplaceTempView(f"{model}_{name}")
    return {name: f"select * from {model}_{name}" for name in refs}
