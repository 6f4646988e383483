"""A dbt-duckdb plugin that opens the database file: it makes its folder and waits out another process."""

import time
from pathlib import Path
from typing import Any

import duckdb
from dbt.adapters.duckdb.plugins import BasePlugin
from dbt_common.exceptions import DbtRuntimeError

WAIT_SECONDS = 15


class DatabaseHeld(DbtRuntimeError):
    """Another process has the database file open."""


def open_database(
    path: Path, config: dict[str, Any], wait_seconds: float = WAIT_SECONDS
) -> duckdb.DuckDBPyConnection:
    path.parent.mkdir(parents=True, exist_ok=True)
    deadline = time.monotonic() + wait_seconds
    while True:
        try:
            return duckdb.connect(path, config=config)
        except duckdb.IOException as error:
            # Windows words it as a file that "is being used by another process".
            if "Could not set lock" not in str(error) and "another process" not in str(error):
                raise
            if time.monotonic() >= deadline:
                raise DatabaseHeld(
                    f"Landmark: another process has {path} open; waited {wait_seconds:g} seconds. "
                    "Nothing was changed. Close it and try again; point BI tools at the Parquet files in "
                    f"exports/, which never block a build. DuckDB says: {error}"
                ) from None
            time.sleep(0.5)


class Plugin(BasePlugin):
    def initialize(self, plugin_config: dict[str, Any]) -> None:
        self._wait_seconds = float(plugin_config.get("wait_seconds", WAIT_SECONDS))

    def update_connection_config(self, creds: Any, config: dict[str, Any]) -> None:
        # Kept until dbt has a connection of its own, so that nobody takes the file in between.
        self._holder = open_database(Path(creds.path), config, self._wait_seconds)

    def configure_connection(self, conn: duckdb.DuckDBPyConnection) -> None:
        self._holder.close()
