"""Runs dbt on this checkout against a scratch warehouse."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from io import StringIO
from pathlib import Path
from unittest.mock import patch

import duckdb
import pandas as pd
import pytest
from dbt.adapters.duckdb.connections import DuckDBConnectionManager
from dbt.cli.main import dbtRunner
from dbt.contracts.graph.manifest import Manifest

from landmark import cli
from landmark.commands.project import Project

ROOT = Path(__file__).parents[2]
WORK = "main_landmark_work"
# The columns of `landmark__build` that only other warehouses need, for a test that makes that row itself.
ELSEWHERE = {"project": "shop", "profile": "shop", "profiles_dir": ".", "not_published": ""}

# Parsing takes longer than a small build, so builds whose DAG is the same share one manifest.
_manifests = {}
_relations = {}
_read_models = Project.models.func


def _models(project):
    """Likewise for the commands. No var moves a model."""
    place = tuple(word for word in project.words if not word.startswith("--vars"))
    if place not in _relations:
        _relations[place] = _read_models(project)
    return _relations[place]


@dataclass
class Outcome:
    success: bool
    statuses: dict
    log: str


class Warehouse:
    """A LANDMARK_HOME and the vars of its builds. Vars are named without their `landmark_` prefix."""

    def __init__(self, home, project=ROOT, target=None, **settings):
        self.home = Path(home)
        self.home.mkdir(parents=True, exist_ok=True)
        self.project = Path(project)
        self.target = target
        self.settings = settings

    def write(self, name, rows, is_zoned=True):
        """Save rows (a DataFrame or a list of dicts) as the Parquet file behind the input var `name`.

        Times are saved as instants in UTC. With `is_zoned=False` they have no zone, and a midnight is a date.
        """
        path, frame = self.home / f"{name}.parquet", pd.DataFrame(rows)
        times = {
            column: frame[column].astype("datetime64[us]").dt.tz_localize("UTC" if is_zoned else None)
            for column in frame.select_dtypes("datetime")
        }
        frame.assign(**times).to_parquet(path, index=False)
        self.settings[name] = str(path)
        return self

    def dbt(self, *command, **settings):
        """Run a dbt command in this process."""
        lines = []

        def listen(event):
            if event.info.level != "debug":
                lines.append(event.info.msg)

        def invoke(words, manifest=None):
            flags = [*self.flags(**settings), "--log-level=none", "--log-level-file=none", "--no-write-json"]
            with patch.dict(os.environ, LANDMARK_HOME=str(self.home)):
                result = dbtRunner(manifest, [listen]).invoke([*words, *flags])
            if DuckDBConnectionManager._ENV:  # dbt would keep the file open and locked
                DuckDBConnectionManager.env().close()
            DuckDBConnectionManager.close_all_connections()
            return result

        shape = self._dag_shape(self.settings | settings)
        if shape not in _manifests:
            parsed = invoke(["parse", "--no-partial-parse"])
            if not parsed.success:
                return Outcome(False, {}, "\n".join([*lines, str(parsed.exception)]))
            _manifests[shape] = parsed.result.to_msgpack()
        manifest = Manifest.from_msgpack(_manifests[shape])
        manifest.build_flat_graph()
        ran = invoke(command, manifest)
        results = [row for row in getattr(ran.result, "results", []) if hasattr(row, "node")]
        statuses = {row.node.name: str(row.status) for row in results}
        return Outcome(ran.success, statuses, "\n".join([*lines, str(ran.exception or "")]))

    def build(self, *models, **settings):
        """Build everything, or only the named models and what they need; the build must succeed."""
        command = ["run", "--select", *(f"+{model}" for model in models)] if models else ["build"]
        outcome = self.dbt(*command, **settings)
        assert outcome.success, outcome.log
        return self

    def spawn(self, *command, **settings):
        """Start dbt as a process of its own, with its output on one pipe."""
        return subprocess.Popen(
            [Path(sys.executable).with_name("dbt"), *command, *self.flags(**settings)],
            env=os.environ | {"LANDMARK_HOME": str(self.home)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def landmark(self, command, *words, **settings):
        """Run a command of `landmark` in this process."""
        with (
            patch.dict(os.environ, LANDMARK_HOME=str(self.home)),
            patch.object(Project, "models", property(_models)),
            redirect_stdout(StringIO()) as printed,
            redirect_stderr(printed),
            pytest.raises(SystemExit) as ended,
        ):
            cli.main([command, *map(str, words), *self._places(), self._vars(settings)])
        return Outcome(ended.value.code == 0, {}, printed.getvalue())

    def connect(self):
        """A connection that finds a table in either schema."""
        connection = duckdb.connect(self.home / f"{self.target or 'landmark'}.duckdb")
        if connection.sql(f"from duckdb_schemas() where schema_name = '{WORK}'").fetchall():
            connection.execute(f"set search_path = 'main,{WORK}'")
        return connection

    def query(self, sql, *parameters):
        with self.connect() as connection:
            return connection.execute(sql, parameters).df()

    def files(self, folder="."):
        """The bytes of what people and their tools read: all but the databases, the inputs and dbt's own files."""
        root = self.home / folder
        paths = [*root.glob("exports/**/*"), *root.glob("report.html"), *root.glob("sent_alerts/*")]
        return {str(path.relative_to(root)): path.read_bytes() for path in paths if path.is_file()}

    def flags(self, **settings):
        return [
            *self._places(),
            f"--target-path={self.home / 'target'}",
            f"--log-path={self.home / 'logs'}",
            self._vars(settings),
            "--no-use-colors",
        ]

    def _vars(self, settings):
        variables = {f"landmark_{name}": value for name, value in (self.settings | settings).items()}
        return f"--vars={json.dumps(variables)}"

    def _places(self):
        profiles = self.project if self.target else ROOT
        return [
            f"--project-dir={self.project}",
            f"--profiles-dir={profiles}",
            *[f"--target={self.target}"] * bool(self.target),
        ]

    def _dag_shape(self, settings):
        edges = [settings.get(name) for name in ("feature_models", "dbt_utils")]
        # In another project an input may be a model, which is an edge too.
        inputs = None if self.project == ROOT else settings.get("events")
        return repr((self.project, self.target, "events" in settings, edges, inputs))


def host_project(folder, **models):
    """A user's project with Landmark installed as a package, and `models` (name to SQL) of its own."""
    (folder / "models").mkdir(parents=True)
    (folder / "dbt_project.yml").write_text(
        "name: shop\nprofile: landmark\nflags: {send_anonymous_usage_stats: false}\n"
    )
    for name, sql in models.items():
        (folder / "models" / f"{name}.sql").write_text(sql)
    package = folder / "dbt_packages" / "landmark"
    for part in ("macros", "models", "python_models", "seeds", "tests"):
        shutil.copytree(ROOT / part, package / part, ignore=shutil.ignore_patterns("python"))
    shutil.copy(ROOT / "dbt_project.yml", package)
    return folder


def outside_data(name):
    """A folder of the public data sets, or a skip where they are not at hand."""
    if "LANDMARK_DATA" not in os.environ:
        pytest.skip("LANDMARK_DATA is unset; point it at the folder of public data sets")
    return Path(os.environ["LANDMARK_DATA"]) / name
