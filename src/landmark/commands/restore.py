"""Restore the models, score history, assignments and runs from the backup in exports/state."""

import argparse
import os
import sys
from pathlib import Path

import duckdb

from landmark.serving.plugin import DatabaseHeld, open_database


class Diverged(Exception):
    """The database and the backup each hold builds that the other lacks."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    home = Path(os.environ.get("LANDMARK_HOME", "warehouse"))
    parser.add_argument(
        "--from", dest="backup", type=Path, default=home / "exports" / "state", help="default: %(default)s"
    )
    parser.add_argument(
        "--database", type=Path, default=home / "landmark.duckdb", help="default: %(default)s"
    )
    parser.add_argument("--schema", default="main", help="the schema of Landmark's models; default: main")


def run(arguments: argparse.Namespace) -> int:
    if not (arguments.backup / "landmark__runs.parquet").exists():
        print(f"Landmark: {arguments.backup} holds no backup. Name the folder with --from.", file=sys.stderr)
        return 1
    try:
        with open_database(arguments.database, {"storage_compatibility_version": "v1.4.0"}) as database:
            added = restore(database, arguments.schema, arguments.backup)
    except (DatabaseHeld, Diverged, duckdb.Error) as error:
        print(f"Landmark: nothing was restored. {getattr(error, 'msg', error)}", file=sys.stderr)
        return 1
    for table, row_count in added.items():
        print(f"{table}: {row_count:,} rows restored")
    print("Run `dbt build` to rebuild everything else.")
    return 0


def restore(database: duckdb.DuckDBPyConnection, schema: str, backup: Path) -> dict[str, int]:
    """Add the builds that each state table lacks, all or none, and count the rows added."""
    quoted = '"' + schema.replace('"', '""') + '"'
    database.begin()
    database.execute(f"create schema if not exists {quoted}")
    added = {}
    # The runs come first: they show whether the two histories are one.
    for path in sorted(backup.glob("landmark__*.parquet"), key=lambda path: path.stem != "landmark__runs"):
        table = f'{quoted}."{path.stem}"'
        database.execute("create or replace temp table saved as from read_parquet(?)", [str(path)])
        database.execute(f"create table if not exists {table} as from saved limit 0")
        missing = f"from saved anti join {table} using (run_id)"
        if path.stem == "landmark__runs":
            clash = f"({missing}) semi join (from {table} anti join saved using (run_id)) using (dataset)"
            if database.sql(f"from {clash} limit 1").fetchall():
                raise Diverged(
                    "The database has builds that the backup lacks, and the other way round, so the same key "
                    "could get two histories. Move the database file away, then restore again."
                )
        ((added[path.stem],),) = database.execute(f"insert into {table} by name {missing}").fetchall()
    database.commit()
    return added
