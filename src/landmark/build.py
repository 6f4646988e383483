"""The build that a Python model is part of, and its line to dbt's output."""

import json
import os
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import pyarrow as pa
from dbt.adapters.events.logging import AdapterLogger

DEMO = "demo"
TIME = pa.timestamp("us")

SCHEMA = pa.schema(
    {
        "run_id": pa.string(),
        "run_started_at": TIME,
        "target": pa.string(),
        "location": pa.string(),
        "dataset": pa.string(),
        "folder": pa.string(),
        "settings": pa.string(),
    }
)

_logger = AdapterLogger("Landmark")


@dataclass(frozen=True)
class Build:
    """The row of `landmark__build`.

    `location` is a hash of the database and schema. `folder` is the part of LANDMARK_HOME that is this target's.
    """

    run_id: str
    run_started_at: datetime
    target: str
    location: str
    dataset: str
    folder: Path
    settings: dict[str, Any]

    @classmethod
    def from_row(cls, row: dict[str, Any]) -> "Build":
        return cls(**row | {"folder": Path(row["folder"]), "settings": json.loads(row["settings"])})

    @property
    def is_demo(self) -> bool:
        return self.dataset == DEMO


def progress(message: str) -> None:
    """Show a line in dbt's output."""
    # dbt would read braces in users' text as placeholders.
    _logger.info("{}", message)


def threads() -> int:
    """The cores that a model's own work may use. dbt runs one model at a time, so that is all of them."""
    available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return int(os.environ.get("OMP_NUM_THREADS") or available or 1)
