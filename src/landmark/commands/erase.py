"""Remove customers, and the visitors linked to them, from every table, export and backup, and keep them out."""

import argparse
import csv
import re
from datetime import UTC, datetime
from pathlib import Path
from uuid import uuid4

import pyarrow as pa
import pyarrow.parquet as pq

from landmark import engines
from landmark.commands import project
from landmark.commands.project import Project
from landmark.engines.duckdb import database
from landmark.engines.warehouse import Warehouse
from landmark.errors import Refusal
from landmark.files import finish_replacing, replacing
from landmark.state.erasure import id_hash, keep_erased, landmark_tables, purge_files, purge_tables
from landmark.state.places import Home, backup_in
from landmark.state.tables import HISTORY, State


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ids", nargs="*", metavar="ID", help="a customer's or a visitor's id")
    parser.add_argument("--file", type=Path, help="UTF-8 text with one id a line")
    parser.add_argument("--dry-run", action="store_true", help="count the rows, and change nothing")
    project.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    people, home = _read_ids(arguments), project.home()
    targets = _targets(arguments, home)
    if not targets and not backup_in(home.path).exists():
        raise Refusal(
            f"there is no database, and {home.path} holds no backup. Is LANDMARK_HOME that of the build?"
        )

    visitors, unseen = set(), set(people)
    for target in targets:
        with engines.of_target(target.profile.credentials) as warehouse:
            visitors |= _linked_visitors(warehouse, target, people)
            unseen -= _seen(warehouse, target, people)
    hashes = set(map(id_hash, people | visitors))

    # Recorded first: if this is cut short, the next build still keeps them out, and erasing again finishes it.
    if not arguments.dry_run:
        for folder in home.folders():
            finish_replacing(folder / "exports")
            _record(folder, hashes)
    counts: dict[str, int] = {}
    for target in targets:
        counts |= _clear_database(target, home, hashes, arguments.dry_run)
    for folder in home.folders():
        counts |= purge_files(folder, hashes, arguments.dry_run)

    for place, count in counts.items():
        if count:
            print(f"{count:>9,}  {place}")
    print(
        f"{'Would erase' if arguments.dry_run else 'Erased'} {len(people):,} ids and {len(visitors - people):,} linked "
        f"visitors: {sum(counts.values()):,} rows in {sum(map(bool, counts.values()))} tables and files."
    )
    if unseen and targets:
        print(
            f"No input or score has {', '.join(sorted(unseen)[:10])}{', ...' * (len(unseen) > 10)}. Ids must match exactly."
        )
    print("Your sources, your own models and dbt's logs are not Landmark's to change.")
    return 0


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
    people = {re.sub(r"^(\d+)\.(0|00|0000+)$", r"\1", each.strip()) for each in written} - {""}
    if not people:
        raise Refusal("name the customers to erase, or a file of them with --file.")
    return people


def _targets(arguments: argparse.Namespace, home: Home) -> list[Project]:
    """The given or default target, and every other that has built in this home, if its database is there."""
    first = Project.of(arguments)
    others = [Project.of(arguments, name) for name in home.targets() if name != first.profile.target_name]
    return [
        each for each in [first, *others] if (database.file_of(each.profile.credentials) or Path()).exists()
    ]


def _linked_visitors(warehouse: Warehouse, target: Project, people: set[str]) -> set[str]:
    """Through a link or an event that has both ids, and on from there, since an account may be merged into another."""
    tables = [target.models[name] for name in ("typed_identities", "stored_events")]
    pairs = [
        f"select visitor_id, customer_id from {table}"
        for table in tables
        if "visitor_id" in warehouse.columns(table)
    ]
    found: set[str] = set()
    newest = people
    while newest and pairs:
        warehouse.define("pairs", " union all ".join(pairs))
        warehouse.define_rows("people", pa.table({"customer_id": list(newest)}))
        linked = warehouse.rows(
            """
            select distinct visitor_id from {pairs} as pairs
            where visitor_id is not null and customer_id in (select customer_id from {people} as people)
            """
        )
        newest = {row["visitor_id"] for row in linked} - found - people
        found |= newest
    return found


def _seen(warehouse: Warehouse, target: Project, people: set[str]) -> set[str]:
    """A mistyped id would be erased from nothing, with no word."""
    warehouse.define_rows("people", pa.table({"customer_id": list(people)}))
    seen = set()
    for name in ("stored_events", "typed_attributes", "typed_episodes", "typed_identities", "score_log"):
        warehouse.define("found", f"select * from {target.models[name]}")
        for column in {"customer_id", "visitor_id"} & set(warehouse.columns(target.models[name])):
            sql = f"select customer_id from {{people}} as people where customer_id in (select {column} from {{found}} as found)"
            seen |= set(warehouse.arrow(sql)[0].to_pylist())
    return seen


def _record(folder: Path, hashes: set[str]) -> None:
    path, schema = backup_in(folder).file("erasures"), HISTORY["erasures"]
    known = pq.read_table(path, partitioning=None).cast(schema).to_pylist() if path.exists() else []
    stamp = {"run_id": str(uuid4()), "erased_at": datetime.now(UTC).replace(tzinfo=None)}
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
