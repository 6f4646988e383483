"""DuckDB and Spark behind one interface. Only this module chooses between them."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from landmark.engines.duckdb.database import session_of
from landmark.engines.duckdb.warehouse import DuckDBWarehouse
from landmark.engines.warehouse import Warehouse


def of_model(session: Any, model: str, refs: Mapping[str, Any]) -> Warehouse:
    """The warehouse of a Python model, in which each result of `dbt.ref` can be named by its key."""
    if type(session).__module__.startswith("pyspark."):
        from landmark.engines.spark.warehouse import SparkWarehouse, views_of

        return SparkWarehouse(session, views_of(refs, model))
    return DuckDBWarehouse(session, {name: relation.sql_query() for name, relation in refs.items()})


@contextmanager
def of_target(credentials: Any) -> Iterator[Warehouse]:
    """The warehouse of a dbt target, outside a build."""
    if credentials.type == "sparksession":
        from landmark.engines.spark.warehouse import SparkWarehouse

        yield SparkWarehouse(credentials.session())
    else:
        with session_of(credentials) as session:
            yield DuckDBWarehouse(session)
