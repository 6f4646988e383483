"""The build that a Python model is part of, and its line to dbt's output."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import pyarrow as pa
from dbt.adapters.events.logging import AdapterLogger
from dbt.events.types import JinjaLogWarning
from dbt.flags import get_flags
from dbt_common.events.functions import warn_or_error

from landmark.connections.profiles import Profiles
from landmark.engines.warehouse import TIME, Warehouse
from landmark.plan.settings import Settings

DEMO = "demo"
# Set while dbt works in a throwaway copy of the database, with a profile of its own. It holds the real profile's folder.
SCRATCH_VARIABLE = "LANDMARK_SCRATCH_FOR_PROFILES_DIR"

SCHEMA = pa.schema(
    {
        "run_id": pa.string(),
        "run_started_at": TIME,
        "target": pa.string(),
        "location": pa.string(),
        "dataset": pa.string(),
        "folder": pa.string(),
        "declarations": pa.string(),
        "project": pa.string(),
        "profile": pa.string(),
        "profiles_dir": pa.string(),
        "not_published": pa.string(),
    }
)

_logger = AdapterLogger("Landmark")


@dataclass(frozen=True)
class Build:
    """The row of `landmark__build`.

    `location` is a hash of the database and schema. `folder` is the part of LANDMARK_HOME that is this target's.
    `not_published` says why the target leaves a declared destination alone.
    """

    run_id: str
    run_started_at: datetime
    target: str
    location: str
    folder: Path
    settings: Settings
    project: str
    profiles: Profiles
    is_trial: bool
    not_published: str | None

    @classmethod
    def of(cls, warehouse: Warehouse) -> "Build":
        (row,) = warehouse.rows("select * from {build}")
        identity = {
            name: row[name]
            for name in ("run_id", "run_started_at", "target", "location", "project", "not_published")
        }
        return cls(
            **identity,
            folder=Path(row["folder"] or ""),
            settings=read_settings(row["declarations"]),
            profiles=profiles_of(row),
            is_trial=row["folder"] is None,
        )

    @property
    def dataset(self) -> str:
        return self.settings.dataset

    @property
    def is_demo(self) -> bool:
        return self.dataset == DEMO


def read_settings(declarations: str) -> Settings:
    """Check what the macro `declarations` found in the project."""
    declared: dict[str, Any] = json.loads(declarations)
    return Settings.declared(declared["vars"], declared["is_demo"], declared["rendered"])


def profiles_of(invocation: Mapping[str, Any]) -> Profiles:
    """The --vars come from dbt's memory, since one may be a password."""
    folder = os.environ.get(SCRATCH_VARIABLE) or invocation["profiles_dir"]
    return Profiles(folder, invocation["profile"], getattr(get_flags(), "VARS", None) or {})


def progress(message: str) -> None:
    """Show a line in dbt's output."""
    # dbt would read braces in users' text as placeholders.
    _logger.info("{}", message)


def warn(message: str) -> None:
    """Show a warning, which dbt's --warn-error makes an error."""
    warn_or_error(JinjaLogWarning(msg=f"Landmark: {message}"))


def threads() -> int:
    """The cores that a model's own work may use. dbt runs one model at a time, so that is all of them."""
    available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return int(os.environ.get("OMP_NUM_THREADS") or available or 1)
