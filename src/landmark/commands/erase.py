"""Remove customers, and the visitors linked to them, from every table, export and backup, and keep them out."""

import argparse
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import duckdb
import pyarrow as pa

from landmark import engines
from landmark.commands import project
from landmark.commands.ids import addressee, read_ids, spellings
from landmark.commands.project import Project
from landmark.engines.duckdb import database
from landmark.engines.duckdb.warehouse import DuckDBWarehouse
from landmark.engines.warehouse import Warehouse
from landmark.errors import Refusal
from landmark.files import settled
from landmark.state import links
from landmark.state.erasure import id_hash, keep_erased, landmark_tables, purge_files, purge_tables, record
from landmark.state.places import Home, backup_in, copies_in
from landmark.state.remote_erasure import Destinations
from landmark.state.tables import State

_LOGS = ("score_log", "assignment_log", "refusal_log")
_INPUTS = ("stored_events", "typed_attributes", "typed_episodes", "typed_identities")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ids", nargs="*", metavar="ID", help="a customer's or a visitor's id")
    parser.add_argument("--file", type=Path, help="UTF-8 text with one id a line")
    parser.add_argument("--dry-run", action="store_true", help="count the rows, and change nothing")
    project.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    with TemporaryDirectory(prefix="landmark-") as folder:
        return _erase(arguments, Path(folder))


def _erase(arguments: argparse.Namespace, scratch: Path) -> int:
    people, home = read_ids(arguments), project.home()
    projects, failures = _targets(arguments, home)
    destinations = Destinations([each.claimant for each in projects if each.claimant], scratch)
    targets = [
        each
        for each in projects
        if each.computes and (database.file_of(each.profile.credentials) or Path()).exists()
    ]
    if not targets and not backup_in(home.path).exists() and not destinations.folders:
        raise Refusal(
            "\n".join([*failures.values(), *destinations.failures])
            or f"there is no database, and {home.path} holds no backup. Is LANDMARK_HOME that of the build?"
        )

    unseen, customers = set(people), set[str]()
    known_links = links.logged(
        backup_in(folder).file("link_log") for folder in [*home.folders(), *destinations.folders]
    )
    for target in targets:
        with _going_on(target, failures), engines.of_target(target.profile.credentials) as warehouse:
            tables = _tables(warehouse, target)
            for person, spelling in spellings(warehouse, (tables[name] for name in _INPUTS + _LOGS), people):
                unseen.discard(person)
                people.add(spelling)
            current = links.current(warehouse, tables["typed_identities"], tables["stored_events"])
            known_links += current
            customers |= links.customers(warehouse, tables["stored_events"], current)
    for person, spelling in _spellings_in_backups(destinations.folders, set(people)):
        unseen.discard(person)
        people.add(spelling)
    asked = set(map(id_hash, people | set(map(addressee, people))))
    hashes, row_count = asked | links.visitors_of(asked, known_links, customers), 0
    for target in _reached(targets, failures):
        with _going_on(target, failures), engines.of_target(target.profile.credentials) as warehouse:
            row_count = max(row_count, _input_rows(warehouse, target, hashes))

    # Recorded first: if this is cut short, the next build still keeps them out, and erasing again finishes it.
    counts: dict[str, int] = {}
    run_id = str(uuid4())
    for folder in home.folders():
        with settled(folder / "exports"):
            if not arguments.dry_run:
                record(folder, hashes, row_count, run_id)
                shutil.rmtree(copies_in(folder), ignore_errors=True)
            counts |= purge_files(folder, hashes, arguments.dry_run)
    counts |= destinations.clear(hashes, row_count, run_id, arguments.dry_run)
    for target in _reached(targets, failures):
        with _going_on(target, failures):
            counts |= _clear_database(target, home, hashes, arguments.dry_run)

    for place, count in counts.items():
        if count:
            print(f"{count:>9,}  {place}")
    print(
        f"{'Would erase' if arguments.dry_run else 'Erased'} {len(people):,} ids and {len(hashes - asked):,} linked "
        f"visitors: {sum(counts.values()):,} rows in {sum(map(bool, counts.values()))} tables and files."
    )
    if unseen and (targets or destinations.folders):
        print(
            f"No input or score has {', '.join(sorted(unseen)[:10])}{', ...' * (len(unseen) > 10)}. Ids must match exactly."
        )
    print("Your sources, your own models and dbt's logs are not Landmark's to change.")
    for name, failure in failures.items():
        print(
            f"The database of the target '{name}' was not cleared. Erase again once it can be reached, or, if the "
            f"target is retired, delete its database and {home.folder_of(name)}.\n{failure}"
        )
    for failure in destinations.failures:
        print(failure)
    return 1 if failures or destinations.failures else 0


def _spellings_in_backups(folders: list[Path], people: set[str]) -> Iterator[tuple[str, str]]:
    files = [backup_in(folder).file(name) for folder in folders for name in _LOGS]
    with duckdb.connect() as session:
        warehouse = DuckDBWarehouse(session)
        for file in filter(Path.exists, files):
            warehouse.read_parquet("log", file)
            yield from spellings(warehouse, [warehouse.expand("{log}")], people)


def _reached(targets: list[Project], failures: dict[str, str]) -> list[Project]:
    return [target for target in targets if target.profile.target_name not in failures]


@contextmanager
def _going_on(target: Project, failures: dict[str, str]) -> Iterator[None]:
    """One database that is out of reach must not keep the others from being cleared."""
    try:
        yield
    except Exception as error:  # Each engine has errors of its own.
        failures[target.profile.target_name] = str(error)


def _targets(arguments: argparse.Namespace, home: Home) -> tuple[list[Project], dict[str, str]]:
    """The given or default target and every other of this home, and those that dbt lacks."""
    targets, failures = [Project.of(arguments)], {}
    for name in set(home.targets()) - {targets[0].profile.target_name}:
        other = Project.of(arguments, name)
        try:
            targets += [other] if other.profile else []
        except Refusal as error:
            failures[name] = str(error)
    return targets, failures


def _tables(warehouse: Warehouse, target: Project) -> dict[str, str]:
    """Until its next build, a database of format 1 has the inputs beside the history."""
    tables = dict(target.models)
    for name in _INPUTS:
        if not warehouse.columns(tables[name]):
            tables[name] = f"{tables['runs'].rpartition('.')[0]}.{tables[name].rpartition('.')[2]}"
    return tables


def _input_rows(warehouse: Warehouse, target: Project, hashes: set[str]) -> int:
    """What the next build may find missing without a stop."""
    warehouse.define_rows("erasures", pa.table({"id_hash": list(hashes)}))
    found = _tables(warehouse, target)
    tables = [found[name] for name in _INPUTS]
    return sum(purge_tables(warehouse, filter(warehouse.columns, tables), is_dry_run=True).values())


def _clear_database(target: Project, home: Home, hashes: set[str], is_dry_run: bool) -> dict[str, int]:
    models = target.models.values()
    with engines.of_target(target.profile.credentials) as warehouse:
        tables = landmark_tables(warehouse, models)
        warehouse.define_rows("erasures", pa.table({"id_hash": list(hashes)}))
        counts = purge_tables(warehouse, tables, is_dry_run)
        if not is_dry_run:
            state = State(warehouse, target.state)
            state.create()
            keep_erased(state, home, has_new_rows=False)
    if not is_dry_run and (path := database.file_of(target.profile.credentials)):
        database.rewrite(path)
    return {f"{tables[table]} ({target.profile.target_name})": count for table, count in counts.items()}
