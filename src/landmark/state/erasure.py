"""Forgets customers. Only a hash of each id is kept, by which the input layer keeps their rows out.

The SQL here names the hashes as `{erasures}`, and the table or file in hand as `{found}`.
"""

import hashlib
import re
import shutil
from collections.abc import Iterable
from datetime import UTC, datetime
from html import unescape
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from landmark.engines.duckdb.warehouse import DuckDBWarehouse
from landmark.engines.warehouse import Warehouse
from landmark.errors import Refusal
from landmark.files import replacing, write_text
from landmark.state.places import Home, backup_in, copies_in
from landmark.state.tables import HISTORY, State

# A failed time travel names one customer, and its words are repeated in these columns and in the report.
_MESSAGES = ("detail", "message", "status_reason")
_NAMED = "for customer (.+?) at [0-9][0-9][0-9][0-9]-"
_QUOTES = re.compile('["`]')
_NOBODY = "for customer (erased) at "


def id_hash(person: str) -> str:
    return hashlib.sha256(person.encode()).hexdigest()


def record(folder: Path, hashes: set[str], row_count: int, run_id: str) -> None:
    """Add to a target's backup, from which every database learns of them. One command has one `run_id` everywhere."""
    path, schema = backup_in(folder).file("erasures"), HISTORY["erasures"]
    known = pq.read_table(path, partitioning=None).cast(schema).to_pylist() if path.exists() else []
    stamp = {
        "run_id": run_id,
        "erased_at": datetime.now(UTC).replace(tzinfo=None),
        "row_count": row_count,
    }
    new = [stamp | {"id_hash": each} for each in sorted(hashes - {row["id_hash"] for row in known})]
    with replacing(path) as draft:
        pq.write_table(pa.Table.from_pylist(known + new, schema), draft)


def keep_erased(state: State, home: Home, has_new_rows: bool) -> None:
    """Take on the erasures of every target in the home, and apply them to whatever a restore brought in."""
    backups = [backup_in(folder) for folder in home.folders()]
    learned = sum(each.restore_table(state, "erasures") for each in backups if each.file("erasures").exists())
    # A publication that found a new visitor may have been killed before it had removed them.
    is_unfinished = state.warehouse.value(
        "select count(*) from {erasures} as erased where run_id = (select max_by(run_id, run_started_at) from {runs} as runs)"
    )
    if (learned or has_new_rows or is_unfinished) and state.warehouse.value(
        "select count(*) from {erasures}"
    ):
        purge_tables(state.warehouse, state.tables.values())


def landmark_tables(warehouse: Warehouse, models: Iterable[str]) -> dict[str, str]:
    """The stored tables among `models`, and whatever dbt or a killed build left beside them, each with its plain name."""
    own = {_plain(table) for table in models}
    schemas = {table.rpartition(".")[0] for table in own}
    leftovers = (
        *(f"{schema}.landmark__" for schema in schemas),
        *(f"{schema}_landmark_scratch." for schema in schemas),
    )
    return {
        table: name
        for table, name in warehouse.stored_tables().items()
        if _plain(table) in own or _plain(table).startswith(leftovers)
    }


def _plain(table: str) -> str:
    return _QUOTES.sub("", table).lower()


def purge_tables(warehouse: Warehouse, tables: Iterable[str], is_dry_run: bool = False) -> dict[str, int]:
    """Count, by table, the rows that held an erased id."""
    counts = {}
    for table in tables:
        warehouse.define("found", f"select * from {table}")
        columns = warehouse.columns(table)
        counts[table] = _count(warehouse, columns)
        if not is_dry_run and (counts[table] or "example_row" in columns):
            warehouse.replace(table, _without_them(warehouse, columns))
    return counts


def purge_folder(state: State, folder: Path) -> None:
    """After learning of erasures that no command has applied to this target's files."""
    shutil.rmtree(copies_in(folder), ignore_errors=True)
    purge_files(folder, {row["id_hash"] for row in state.warehouse.rows("select id_hash from {erasures}")})


def purge_files(folder: Path, hashes: set[str], is_dry_run: bool = False) -> dict[str, int]:
    """The same for one target's exports, backups and reports."""
    counts = {}
    with duckdb.connect() as session:
        files = DuckDBWarehouse(session)
        files.define_rows("erasures", pa.table({"id_hash": list(hashes)}))
        for path in sorted((folder / "exports").rglob("landmark__*.parquet")):
            try:
                columns = pq.read_schema(path).names
                files.read_parquet("found", path)
                counts[str(path)] = _count(files, columns)
                if counts[str(path)] and not is_dry_run:
                    with replacing(path) as draft:
                        files.write_parquet(_without_them(files, columns), draft)
            except (OSError, pa.ArrowException, duckdb.Error) as error:
                raise Refusal(
                    f"{path} could not be cleared. Mend or delete it, and erase again. {error}"
                ) from None
    for path in [*folder.glob("report.html"), *folder.glob("exports/*/report.html")]:
        page = path.read_text("utf-8")
        named = [name for name in re.findall(_NAMED, page) if id_hash(unescape(name)) in hashes]
        counts[str(path)] = len(named)
        for name in named:
            page = page.replace(f"for customer {name} at ", _NOBODY)
        if named and not is_dry_run:
            write_text(path, page)
    return counts


def _count(warehouse: Warehouse, columns: list[str]) -> int:
    ids = [*_owners(columns), *{"visitor_id"} & {*columns}, *map(_named_in, _messages(columns))]
    if not ids:
        return 0
    is_theirs = " or ".join(_is_erased(warehouse, each) for each in ids)
    return warehouse.value(f"select count(*) from {{found}} as found where {is_theirs}")


def _without_them(warehouse: Warehouse, columns: list[str]) -> str:
    theirs = [_is_erased(warehouse, name) for name in _owners(columns)]
    # A faulty row is quoted as its source wrote it, so there is no telling whose an example is.
    changes = {"example_row": "cast(null as string)"}
    if "visitor_id" in columns:
        # Somebody else who used the same device keeps their own rows.
        is_their_device = _is_erased(warehouse, "visitor_id")
        theirs.append(f"({is_their_device} and customer_id is null)")
        changes |= {
            name: f"case when not {is_their_device} then {name} end" for name in ("visitor_id", "source_row")
        }
    for name in _messages(columns):
        reworded = f"replace({name}, concat('for customer ', {_named_in(name)}, ' at '), '{_NOBODY}')"
        changes[name] = f"case when {_is_erased(warehouse, _named_in(name))} then {reworded} else {name} end"
    kept = ", ".join(
        f"{changes.get(name, warehouse.quote(name))} as {warehouse.quote(name)}" for name in columns
    )
    return f"select {kept} from {{found}} as found where not ({' or '.join(theirs) or 'false'})"


def _owners(columns: list[str]) -> list[str]:
    """The columns that say whose a row is. In a table of features, any but the first is a user's own."""
    has_features = "feature_max_available_at" in columns
    names = ["customer_id"] if has_features else ["customer_id", "account_id", "owner_id", "entity_id"]
    return [name for name in names if name in columns]


def _messages(columns: list[str]) -> list[str]:
    """A column of such a name in a table of customers is a user's own, and the registry is both kinds of table."""
    is_landmarks = "customer_id" not in columns or "part" in columns or "is_passed" in columns
    return [name for name in _MESSAGES if name in columns and is_landmarks]


def _named_in(column: str) -> str:
    return f"regexp_extract(cast({column} as string), '{_NAMED}', 1)"


def _is_erased(warehouse: Warehouse, person: str) -> str:
    hashed = warehouse.sha256(f"coalesce(cast({person} as string), '')")
    return f"({hashed} in (select id_hash from {{erasures}} as erasures))"
