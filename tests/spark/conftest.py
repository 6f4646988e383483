import os
import shutil
import time
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from harness import Warehouse
from spark_harness import SETTINGS, SparkWarehouse, write_inputs

os.environ |= {
    "LANDMARK_SPARK": "local[1]",
    "LANDMARK_SPARK_PARTITIONS": "1",
    "SPARK_CONF_DIR": str(Path(__file__).parent),
    # No result may depend on the machine's zone.
    "TZ": "Asia/Tokyo",
}
time.tzset()


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("session") / "spark's home"


@pytest.fixture(scope="session")
def spark(home):
    """The whole DAG, built on Spark."""
    return write_inputs(SparkWarehouse(home, **SETTINGS)).build()


@pytest.fixture(scope="session")
def duck(spark, tmp_path_factory):
    """The same inputs on DuckDB, which is given the models that Spark trained but none of its scores."""
    warehouse = Warehouse(tmp_path_factory.mktemp("duck"), **spark.settings)
    backup = shutil.copytree(spark.home / "exports" / "state", warehouse.home / "backup")
    log = backup / "landmark__score_log.parquet"
    pq.write_table(pq.read_table(log)[:0], log)
    assert warehouse.landmark("restore", "--from", backup).success
    return warehouse.build()
