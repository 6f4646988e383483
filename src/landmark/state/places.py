"""Where each target's and each dataset's files go, so that none of them replaces another's.

LANDMARK_HOME itself belongs to the first target that built in it. Any other has a folder under `targets/`.
"""

from pathlib import Path
from urllib.parse import quote, unquote

import pyarrow as pa
import pyarrow.parquet as pq

from landmark.build import DEMO, Build
from landmark.files import write_text
from landmark.state.backup import Backup

RUNS_FILE = "landmark__runs.parquet"
OWNER_FILE = "target.txt"


class Home:
    def __init__(self, path: Path) -> None:
        self.path = path

    def owner(self) -> str | None:
        """None in a new home, and in one of format 1, which did not record targets."""
        if (self.path / OWNER_FILE).exists():
            return (self.path / OWNER_FILE).read_text("utf-8").strip()
        runs = backup_in(self.path).runs()
        return runs[-1].get("target") if runs else None

    def give_to(self, target: str) -> None:
        write_text(self.path / OWNER_FILE, f"{target}\n")

    def folder_of(self, target: str) -> Path:
        return self.path if self.owner() == target else self.path / "targets" / _as_name(target)

    def folders(self) -> list[Path]:
        return [self.path, *sorted(self.path.glob("targets/*/"))]

    def targets(self) -> list[str]:
        others = [unquote(folder.name) for folder in self.folders()[1:]]
        return [target for target in [self.owner(), *others] if target]


def backup_in(folder: Path) -> Backup:
    return Backup(folder / "exports" / "state")


def copies_in(folder: Path) -> Path:
    """Where a target keeps what it has fetched from other warehouses."""
    return folder / "copies"


def copies_folder(build: Build) -> Path:
    return copies_in(build.folder) / _as_name(build.dataset)


def takes_over(dataset: str, holder: str | None) -> bool:
    """Whether a dataset's results may replace those of `holder` where people look first."""
    return dataset == "main" or holder in (None, DEMO, dataset)


def exports_in(folder: Path, dataset: str) -> Path:
    """A target's `exports/` is the dataset main's, or else the first real dataset's. Any other has a folder in it."""
    exports = folder / "exports"
    if takes_over(dataset, dataset_of(exports)):
        return exports
    return exports / (DEMO if dataset == DEMO else f"dataset_{quote(dataset, safe='')}")


def exports_folder(build: Build) -> Path:
    return exports_in(build.folder, build.dataset)


def report_path(build: Build) -> Path:
    folder = exports_folder(build)
    return (build.folder if folder.parent == build.folder else folder) / "report.html"


def dataset_of(folder: Path) -> str | None:
    """Whose exports a folder holds. Those that are missing or damaged are nobody's."""
    try:
        return pq.read_table(folder / RUNS_FILE, columns=["dataset"], partitioning=None)["dataset"][0].as_py()
    except (OSError, pa.ArrowException):
        return None


def _as_name(name: str) -> str:
    return quote(name, safe="").replace(".", "%2E")
