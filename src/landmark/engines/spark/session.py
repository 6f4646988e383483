"""The one Spark session of a dbt process."""

import atexit
import os
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path
from threading import Lock
from urllib.parse import urlparse
from urllib.request import url2pathname

from dbt_common.exceptions import DbtRuntimeError
from pyspark.logger import PySparkLogger
from pyspark.sql import SparkSession

# Results depend on these, so a profile cannot change them.
REQUIRED = {
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.timestampType": "TIMESTAMP_NTZ",
    "spark.sql.legacy.timeParserPolicy": "CORRECTED",
    # Newer releases of dbt-spark turn it off themselves, and older ones do not.
    "spark.sql.ansi.enabled": "false",
    # Spark would expand ${env:NAME} inside users' text.
    "spark.sql.variable.substitute": "false",
    # Links are followed by recursion, and there may be more than the million rows that Spark allows it.
    "spark.sql.cteRecursionRowLimit": "-1",
    # Under version 1, the next append would also commit the files that a killed one left behind.
    "mapreduce.fileoutputcommitter.algorithm.version": "2",
}

# Planning a query with hundreds of feature columns takes longer than running it otherwise.
PLANNING = {
    "spark.sql.constraintPropagation.enabled": "false",
    "spark.sql.maxPlanStringLength": "10000",
    "spark.sql.ui.explainMode": "simple",
}

LOOPBACK = {
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.host": "127.0.0.1",
    "spark.ui.enabled": "false",
}

_lock = Lock()
_started: dict[tuple[str, Path], SparkSession] = {}


def open_session(address: str, home: Path, settings: Mapping[str, str]) -> SparkSession:
    """The session for a master, or for a Spark Connect address (`sc://`), started on first use."""
    key = (address, home.resolve())
    with _lock:
        if key not in _started:
            if address.startswith("sc://"):
                session = (
                    SparkSession.builder.remote(address).config(map={**PLANNING, **settings}).getOrCreate()
                )
            else:
                session = _start_driver(address, key[1] / "spark", settings)
            for name, value in REQUIRED.items():
                session.conf.set(name, value)
            # dbt reports each error itself, and expects some.
            PySparkLogger.getLogger("SQLQueryContextLogger").disabled = True
            _started[key] = session
        return _started[key]


def for_renaming(session: SparkSession) -> SparkSession:
    """A session that can rename any table.

    While `timestamp` means `timestamp_ntz`, Spark 4.2 misreads the metastore's entry for a column of instants, and
    cannot rename its table. The setting is changed in another session, so that no other thread's query sees it.
    """
    if not session.version.startswith("4.2."):
        return session
    # Spark Connect has only the first.
    other = session.cloneSession() if hasattr(session, "cloneSession") else session.newSession()
    other.conf.set("spark.sql.timestampType", "TIMESTAMP_LTZ")
    return other


def _start_driver(master: str, folder: Path, settings: Mapping[str, str]) -> SparkSession:
    java_home = os.environ.get("JAVA_HOME")
    if not shutil.which(Path(java_home, "bin", "java") if java_home else "java"):
        raise DbtRuntimeError(
            "Landmark: Spark needs Java 17 or later. Install it, and put it on PATH or set JAVA_HOME."
        )

    is_local = master.startswith("local")
    if is_local:
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    folder.mkdir(parents=True, exist_ok=True)
    own = {
        "spark.master": master,
        "spark.app.name": "landmark",
        "spark.log.level": "ERROR",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.warehouse.dir": str(folder / "tables"),
        "spark.hadoop.javax.jdo.option.ConnectionURL": f"jdbc:derby:{folder / 'metastore'};create=true",
        "spark.driver.defaultJavaOptions": f'"-Dderby.stream.error.file={folder / "derby.log"}"',
    }
    local = LOOPBACK | {"spark.local.dir": str(folder / "tmp")} if is_local else {}
    session = (
        SparkSession.builder.config(map={**own, **local, **PLANNING, **settings})
        .enableHiveSupport()
        .getOrCreate()
    )
    atexit.register(session.stop)
    if "spark.sql.warehouse.dir" not in settings:
        _claim_metastore(session, folder)
    return session


def _claim_metastore(session: SparkSession, folder: Path) -> None:
    """The metastore holds absolute paths, so a build in a copied folder would rewrite the original's tables."""
    try:
        location = session.catalog.getDatabase("default").locationUri
    except Exception as error:
        raise DbtRuntimeError(
            f"Landmark: cannot open {folder / 'metastore'}, which serves one process at a time. Nothing was "
            f"changed. Let the other build or Spark shell end, and try again. Spark says: {str(error)[:300]}"
        ) from None
    tables = Path(url2pathname(urlparse(location).path))
    if tables != folder / "tables":
        raise DbtRuntimeError(
            f"Landmark: the metastore in {folder} keeps its tables in {tables}. Spark's folder cannot be moved "
            "or copied: put it back, or remove the copy, and the next build restores the history from the backup."
        )
