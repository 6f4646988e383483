"""Publishes the public tables as Parquet, and backs up the state beside them."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from landmark.files import replacing
from landmark.serving.places import RUNS_FILE, dataset_of, exports_folder
from landmark.serving.summary import summarise
from landmark.warehouse import DEMO, Build, Warehouse, progress

SCHEMA = pa.schema({"relation": pa.string(), "path": pa.string(), "row_count": pa.int64()})

# One row per snapshot of the whole history, which is too much to write every night once it is long.
_SNAPSHOT_TABLES = {"spine", "features", "episode_features", "labels", "label_versions", "snapshots"}


def publish(warehouse: Warehouse, public: list[str], state: list[str]) -> Any:
    """Export the relations `public`, named without their prefix, and the state tables `state`."""
    build = warehouse.build
    (run,) = warehouse.rows("select is_backdated from {this_run}")
    if run["is_backdated"]:
        summarise(warehouse, None)
        return warehouse.table([], SCHEMA)

    exports = build.home / "exports"
    folder = exports_folder(build)
    queries = {exports / "state" / f"{name}.parquet": f"select * from {{{name}}}" for name in state}
    (spine,) = warehouse.rows("select count(*) as row_count from {spine}")
    is_too_long = spine["row_count"] > build.settings["max_export_rows"]
    if is_too_long:
        progress(
            f"The spine has {spine['row_count']:,} rows, more than landmark_max_export_rows, so it, the "
            "features and the labels are in the database only."
        )
    for name in public:
        path = folder / f"landmark__{name}.parquet"
        if name in _SNAPSHOT_TABLES and is_too_long:
            path.unlink(missing_ok=True)
        else:
            queries[path] = f"select * from {{{name}}}" + (
                " where dataset = $dataset" if name == "runs" else ""
            )

    _set_aside_foreign_backup(warehouse, exports / "state")
    _write_all(warehouse, queries)
    summarise(warehouse, folder)
    rows = [
        {"relation": path.stem, "path": str(path), "row_count": pq.read_metadata(path).num_rows}
        for path in queries
    ]
    return warehouse.table(rows, SCHEMA)


def withdraw_demo(build: Build) -> None:
    """Remove the demo's exports when real data comes, so that they cannot pass for it if the build stops."""
    exports = build.home / "exports"
    if not build.is_demo and dataset_of(exports) == DEMO:
        for path in sorted(exports.glob("landmark__*.parquet"), key=lambda path: path.name == RUNS_FILE):
            path.unlink()


def _set_aside_foreign_backup(warehouse: Warehouse, backup: Path) -> None:
    """A backup with runs that this database lacks may be the only copy of them: never write over it."""
    if not (backup / RUNS_FILE).exists():
        return
    saved = pq.read_table(backup / RUNS_FILE, columns=["run_id"])["run_id"].to_pylist()
    if set(saved) - {run["run_id"] for run in warehouse.rows("select run_id from {runs}")}:
        aside = backup.rename(backup.with_name(f"state_{warehouse.build.run_started_at:%Y%m%d_%H%M%S_%f}"))
        progress(
            f"The backup held history that this database lacks, and is kept in {aside}. To go back to it, "
            f"move the database file away and run: landmark restore --from {aside}"
        )


def _write_all(warehouse: Warehouse, queries: dict[Path, str]) -> None:
    """Write every file out of readers' sight, and only then move each into place."""
    with ExitStack() as drafts:
        # The stack unwinds from its end, so the runs, which say whose the other files are, move first.
        for path in sorted(queries, key=lambda path: path.name == RUNS_FILE):
            draft = drafts.enter_context(replacing(path))
            warehouse.write_parquet(queries[path], draft, dataset=warehouse.build.dataset)
