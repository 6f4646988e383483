"""Add a backup's models, score history, assignments and runs to a database.

A build does this by itself from exports/state. Use the command for a backup that is somewhere else.
"""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from landmark import engines
from landmark.commands import project
from landmark.commands.project import Project
from landmark.engines.duckdb.database import open_database
from landmark.engines.duckdb.warehouse import DuckDBWarehouse
from landmark.errors import Refusal
from landmark.files import settled
from landmark.state.backup import Backup
from landmark.state.erasure import keep_erased
from landmark.state.places import backup_in
from landmark.state.tables import DELIVERED, HISTORY, State


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--from", dest="backup", type=Path, help="default: the target's exports/state")
    parser.add_argument(
        "--database", type=Path, help="a DuckDB file; default: landmark.duckdb in LANDMARK_HOME"
    )
    parser.add_argument(
        "--schema", default="main", help="the schema of Landmark's models in it; default: main"
    )
    project.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    home = project.home()
    target = Project.of(arguments).require_engine() if arguments.target or arguments.project_dir else None
    folder = home.folder_of(target.profile.target_name) if target and home.owner() else home.path
    backup = Backup(arguments.backup) if arguments.backup else backup_in(folder)
    with settled(folder / "exports"):
        if not backup.exists():
            raise Refusal(f"{backup.folder} holds no backup. Name the folder with --from.")
        with _state(target, arguments) as state:
            state.create()
            added = backup.restore(state)
            keep_erased(state, home, has_new_rows=True)
    for table, row_count in added.items():
        print(f"landmark__{table}: {row_count:,} rows restored")
    print("Run `dbt build` to rebuild everything else.")
    return 0


@contextmanager
def _state(target: Project | None, arguments: argparse.Namespace) -> Iterator[State]:
    """That of the dbt target, if one is given, or else of a DuckDB file, for which no project is needed."""
    if target:
        tables = target.state
        with engines.of_target(target.profile.credentials) as warehouse:
            yield State(warehouse, tables)
        return
    path = arguments.database or project.home().path / "landmark.duckdb"
    with open_database(path, {"storage_compatibility_version": "v1.4.0"}) as session:
        warehouse = DuckDBWarehouse(session)
        # With the database's name, since a file may be named as its schema is.
        schema = ".".join(
            map(warehouse.quote, [warehouse.value("select current_database()"), arguments.schema])
        )
        yield State(warehouse, {name: f"{schema}.landmark__{name}" for name in HISTORY | DELIVERED})
