"""Remove customers, and the visitors linked to them, from every table, export and backup, and keep them out."""

import argparse
import csv
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from uuid import uuid4

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from landmark import engines
from landmark.commands import project
from landmark.commands.project import Project
from landmark.engines.duckdb import database
from landmark.engines.duckdb.warehouse import DuckDBWarehouse
from landmark.engines.warehouse import Warehouse
from landmark.errors import Refusal
from landmark.files import replacing, settled
from landmark.state import links
from landmark.state.erasure import id_hash, keep_erased, landmark_tables, purge_files, purge_tables
from landmark.state.places import Home, backup_in
from landmark.state.tables import HISTORY, State

_BLANKS = " \t\r\n\u00a0\u200b\u202f\u3000\ufeff"
_INPUTS = ("stored_events", "typed_attributes", "typed_episodes", "typed_identities")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ids", nargs="*", metavar="ID", help="a customer's or a visitor's id")
    parser.add_argument("--file", type=Path, help="UTF-8 text with one id a line")
    parser.add_argument("--dry-run", action="store_true", help="count the rows, and change nothing")
    project.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    people, home = _read_ids(arguments), project.home()
    targets, failures = _targets(arguments, home)
    if not targets and not backup_in(home.path).exists():
        raise Refusal(
            "\n".join(failures.values())
            or f"there is no database, and {home.path} holds no backup. Is LANDMARK_HOME that of the build?"
        )

    unseen = set(people)
    for target in targets:
        with _going_on(target, failures), engines.of_target(target.profile.credentials) as warehouse:
            for person, spelling in _spellings(warehouse, target, people):
                unseen.discard(person)
                people.add(spelling)
    asked = set(map(id_hash, people))
    hashes, row_count = asked | _logged_visitors(home, asked), 0
    for target in _reached(targets, failures):
        with _going_on(target, failures), engines.of_target(target.profile.credentials) as warehouse:
            hashes |= _linked_visitors(warehouse, target, hashes)
            row_count = max(row_count, _input_rows(warehouse, target, hashes))

    # Recorded first: if this is cut short, the next build still keeps them out, and erasing again finishes it.
    counts: dict[str, int] = {}
    for folder in home.folders():
        with settled(folder / "exports"):
            if not arguments.dry_run:
                _record(folder, hashes, row_count)
            counts |= purge_files(folder, hashes, arguments.dry_run)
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
    if unseen and targets:
        print(
            f"No input or score has {', '.join(sorted(unseen)[:10])}{', ...' * (len(unseen) > 10)}. Ids must match exactly."
        )
    print("Your sources, your own models and dbt's logs are not Landmark's to change.")
    for name, failure in failures.items():
        print(
            f"The database of the target '{name}' was not cleared. Erase again once it can be reached, or, if the "
            f"target is retired, delete its database and {home.folder_of(name)}.\n{failure}"
        )
    return 1 if failures else 0


def _reached(targets: list[Project], failures: dict[str, str]) -> list[Project]:
    return [target for target in targets if target.profile.target_name not in failures]


@contextmanager
def _going_on(target: Project, failures: dict[str, str]) -> Iterator[None]:
    """One database that is out of reach must not keep the others from being cleared."""
    try:
        yield
    except Exception as error:  # Each engine has errors of its own.
        failures[target.profile.target_name] = str(error)


def _read_ids(arguments: argparse.Namespace) -> set[str]:
    """Spelled as the input layer spells them, where 12345.0 is 12345."""
    written = list(arguments.ids)
    if arguments.file:
        try:
            rows = csv.reader(arguments.file.read_text("utf-8-sig").splitlines())
        except (OSError, ValueError) as error:
            raise Refusal(
                f"{arguments.file} cannot be read. Save it as UTF-8 text with one id a line. {error}"
            ) from None
        for number, cells in enumerate(rows, 1):
            filled = [part for cell in cells for part in re.split("[;\t]", cell) if part.strip()]
            if len(filled) > 1:
                raise Refusal(
                    f"line {number} of {arguments.file} has {len(filled)} cells. Keep only the column of ids."
                )
            written += filled
    people = {re.sub(r"^(\d+)[.,](0|00|0000+)$", r"\1", each.strip(_BLANKS)) for each in written} - {""}
    if not people:
        raise Refusal("name the customers to erase, or a file of them with --file.")
    return people


def _targets(arguments: argparse.Namespace, home: Home) -> tuple[list[Project], dict[str, str]]:
    """The given or default target and every other of this home, if its database is there, and those that dbt lacks."""
    targets, failures = [Project.of(arguments)], {}
    for name in set(home.targets()) - {targets[0].profile.target_name}:
        other = Project.of(arguments, name)
        try:
            targets += [other] if other.profile else []
        except Refusal as error:
            failures[name] = str(error)
    return [
        each for each in targets if (database.file_of(each.profile.credentials) or Path()).exists()
    ], failures


def _logged_visitors(home: Home, hashes: set[str]) -> set[str]:
    found: set[str] = set()
    with duckdb.connect() as session:
        files = DuckDBWarehouse(session)
        for path in filter(Path.exists, (backup_in(folder).file("link_log") for folder in home.folders())):
            files.read_parquet("link_log", path)
            found |= links.visitors_of(files, "select * from {link_log}", hashes)
    return found


def _linked_visitors(warehouse: Warehouse, target: Project, hashes: set[str]) -> set[str]:
    """Through a link or an event that has both ids. The last build may have read some that it did not publish."""
    tables = [target.models[name] for name in ("typed_identities", "stored_events")]
    if not (built := [table for table in tables if "visitor_id" in warehouse.columns(table)]):
        return set()
    links.define_current(warehouse, built)
    return links.visitors_of(warehouse, "select * from {current_links}", hashes)


def _input_rows(warehouse: Warehouse, target: Project, hashes: set[str]) -> int:
    """What the next build may find missing without a stop."""
    warehouse.define_rows("erasures", pa.table({"id_hash": list(hashes)}))
    tables = [target.models[name] for name in _INPUTS]
    return sum(purge_tables(warehouse, filter(warehouse.columns, tables), is_dry_run=True).values())


def _spellings(warehouse: Warehouse, target: Project, people: set[str]) -> set[tuple[str, str]]:
    """Each id that the data has, with how it is written there. An e-mail address may be in any letter case."""
    warehouse.define_rows("people", pa.table({"person": list(people)}))
    found = set()
    for name in (*_INPUTS, "score_log"):
        warehouse.define("found", f"select * from {target.models[name]}")
        for column in {"customer_id", "visitor_id"} & set(warehouse.columns(target.models[name])):
            rows = warehouse.rows(
                f"""
                select distinct person, {column} as spelling
                from {{people}} as people
                inner join {{found}} as found on lower(person) = lower({column})
                where person = {column} or person like '%@%'
                """
            )
            found |= {(row["person"], row["spelling"]) for row in rows}
    return found


def _record(folder: Path, hashes: set[str], row_count: int) -> None:
    path, schema = backup_in(folder).file("erasures"), HISTORY["erasures"]
    known = pq.read_table(path, partitioning=None).cast(schema).to_pylist() if path.exists() else []
    stamp = {
        "run_id": str(uuid4()),
        "erased_at": datetime.now(UTC).replace(tzinfo=None),
        "row_count": row_count,
    }
    new = [stamp | {"id_hash": each} for each in sorted(hashes - {row["id_hash"] for row in known})]
    with replacing(path) as draft:
        pq.write_table(pa.Table.from_pylist(known + new, schema), draft)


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
