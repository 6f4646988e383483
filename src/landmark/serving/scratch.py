"""A throwaway copy of a project's database, where dbt can rebuild without touching the real tables."""

import json
import os
import shutil
import subprocess
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

import duckdb
from dbt.cli.resolvers import default_profiles_dir
from dbt.config.runtime import load_profile
from dbt.flags import set_from_args
from dbt_common.context import set_invocation_context
from dbt_common.exceptions import DbtRuntimeError

from landmark.serving.plugin import open_database
from landmark.warehouse import Warehouse


class Scratch:
    def __init__(self, folder: Path, project: Path, profiles: Path | None, target: str | None) -> None:
        self._folder = folder
        self._project = project
        set_invocation_context(os.environ)
        set_from_args(Namespace(profiles_dir=str(profiles or default_profiles_dir())), None)
        credentials: Any = load_profile(str(project), {}, target_override=target).credentials

        original = Path(credentials.path)
        if not original.exists():
            raise DbtRuntimeError(f"Landmark: {original} does not exist. Is LANDMARK_HOME that of the build?")
        # Views name their database after its file.
        self._database = folder / original.name
        with open_database(original, {}) as held:
            held.execute("checkpoint")
        shutil.copyfile(original, self._database)

        output = credentials.to_dict(omit_none=True) | {"type": "duckdb", "path": str(self._database)}
        profile = {"scratch": {"target": "scratch", "outputs": {"scratch": output}}}
        (folder / "profiles.yml").write_text(json.dumps(profile))

    def connect(self) -> duckdb.DuckDBPyConnection:
        return duckdb.connect(self._database, read_only=True)

    def rebuild(self, models: list[str], settings: dict[str, Any]) -> None:
        """Run `models` and what they need, from Landmark's inputs on, with the given settings."""
        variables = {f"landmark_{name}": value for name, value in settings.items()}
        command = [
            *(sys.executable, "-m", "dbt.cli.main", "--quiet", "run", "--full-refresh"),
            *("--select", *(f"package:landmark+,+{model}" for model in models)),
            f"--vars={json.dumps(variables)}",
            f"--project-dir={self._project}",
            f"--profiles-dir={self._folder}",
            "--profile=scratch",
            "--target=scratch",
            f"--target-path={self._folder / 'target'}",
            f"--log-path={self._folder / 'logs'}",
        ]
        ran = subprocess.run(command, capture_output=True, text=True, check=False)
        if ran.returncode:
            raise DbtRuntimeError(f"Landmark: the rebuild failed.\n{ran.stdout or ran.stderr}")


def warehouse_of(session: duckdb.DuckDBPyConnection, **models: str) -> Warehouse:
    """A warehouse that names the given models, in whichever schema each was built."""
    relations = {}
    for name, model in models.items():
        schemas = session.execute(
            "select schema_name from duckdb_tables() where table_name = ?", [model]
        ).fetchall()
        if len(schemas) != 1:
            raise DbtRuntimeError(f"Landmark: the database has {len(schemas)} tables named {model}, not one.")
        relations[name] = f'select * from "{schemas[0][0]}".{model}'
    return Warehouse(session, relations)
