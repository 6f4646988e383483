"""Runs one dbt build, or one SQL query, in a process of its own and reports what it cost."""

import json
import multiprocessing
import os
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]


@dataclass(frozen=True)
class Cost:
    """CPU seconds by step, wall seconds and peak memory. Starting Python and parsing the project are left out."""

    steps: dict[str, float]
    wall: float
    gigabytes: float

    @property
    def cpu(self) -> float:
        return sum(self.steps.values())


def build(home: Path, settings: dict[str, Any], *up_to: str) -> Cost:
    """Build everything, or the named models and what they need. Settings are vars without their prefix."""
    return _apart(_build, home, settings, up_to)


def query(database: Path, sql: str) -> Cost:
    return _apart(_query, database, sql)


def _apart(function: Callable[..., Cost], *arguments: Any) -> Cost:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def _peak_gigabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)


def _build(home: Path, settings: dict[str, Any], up_to: tuple[str, ...]) -> Cost:
    from dbt.cli.main import dbtRunner

    os.environ["LANDMARK_HOME"] = str(home)
    steps: dict[str, float] = {}
    moments: list[float] = []

    def listen(event: Any) -> None:
        if event.info.name in ("NodeStart", "NodeFinished"):
            name = event.data.node_info.node_name
            steps[name] = time.process_time() - steps.get(name, 0)
            moments.append(time.monotonic())

    variables = {f"landmark_{name}": value for name, value in settings.items()}
    words = ["run", "--select", *(f"+{model}" for model in up_to)] if up_to else ["build"]
    words += [f"--project-dir={ROOT}", f"--profiles-dir={ROOT}", f"--vars={json.dumps(variables)}", "--quiet"]
    words += [f"--target-path={home / 'target'}", f"--log-path={home / 'logs'}"]
    if not dbtRunner(callbacks=[listen]).invoke(words).success:
        raise RuntimeError(f"The build failed; see {home / 'logs'}.")
    return Cost(steps, moments[-1] - moments[0], _peak_gigabytes())


def _query(database: Path, sql: str) -> Cost:
    import duckdb

    with duckdb.connect(database) as connection:
        connection.execute("set enable_progress_bar = false")
        cpu, wall = time.process_time(), time.monotonic()
        connection.execute(sql)
        return Cost({"query": time.process_time() - cpu}, time.monotonic() - wall, _peak_gigabytes())
