"""Where a dataset's exports and report go, so that an experiment or the demo never replaces production's."""

from pathlib import Path
from urllib.parse import quote

import pyarrow.parquet as pq

from landmark.warehouse import DEMO, Build

RUNS_FILE = "landmark__runs.parquet"


def exports_folder(build: Build) -> Path:
    """`exports/` is the dataset main's, or else the first real dataset's. Any other has a folder in it."""
    exports = build.home / "exports"
    if build.dataset == "main" or dataset_of(exports) in (None, DEMO, build.dataset):
        return exports
    return exports / (DEMO if build.is_demo else f"dataset_{quote(build.dataset, safe='')}")


def report_path(build: Build) -> Path:
    folder = exports_folder(build)
    return (build.home if folder.parent == build.home else folder) / "report.html"


def dataset_of(folder: Path) -> str | None:
    if not (folder / RUNS_FILE).exists():
        return None
    return pq.read_table(folder / RUNS_FILE, columns=["dataset"])["dataset"][0].as_py()
