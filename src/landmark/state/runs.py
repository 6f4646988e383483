"""What a build read and ran: the row that `landmark__runs` gains if it publishes."""

import hashlib
import json
import platform
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import pyarrow as pa

from landmark import __version__
from landmark.build import DEMO, Build, progress
from landmark.engines.warehouse import Warehouse
from landmark.plan.versions import input_version
from landmark.state.places import RUNS_FILE, backup_in, dataset_of
from landmark.state.tables import FORMAT_VERSION, HISTORY

LIBRARIES = ["dbt-core", "duckdb", "numpy", "pandas", "scikit-learn", "xgboost", "xgboost-cpu"]

SCHEMA = pa.schema([*HISTORY["runs"], ("opened_by", pa.string()), ("is_backdated", pa.bool_())])

Run = dict[str, Any]


def describe_run(warehouse: Warehouse, lineage: Mapping[str, Any]) -> list[Run]:
    build = Build.of(warehouse)
    withdraw_demo(build)
    (clock,) = warehouse.rows("select now_at, is_archive, is_availability_assumed from {clock}")
    watermarks = warehouse.rows(
        "select feed, max(complete_through) as complete_through from {watermarks} group by feed order by feed"
    )
    # A selector may start past the opening, whose run has published already. This is then a run of its own.
    is_spent = warehouse.rows("select run_id from {runs} as runs where run_id = $run_id", run_id=build.run_id)
    disorder = out_of_order(build, clock["now_at"], last_run(warehouse))
    if disorder:
        progress(f"{disorder}, so it stores nothing.")
    run = clock | {
        "run_id": lineage["invocation_id"] if is_spent else build.run_id,
        "opened_by": build.run_id,
        "dataset": build.dataset,
        "target": build.target,
        "location": build.location,
        "run_started_at": datetime.fromisoformat(lineage["started_at"]) if is_spent else build.run_started_at,
        "query_hash": _query_hash(lineage, build.run_started_at),
        "input_version": input_version(build.settings, lineage["own_models"]),
        "sources": _json(warehouse.rows("select * from {input_summary} order by input, source")),
        "watermarks": _json(watermarks),
        "exclusions": _json(warehouse.rows("select * from {exclusions} order by input, reason")),
        "versions": _json(versions()),
        "settings": _json(build.settings.with_defaults()),
        "format_version": FORMAT_VERSION,
        "is_backdated": disorder is not None,
    }
    return [run]


def last_run(warehouse: Warehouse) -> Run | None:
    """The dataset's last run that published. Format 1 recorded failed builds too, which its backup lacks."""
    build = Build.of(warehouse)
    newest_first = "select * from {runs} as runs where dataset = $dataset order by run_started_at desc"
    runs = warehouse.rows(f"{newest_first} limit 100", dataset=build.dataset)
    if runs and runs[0]["format_version"] == 1:
        saved = {run["run_id"] for run in backup_in(build.folder).runs()}
        runs = [run for run in runs if run["run_id"] in saved] or runs
    return runs[0] if runs else None


def out_of_order(build: Build, now: datetime, last: Run | None) -> str | None:
    """Why a build at `now` cannot join the history, if it cannot."""
    if now > build.run_started_at + timedelta(days=1):
        return f"This build is dated {now}, which is in the future"
    if last and now < min(last["now_at"], last["run_started_at"]):
        return f"This build is dated {now}, before the last one ({last['now_at']})"
    return None


def is_accepted(last: Run, accept: str | None) -> bool:
    """The token names the run that a change is measured from, so one left in a project accepts nothing later."""
    return accept == _token(last)


def how_to_accept(last: Run) -> str:
    return f"build once with --vars '{{landmark_accept: {_token(last)}}}'."


def _token(last: Run) -> str:
    return f"since-{last['run_id'][:8]}"


def withdraw_demo(build: Build) -> None:
    """Remove the demo's exports when real data comes, so that they cannot pass for it if the build stops."""
    exports = build.folder / "exports"
    if not build.is_demo and dataset_of(exports) == DEMO:
        for path in sorted(exports.glob("landmark__*.parquet"), key=lambda path: path.name == RUNS_FILE):
            path.unlink()


def versions() -> dict[str, str]:
    installed = {"landmark": __version__, "python": platform.python_version()}
    for library in LIBRARIES:
        with suppress(PackageNotFoundError):
            installed[library] = version(library)
    return installed


def _query_hash(lineage: Mapping[str, Any], started_at: datetime) -> str | None:
    """A hash of the SQL from the inputs to the features and labels; None if dbt's copies of it are gone."""
    compiled = Path(lineage["project_dir"], lineage["target_path"], "compiled")
    files = [compiled / query for query in lineage["queries"]]
    if not all(file.exists() for file in files):
        return None
    queries = b"\0".join(file.read_bytes() for file in files)
    # Without the build's own start time, two builds that ran the same SQL hash alike.
    return hashlib.sha256(queries.replace(f"{started_at:%Y-%m-%d %H:%M:%S.%f}".encode(), b"")).hexdigest()


def _json(value: Any) -> str:
    return json.dumps(value, default=str)
