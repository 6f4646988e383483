"""A throwaway copy of a project's database, where dbt can rebuild without touching the real tables."""

import json
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

import duckdb
from dbt.adapters.duckdb.connections import DuckDBConnectionManager
from dbt.cli.main import dbtRunner

from landmark.build import SCRATCH_VARIABLE
from landmark.commands.project import Project
from landmark.engines.duckdb.database import file_of, open_database
from landmark.engines.duckdb.warehouse import DuckDBWarehouse
from landmark.errors import Refusal, without_frames
from landmark.plan.inputs import CONTRACTS


class Scratch:
    """Where nothing has been built, the copy starts empty."""

    def __init__(self, folder: Path, project: Project) -> None:
        self._folder = folder
        self._project = project
        profile = project.profile

        original = file_of(profile.credentials)
        if original is None or project.node("spine").database != original.stem:
            raise Refusal(
                "this works on a copy of a DuckDB file, and Landmark's tables are not in the target's own."
            )
        # Views name their database after its file.
        self._database = folder / original.name
        if original.exists():
            with open_database(original, {}) as held:
                held.execute("checkpoint")
            shutil.copyfile(original, self._database)
        else:
            duckdb.connect(self._database).close()

        # The names stay, since a project may choose its schemas by them.
        output = profile.credentials.to_dict(omit_none=True) | {"type": "duckdb", "path": str(self._database)}
        copy = {"target": profile.target_name, "outputs": {profile.target_name: output}}
        (folder / "profiles.yml").write_text(json.dumps({profile.profile_name: copy}))

    def has(self, *models: str) -> bool:
        with self.open() as warehouse:
            return all(warehouse.columns(self._project.models[model]) for model in models)

    @contextmanager
    def open(self, *models: str, **renamed: str) -> Iterator[DuckDBWarehouse]:
        """A warehouse in which SQL can name each of the given models, by its own name or by its key."""
        tables = {
            name: self._project.models[model]
            for name, model in [*zip(models, models, strict=True), *renamed.items()]
        }
        with duckdb.connect(self._database, read_only=True) as session:
            session.execute("set enable_progress_bar = false")
            warehouse = DuckDBWarehouse(
                session, {name: f"select * from {table}" for name, table in tables.items()}
            )
            for table in tables.values():
                if not warehouse.columns(table):
                    raise Refusal(
                        f"{table} does not exist. Are LANDMARK_HOME and --target those of the build?"
                    )
            yield warehouse

    def rebuild(self, models: Iterable[str], settings: Mapping[str, Any], kept: Sequence[str] = ()) -> None:
        """Run `models` and what they need, from Landmark's inputs on, with the given settings.

        `kept` stay as they are. Without any, no stored feature is reused either.
        """
        variables = self._project.flags["vars"] | {
            f"landmark_{name}": value for name, value in settings.items()
        }
        words = [
            *("run", "--select", *(f"package:landmark+,+landmark__{model}" for model in models)),
            *([f"--exclude=landmark__{model}" for model in kept] or ["--full-refresh"]),
            f"--vars={json.dumps(variables, default=str)}",
            f"--project-dir={self._project.folder}",
            f"--profiles-dir={self._folder}",
            f"--profile={self._project.profile.profile_name}",
            f"--target={self._project.profile.target_name}",
            f"--target-path={self._folder / 'target'}",
            *("--log-level=none", "--log-level-file=none", "--no-write-json"),
        ]
        # Only the inputs and the feature models shape dbt's graph, so it is parsed again only if they differ.
        is_alike = not settings.keys() & {*CONTRACTS, "feature_models"}
        with patch.dict(os.environ, {SCRATCH_VARIABLE: self._project.profiles.folder}):
            ran = dbtRunner(self._project.manifest if is_alike else None).invoke(words)
        if DuckDBConnectionManager._ENV:  # dbt would keep the file open.
            DuckDBConnectionManager.env().close()
        DuckDBConnectionManager.close_all_connections()
        if not ran.success:
            failures = [
                each.message or "" for each in getattr(ran.result, "results", []) if each.status == "error"
            ]
            raise Refusal(without_frames(next(iter(failures), str(ran.exception))).removeprefix("Landmark: "))
