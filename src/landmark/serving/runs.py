"""What a build read and ran: the row that `landmark__runs` keeps."""

import hashlib
import json
import platform
from contextlib import suppress
from datetime import datetime, timedelta
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import pyarrow as pa

from landmark import __version__
from landmark.serving.exports import withdraw_demo
from landmark.warehouse import TIME, Warehouse, progress

FORMAT_VERSION = 1
LIBRARIES = ["dbt-core", "duckdb", "numpy", "pandas", "scikit-learn", "xgboost", "xgboost-cpu"]

SCHEMA = pa.schema(
    {
        "run_id": pa.string(),
        "dataset": pa.string(),
        "run_started_at": TIME,
        "now_at": TIME,
        "is_archive": pa.bool_(),
        "is_availability_assumed": pa.bool_(),
        "query_hash": pa.string(),
        "input_version": pa.string(),
        "sources": pa.string(),
        "watermarks": pa.string(),
        "exclusions": pa.string(),
        "versions": pa.string(),
        "settings": pa.string(),
        "format_version": pa.int32(),
        "is_backdated": pa.bool_(),
    }
)


def describe_run(warehouse: Warehouse, lineage: dict[str, Any]) -> Any:
    build = warehouse.build
    withdraw_demo(build)
    (clock,) = warehouse.rows("select now_at, is_archive, is_availability_assumed from {clock}")
    watermarks = warehouse.rows(
        "select feed, max(complete_through) as complete_through from {watermarks} group by feed order by feed"
    )
    run = clock | {
        "run_id": build.run_id,
        "dataset": build.dataset,
        "run_started_at": build.run_started_at,
        "query_hash": _query_hash(lineage, build.run_started_at),
        "input_version": lineage["input_version"],
        "sources": _json(warehouse.rows("select * from {input_summary} order by input, source")),
        "watermarks": _json(watermarks),
        "exclusions": _json(warehouse.rows("select * from {exclusions} order by input, reason")),
        "versions": _json(versions()),
        "settings": _json(build.settings),
        "format_version": FORMAT_VERSION,
        "is_backdated": _is_out_of_order(warehouse, clock["now_at"], clock["is_archive"]),
    }
    return warehouse.table([run], SCHEMA)


def versions() -> dict[str, str]:
    installed = {"landmark": __version__, "python": platform.python_version()}
    for library in LIBRARIES:
        with suppress(PackageNotFoundError):
            installed[library] = version(library)
    return installed


def _is_out_of_order(warehouse: Warehouse, now: datetime, is_archive: bool) -> bool:
    """Whether the build is dated before the last one, or in the future. Either way it must store nothing."""
    if now > warehouse.build.run_started_at + timedelta(days=1):
        progress(f"landmark_now is {now}, which is in the future, so this build stores nothing.")
        return True
    if not warehouse.has("landmark__runs"):
        return False
    (last,) = warehouse.rows(
        """
        select max(least(now_at, run_started_at)) as now_at, max(format_version) as format_version
        from {landmark__runs}
        where dataset = $dataset
        """,
        dataset=warehouse.build.dataset,
    )
    if last["now_at"] is None:
        return False
    if last["format_version"] > FORMAT_VERSION:
        raise RuntimeError("Landmark: a later release wrote this database's state. Upgrade Landmark.")
    if now < last["now_at"]:
        remedy = f' The data has become an archive; to go on with it, set landmark_now: "{last["now_at"]}".'
        progress(
            f"This build is dated {now}, before the last one ({last['now_at']}), so it stores nothing."
            + (remedy if is_archive else "")
        )
    return now < last["now_at"]


def _query_hash(lineage: dict[str, Any], started_at: datetime) -> str | None:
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
