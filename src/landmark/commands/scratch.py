"""A throwaway copy of a project's database, where dbt can rebuild without touching the real tables."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

from landmark.build import PROFILES_VARIABLE
from landmark.commands.project import Project
from landmark.engines.duckdb.database import file_of, open_database
from landmark.engines.duckdb.warehouse import DuckDBWarehouse
from landmark.errors import Refusal


class Scratch:
    def __init__(self, folder: Path, project: Project) -> None:
        self._folder = folder
        self._project = project
        profile = project.profile

        original = file_of(profile.credentials)
        if original is None:
            raise Refusal("this works on a copy of a DuckDB file, and the target's database is not one.")
        if not original.exists():
            raise Refusal(f"{original} does not exist. Is LANDMARK_HOME that of the build?")
        # Views name their database after its file.
        self._database = folder / original.name
        with open_database(original, {}) as held:
            held.execute("checkpoint")
        shutil.copyfile(original, self._database)

        # The names stay, since a project may choose its schemas by them.
        output = profile.credentials.to_dict(omit_none=True) | {"type": "duckdb", "path": str(self._database)}
        copy = {"target": profile.target_name, "outputs": {profile.target_name: output}}
        (folder / "profiles.yml").write_text(json.dumps({profile.profile_name: copy}))

    @contextmanager
    def open(self, **models: str) -> Iterator[DuckDBWarehouse]:
        """A warehouse in which SQL can name each of the given models by its key."""
        tables = {name: self._project.models[model] for name, model in models.items()}
        with duckdb.connect(self._database, read_only=True) as session:
            warehouse = DuckDBWarehouse(
                session, {name: f"select * from {table}" for name, table in tables.items()}
            )
            for table in tables.values():
                if not warehouse.columns(table):
                    raise Refusal(f"{table} does not exist. Is --target that of the build?")
            yield warehouse

    def rebuild(self, models: list[str], settings: dict[str, Any]) -> None:
        """Run `models` and what they need, from Landmark's inputs on, with the given settings."""
        variables = self._project.flags["vars"] | {
            f"landmark_{name}": value for name, value in settings.items()
        }
        command = [
            *(sys.executable, "-m", "dbt.cli.main", "--quiet", "run", "--full-refresh"),
            *("--select", *(f"package:landmark+,+landmark__{model}" for model in models)),
            f"--vars={json.dumps(variables, default=str)}",
            f"--project-dir={self._project.flags['project_dir']}",
            f"--profiles-dir={self._folder}",
            f"--profile={self._project.profile.profile_name}",
            f"--target={self._project.profile.target_name}",
            f"--target-path={self._folder / 'target'}",
            f"--log-path={self._folder / 'logs'}",
        ]
        environment = os.environ | {PROFILES_VARIABLE: self._project.profiles.folder}
        ran = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
        if ran.returncode:
            raise Refusal(f"the rebuild failed.\n{ran.stdout or ran.stderr}")
