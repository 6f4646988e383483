"""What holds whichever PySpark and dbt-spark are installed."""

import pytest

from landmark.engines.spark.session import open_session
from landmark.engines.spark.warehouse import SparkWarehouse


@pytest.fixture(scope="module")
def session(home):
    return open_session("local[1]", home, {})


def test_a_bad_cast_gives_null(session):
    assert session.sql("select cast('x' as int) as number").first().number is None


def test_a_table_of_instants_is_replaced(session):
    table = "default.instants"
    session.sql(f"create table {table} using parquet as select 1 as number, current_timestamp() as seen_at")
    assert session.table(table).first().number == 1

    SparkWarehouse(session, {}).replace(table, f"select 2 as number, seen_at from {table}")

    assert session.table(table).first().number == 2
    assert session.table(table).dtypes == [("number", "int"), ("seen_at", "timestamp")]
    assert session.conf.get("spark.sql.timestampType") == "TIMESTAMP_NTZ"
    session.sql(f"drop table {table}")
