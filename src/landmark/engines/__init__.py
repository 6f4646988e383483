"""DuckDB and Spark behind one interface. Only this module chooses between them."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from landmark.engines.duckdb.database import session_of
from landmark.engines.duckdb.warehouse import DuckDBWarehouse
from landmark.engines.warehouse import Warehouse
from landmark.errors import Refusal


def of_model(session: Any, model: str, refs: Mapping[str, Any]) -> Warehouse:
    """The warehouse of a Python model, in which each result of `dbt.ref` can be named by its key."""
    if type(session).__module__.startswith("pyspark."):
        from landmark.engines.spark.warehouse import SparkWarehouse, views_of

        return SparkWarehouse(session, views_of(refs, model))
    return _exact(DuckDBWarehouse(session, {name: relation.sql_query() for name, relation in refs.items()}))


@contextmanager
def of_target(credentials: Any) -> Iterator[Warehouse]:
    """The warehouse of a dbt target, outside a build."""
    if credentials.type == "sparksession":
        from landmark.engines.spark.warehouse import SparkWarehouse

        yield SparkWarehouse(credentials.session())
    else:
        with session_of(credentials) as session:
            yield _exact(DuckDBWarehouse(session))


def _exact(warehouse: Warehouse) -> Warehouse:
    """The warehouse, provided that the profile's settings leave texts equal only where they are the same."""
    if warehouse.value("select 'a' = 'A' or 'e' = 'é'"):
        raise Refusal(
            "the profile sets a default_collation, under which ids and values that differ would count as one. "
            "Remove that setting, or give Landmark a target that lacks it."
        )
    return warehouse
