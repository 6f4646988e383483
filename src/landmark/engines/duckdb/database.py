"""The database as a file: opening it, and writing it afresh."""

import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

from landmark.engines.duckdb.warehouse import DuckDBWarehouse, literal
from landmark.errors import Refusal
from landmark.files import replacing

WAIT_SECONDS = 15


def file_of(credentials: Any) -> Path | None:
    """None for a database that is not a local file: in memory, MotherDuck, DuckLake, a URL, or on Spark."""
    # One letter before the colon is a Windows drive.
    if credentials.type != "duckdb" or not credentials.path or re.match(r":|[\w+.-]{2,}:", credentials.path):
        return None
    return Path(credentials.path)


def open_database(
    path: Path, config: dict[str, Any], wait_seconds: float = WAIT_SECONDS
) -> duckdb.DuckDBPyConnection:
    """Open the file, making its folder and waiting out another process."""
    path.parent.mkdir(parents=True, exist_ok=True)
    deadline = time.monotonic() + wait_seconds
    while True:
        try:
            return duckdb.connect(path, config=config)
        except (duckdb.IOException, duckdb.SerializationException, duckdb.InternalException) as error:
            # DuckDB has no class of error for a lock. The second wording is that of Windows.
            if "Could not set lock" not in str(error) and "another process" not in str(error):
                raise Refusal(
                    f"{path} cannot be opened. If it is damaged, move it and any {path.name}.wal away: the next "
                    f"build restores the models and the history from the backup in exports/state. DuckDB says: {error}"
                ) from None
            if time.monotonic() >= deadline:
                raise Refusal(
                    f"another process has {path} open; waited {wait_seconds:g} seconds. "
                    "Nothing was changed. Close it and try again; point BI tools at the Parquet files in "
                    f"exports/, which never block a build. DuckDB says: {error}"
                ) from None
            time.sleep(0.5)


@contextmanager
def session_of(credentials: Any) -> Iterator[Any]:
    """A connection as dbt would make it, with the profile's extensions and attachments."""
    from dbt.adapters.duckdb import environments

    if (path := file_of(credentials)) and path.exists():
        open_database(path, credentials.config_options or {}).close()
    environment: Any = environments.create(credentials)
    handle = environment.handle()
    try:
        yield handle.cursor()
    finally:
        handle.close()
        environment.close()


def rewrite(path: Path) -> None:
    """Copy the live rows to a new file. A deleted row's bytes stay in the old one until its block is reused."""
    path = path.resolve()
    with replacing(path) as draft, open_database(path, {}) as session:
        ((name, tags),) = session.sql(
            "select database_name, tags from duckdb_databases() where database_name = current_database()"
        ).fetchall()
        version = literal(tags["storage_version"].rstrip("+"))
        draft.unlink(missing_ok=True)
        session.execute(f"attach {literal(str(draft))} as landmark_afresh (storage_version {version})")
        session.execute(f"copy from database {DuckDBWarehouse(session).quote(name)} to landmark_afresh")
        session.execute("detach landmark_afresh")
        shutil.copymode(path, draft)


def warehouses_in(folder: Path) -> Iterator[DuckDBWarehouse]:
    """Each database file of a folder that can be read now."""
    for path in sorted(folder.glob("*.duckdb")):
        try:
            session = duckdb.connect(path, read_only=True)
        except duckdb.Error:
            continue
        with session:
            yield DuckDBWarehouse(session)
