"""The last step of a run, and the only one that stores or delivers anything.

The exports and the backup are replaced together, and that is the moment at which the run becomes history.
A destination in another warehouse takes them just before, and may still refuse the run.
The database then takes the run from the backup, and its scores and audiences in the same transaction.
"""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NoReturn

import pyarrow as pa
import pyarrow.parquet as pq

from landmark.build import Build, progress
from landmark.engines.warehouse import Warehouse
from landmark.errors import Refusal
from landmark.files import replacing_together
from landmark.publishing.steps import Steps, mixed_builds
from landmark.publishing.summary import summarise
from landmark.report import page
from landmark.state import erasure, links, remote
from landmark.state.ownership import Claimant
from landmark.state.places import backup_in, exports_folder
from landmark.state.runs import Run
from landmark.state.tables import DELIVERED, HISTORY, SCORE_HISTORY, State

SCHEMA = pa.schema({"relation": pa.string(), "path": pa.string(), "row_count": pa.int64()})

# One row per snapshot of the whole history, which is too much to write every night once it is long.
_SNAPSHOT_TABLES = {"spine", "features", "episode_features", "labels", "label_versions", "snapshots"}

_STAMPS = "$dataset as dataset, $run_id as run_id, $now_at as recorded_at, $format_version as format_version"

# What a run adds to each table of the history.
_NEW_ROWS = {
    "erasures": """
        select id_hash, $run_id as run_id, $run_started_at as erased_at, 0 as row_count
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
    "refusal_log": f"""
        select *, {_STAMPS}
        from (
            select customer_id, subject, value, stated_at from {{refusals}} as found where stated_at is not null
            except
            select customer_id, subject, value, stated_at from {{refusal_log}} as known where dataset = $dataset
        ) as unlogged
    """,
    "input_log": f"select *, {_STAMPS} from {{input_counts}} as counts",
    "link_log": """
        select *, $run_id as run_id
        from (select * from {current_links} as found except select visitor_hash, customer_hash from {link_log} as known) as links
    """,
    "runs": "select * from {this_run} as this_run",
}


def publish(
    warehouse: Warehouse, tables: Mapping[str, str], work: Mapping[str, str], public: list[str], steps: Steps
) -> list[dict[str, Any]]:
    """List the files written. `work` is the work schema's relations, and `public` names those exported as they stand."""
    state, build = State(warehouse, tables), Build.of(warehouse)
    (run,) = warehouse.rows("select * from {this_run}")
    if reason := mixed_builds(warehouse, run, steps):
        _refuse(warehouse, reason)
    if warehouse.value(
        "select error_count from {gate}"
    ):  # `dbt run` skips the tests. The report has the alert.
        raise Refusal(
            "landmark__alerts holds an error, so nothing is stored or published. Mend what it names."
        )
    if warehouse.value("select unsound_count from {gate}"):
        _refuse(
            warehouse,
            "a score in landmark__new_scores is missing, doubled or out of range, so nothing is published.",
        )
    if warehouse.rows("select run_id from {runs} as runs where run_id = $run_id", **run):
        progress("This run has been published already. Run `dbt build` with no selector for a new one.")
        return []
    if run["is_backdated"]:
        # Audiences are acted on, and a past one may hold people who have opted out since.
        _deliver(state, "scores", "customers")
        summarise(warehouse, None)
        return []

    folder = exports_folder(build)
    links.define_current(warehouse, ["{typed_identities}", "{typed_events}"], "{typed_events}")
    try:
        files = _write_files(state, run, folder, public)
    except Refusal as refusal:
        _refuse(warehouse, refusal.args[0])
    except Exception as error:  # Each engine has errors of its own.
        _refuse(
            warehouse,
            f"{folder} could not be written, so nothing was stored or published, and the last scores stand. "
            f"Make the folder writable, or free some disk, and build again. The cause: {str(error)[:500]}",
        )
    try:
        with warehouse.transaction():
            _deliver(state, *DELIVERED)
            added = {table: backup_in(build.folder).restore_table(state, table) for table in HISTORY}
    except Exception as error:
        raise Refusal(
            f"this run is published in {folder}, but the database could not take it. The next build catches up "
            f"from the backup. The cause: {str(error)[:500]}"
        ) from None
    if added["erasures"]:
        # The source has linked a new visitor to an erased customer, and that visitor may have been scored.
        erasure.purge_tables(
            warehouse, erasure.landmark_tables(warehouse, [*tables.values(), *work.values()])
        )
        erasure.purge_folder(state, build.folder)
        _send(build, folder, lambda path: path)
    summarise(warehouse, folder)
    return [
        {"relation": path.stem, "path": str(path), "row_count": pq.read_metadata(path).num_rows}
        for path in files
    ]


def _refuse(warehouse: Warehouse, reason: str) -> NoReturn:
    page.withdraw(warehouse, reason)
    raise Refusal(reason) from None


def _deliver(state: State, *names: str) -> None:
    for name in names:
        state.warehouse.replace(state.tables[name], _delivered(state, name))


def _delivered(state: State, name: str) -> str:
    return f"select {'*' if name == 'customers' else state.select(DELIVERED[name])} from {{new_{name}}} as new_rows"


def _write_files(state: State, run: Run, folder: Path, public: list[str]) -> list[Path]:
    warehouse = state.warehouse
    backup = backup_in(Build.of(warehouse).folder)

    def history(table: str) -> str:
        columns = state.select(HISTORY[table])
        return f"select {columns} from {{{table}}} as known union all select {columns} from ({_NEW_ROWS[table]}) as added"

    left_out = _too_long_to_export(warehouse)
    exports = {name: f"select * from {{{name}}}" for name in public if name not in left_out}
    exports |= {name: _delivered(state, name) for name in DELIVERED}
    exports["runs"] = f"select * from ({history('runs')}) as runs where dataset = $dataset"
    exports["score_history"] = (
        f"select {state.select(SCORE_HISTORY)} from ({history('score_log')}) as log where is_first and dataset = $dataset"
    )
    queries = {folder / f"landmark__{name}.parquet": sql for name, sql in exports.items()}
    queries |= {backup.file(table): history(table) for table in HISTORY}

    with replacing_together(Build.of(warehouse).folder / "exports") as draft_of:
        for path, sql in queries.items():
            warehouse.write_parquet(sql, draft_of(path), **run)
        _send(Build.of(warehouse), folder, draft_of)
    for name in left_out:
        (folder / f"landmark__{name}.parquet").unlink(missing_ok=True)
    return list(queries)


def _send(build: Build, folder: Path, file_of: Callable[[Path], Path]) -> None:
    """To the destination, if this target has one. `file_of` gives the file that stands for each export."""
    if claimant := Claimant.of(build):
        backup = {table: file_of(backup_in(build.folder).file(table)) for table in HISTORY}
        public = {name: file_of(folder / f"landmark__{name}.parquet") for name in remote.PUBLIC}
        if remote.publish(claimant, build.dataset, backup, public):
            progress(
                f"Published to {claimant.declared.place}. `landmark sources` declares its tables for dbt."
            )
        else:
            progress(
                f"The public tables in {claimant.declared.place} are another dataset's, so only its backup has this run."
            )


def _too_long_to_export(warehouse: Warehouse) -> set[str]:
    row_count = warehouse.value("select count(*) from {spine}")
    if row_count <= Build.of(warehouse).settings.max_export_rows:
        return set()
    progress(
        f"The spine has {row_count:,} rows, more than landmark_max_export_rows, so it, the "
        "features and the labels are in the database only."
    )
    return _SNAPSHOT_TABLES
