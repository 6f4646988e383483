"""The last step of a run, and the only one that stores or delivers anything.

The exports and the backup are replaced together, and that is the moment at which the run becomes history.
The database then takes the run from the backup, and its scores and audiences in the same transaction.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from landmark.build import Build, progress
from landmark.engines.warehouse import Warehouse
from landmark.errors import Refusal
from landmark.files import replacing_together
from landmark.report import page
from landmark.state import erasure
from landmark.state.places import backup_in, exports_folder
from landmark.state.runs import Run
from landmark.state.summary import summarise
from landmark.state.tables import DELIVERED, HISTORY, SCORE_HISTORY, State

SCHEMA = pa.schema({"relation": pa.string(), "path": pa.string(), "row_count": pa.int64()})

# One row per snapshot of the whole history, which is too much to write every night once it is long.
_SNAPSHOT_TABLES = {"spine", "features", "episode_features", "labels", "label_versions", "snapshots"}

_STAMPS = "$dataset as dataset, $run_id as run_id, $now_at as recorded_at, $format_version as format_version"

# What a run adds to each table of the history.
_NEW_ROWS = {
    "erasures": """
        select id_hash, $run_id as run_id, $run_started_at as erased_at
        from {erased_ids} as found
        where id_hash not in (select id_hash from {erasures} as known)
    """,
    "registry": f"""
        select *, {_STAMPS}
        from {{training}} as entries
        where part != 'task_status' and entry_no not in (select entry_no from {{registry}} as known)
    """,
    "score_log": """
        select *, $now_at as recorded_at, $format_version as format_version from {unlogged_scores} as unlogged
    """,
    "assignment_log": f"select *, {_STAMPS} from {{new_assignments}} as drawn",
    "input_log": f"select *, {_STAMPS} from {{input_counts}} as counts",
    "runs": "select * from {this_run} as this_run",
}


def publish(warehouse: Warehouse, tables: Mapping[str, str], public: list[str]) -> list[dict[str, Any]]:
    """List the files written. `public` names the relations that are exported as they stand."""
    state = State(warehouse, tables)
    (run,) = warehouse.rows("select * from {this_run}")
    _refuse_unready(warehouse, run)
    if warehouse.rows("select run_id from {runs} as runs where run_id = $run_id", **run):
        progress("This run has been published already. Run `dbt build` with no selector for a new one.")
        return []
    if run["is_backdated"]:
        with warehouse.transaction():
            _deliver(state)
        summarise(warehouse, None)
        return []

    build = Build.of(warehouse)
    folder = exports_folder(build)
    try:
        files = _write_files(state, run, folder, public)
    except Exception as error:  # Each engine has errors of its own.
        reason = (
            f"{folder} could not be written, so nothing was stored or published, and the last scores stand. "
            f"Make the folder writable, or free some disk, and build again. The cause: {str(error)[:500]}"
        )
        page.withdraw(warehouse, reason)
        raise Refusal(reason) from None
    with warehouse.transaction():
        _deliver(state)
        added = {table: backup_in(build.folder).restore_table(state, table) for table in HISTORY}
    if added["erasures"]:
        # The source has linked a new visitor to an erased customer, and that visitor may have been scored.
        erasure.purge_tables(warehouse, erasure.landmark_tables(warehouse, tables.values()))
        erasure.purge_files(
            build.folder, {row["id_hash"] for row in warehouse.rows("select id_hash from {erasures}")}
        )
    summarise(warehouse, folder)
    return [
        {"relation": path.stem, "path": str(path), "row_count": pq.read_metadata(path).num_rows}
        for path in files
    ]


def _refuse_unready(warehouse: Warehouse, run: Run) -> None:
    """`dbt run` skips the tests on the gate, and a selector can leave out any step before this one."""
    stamps = warehouse.rows(
        """
        select run_id from {gate} as gate
        union select run_id from {new_scores} as scores
        union select run_id from {unlogged_scores} as unlogged
        union select built_by from {new_audiences} as audiences
        """
    )
    if run["opened_by"] != Build.of(warehouse).run_id or stamps != [{"run_id": run["run_id"]}]:
        raise Refusal(
            "the selector left out steps of this run, so its tables come from different builds. Nothing was "
            "stored or published. Run `dbt build`, or select +landmark__scores."
        )
    if warehouse.value("select error_count from {gate}"):
        raise Refusal(
            "landmark__alerts holds an error, so nothing is stored or published. Mend what it names."
        )
    if warehouse.value("select unsound_count from {gate}"):
        raise Refusal(
            "a score in landmark__new_scores is missing, doubled or out of range, so nothing is published."
        )


def _deliver(state: State) -> None:
    for name, schema in DELIVERED.items():
        state.warehouse.replace(
            state.tables[name], f"select {state.select(schema)} from {{new_{name}}} as new_rows"
        )


def _write_files(state: State, run: Run, folder: Path, public: list[str]) -> list[Path]:
    warehouse = state.warehouse
    backup = backup_in(Build.of(warehouse).folder)

    def history(table: str) -> str:
        columns = state.select(HISTORY[table])
        return f"select {columns} from {{{table}}} as known union all select {columns} from ({_NEW_ROWS[table]}) as added"

    left_out = _too_long_to_export(warehouse)
    exports = {name: f"select * from {{{name}}}" for name in public if name not in left_out}
    exports |= {
        name: f"select {state.select(schema)} from {{new_{name}}}" for name, schema in DELIVERED.items()
    }
    exports["runs"] = f"select * from ({history('runs')}) as runs where dataset = $dataset"
    exports["score_history"] = (
        f"select {state.select(SCORE_HISTORY)} from ({history('score_log')}) as log where is_first and dataset = $dataset"
    )
    queries = {folder / f"landmark__{name}.parquet": sql for name, sql in exports.items()}
    queries |= {backup.file(table): history(table) for table in HISTORY}

    with replacing_together(Build.of(warehouse).folder / "exports") as draft_of:
        for path, sql in queries.items():
            warehouse.write_parquet(sql, draft_of(path), **run)
    for name in left_out:
        (folder / f"landmark__{name}.parquet").unlink(missing_ok=True)
    return list(queries)


def _too_long_to_export(warehouse: Warehouse) -> set[str]:
    row_count = warehouse.value("select count(*) from {spine}")
    if row_count <= Build.of(warehouse).settings.max_export_rows:
        return set()
    progress(
        f"The spine has {row_count:,} rows, more than landmark_max_export_rows, so it, the "
        "features and the labels are in the database only."
    )
    return _SNAPSHOT_TABLES
