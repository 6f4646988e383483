"""Runs one dbt build, one command or one SQL query in a process of its own, and reports what it cost."""

import io
import json
import multiprocessing
import os
import resource
import subprocess
import sys
import tarfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]
FIRST_RELEASE = "a04828a"
_PEAK_UNIT = 1e9 if sys.platform == "darwin" else 1e6


@dataclass(frozen=True)
class Cost:
    """CPU seconds by step, wall seconds and peak memory."""

    steps: dict[str, float]
    wall: float
    gigabytes: float

    @property
    def cpu(self) -> float:
        return sum(self.steps.values())

    def __str__(self) -> str:
        return f"{self.wall:.1f} s, {self.cpu:.1f} CPU s, {self.gigabytes:.2f} GB"


def first_release(folder: Path) -> Path:
    """A checkout of it, which runs on the packages that are installed here."""
    archive = subprocess.check_output(["git", "archive", FIRST_RELEASE], cwd=ROOT)
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder / FIRST_RELEASE, filter="data")
    subprocess.run([sys.executable, "-m", "compileall", "-q", folder / FIRST_RELEASE / "src"], check=True)
    return folder / FIRST_RELEASE


def build(home: Path, settings: dict[str, Any], *up_to: str, root: Path = ROOT) -> Cost:
    """Build everything, or the named models and what they need. Starting Python and parsing are left out.

    Settings are vars without their prefix, and `root` is a checkout of Landmark.
    """
    return _apart(_build, home, settings, up_to, root)


def process(home: Path, settings: dict[str, Any], *words: str, root: Path = ROOT) -> Cost:
    """A command of `dbt` or `landmark`, from its start to its end."""
    environment = os.environ | {
        "LANDMARK_HOME": str(home),
        "PYTHONPATH": str(root / "src"),
        "DBT_ENGINE_TARGET_PATH": str(home / "target"),
        "DBT_ENGINE_LOG_PATH": str(home / "logs"),
    }
    home.mkdir(parents=True, exist_ok=True)
    command = [str(Path(sys.executable).with_name(words[0])), *words[1:], *_flags(settings, root)]
    with (home / "output.txt").open("w") as output:
        started = time.monotonic()
        child = subprocess.Popen(command, env=environment, stdout=output, stderr=output)
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise RuntimeError((home / "output.txt").read_text()[-3000:])
    cpu = usage.ru_utime + usage.ru_stime
    return Cost({"process": cpu}, time.monotonic() - started, usage.ru_maxrss / _PEAK_UNIT)


def query(database: Path, sql: str) -> Cost:
    return _apart(_query, database, sql)


def _apart(function: Callable[..., Cost], *arguments: Any) -> Cost:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def _peak_gigabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / _PEAK_UNIT


def _flags(settings: dict[str, Any], root: Path) -> list[str]:
    variables = {f"landmark_{name}": value for name, value in settings.items()}
    return [f"--project-dir={root}", f"--profiles-dir={root}", f"--vars={json.dumps(variables)}"]


def _build(home: Path, settings: dict[str, Any], up_to: tuple[str, ...], root: Path) -> Cost:
    sys.path.insert(0, str(root / "src"))
    from dbt.cli.main import dbtRunner

    os.environ["LANDMARK_HOME"] = str(home)
    steps: dict[str, float] = {}
    moments: list[float] = []

    def listen(event: Any) -> None:
        if event.info.name in ("NodeStart", "NodeFinished"):
            name = event.data.node_info.node_name
            steps[name] = time.process_time() - steps.get(name, 0)
            moments.append(time.monotonic())

    words = ["run", "--select", *(f"+{model}" for model in up_to)] if up_to else ["build"]
    words += [
        *_flags(settings, root),
        "--quiet",
        f"--target-path={home / 'target'}",
        f"--log-path={home / 'logs'}",
    ]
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
