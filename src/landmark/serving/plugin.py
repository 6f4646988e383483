"""The dbt-duckdb plugin that profiles name. It makes the database's folder and waits out another process."""

import atexit
import gc
from typing import Any

import duckdb
from dbt.adapters.duckdb.plugins import BasePlugin
from dbt_common.exceptions import DbtRuntimeError

from landmark.engines.duckdb.database import WAIT_SECONDS, file_of, open_database
from landmark.errors import Refusal

# dbt makes millions of short-lived objects beside a large graph, which Python would search again and again, and once
# more as it exits.
gc.set_threshold(50_000)
atexit.register(gc.freeze)


class Plugin(BasePlugin):
    def initialize(self, plugin_config: dict[str, Any]) -> None:
        self._wait_seconds = float(plugin_config.get("wait_seconds", WAIT_SECONDS))
        self._holder: duckdb.DuckDBPyConnection | None = None

    def update_connection_config(self, creds: Any, config: dict[str, Any]) -> None:
        if path := file_of(creds):
            try:
                # Kept until dbt has a connection of its own, so that nobody takes the file in between.
                self._holder = open_database(path, config, self._wait_seconds)
            except Refusal as refusal:
                raise DbtRuntimeError(str(refusal)) from None

    def configure_connection(self, conn: duckdb.DuckDBPyConnection) -> None:
        if self._holder:
            self._holder.close()
