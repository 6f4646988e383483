"""The dbt package that comes inside the Python package, for a project whose packages.yml asks for that copy."""

import hashlib
import shutil
from pathlib import Path

import landmark
from landmark.errors import Refusal

FOLDER = ".landmark"
ENTRY = f"local: {FOLDER}"

# The same as the wheel's `force-include` in pyproject.toml.
PARTS = (
    "dbt_project.yml",
    "profiles.yml",
    "docs",
    "macros",
    "models",
    "python_models",
    "seeds",
    "tests/alerts",
    "tests/audit",
)
_STAMP = "copied_from.txt"


def source() -> Path:
    """In a checkout the dbt package is the repository itself."""
    package = Path(landmark.__file__).parent
    return package / "dbt_package" if (package / "dbt_package").exists() else package.parents[1]


def is_asked_for(project: Path) -> bool:
    listed = project / "packages.yml"
    return listed.exists() and ENTRY in listed.read_text("utf-8")


def install(project: Path, packages_folder: str = "dbt_packages") -> None:
    """Make both copies equal to this release's: the one that `dbt deps` would link to, and the one that dbt reads."""
    root = source()
    found = (path for part in PARTS for path in [root / part, *(root / part).rglob("*")])
    files = {
        path.relative_to(root): path.read_bytes()
        for path in sorted(found)
        if path.is_file() and path.suffix != ".pyc"
    }
    stamp = hashlib.sha256(b"".join(bytes(path) + content for path, content in files.items())).hexdigest()
    for folder in (project / FOLDER, project / packages_folder / "landmark"):
        if (folder / _STAMP).exists() and (folder / _STAMP).read_text("utf-8") == stamp:
            continue
        try:
            folder.unlink() if folder.is_symlink() else shutil.rmtree(folder, ignore_errors=True)
            for path, content in (files | {Path(_STAMP): stamp.encode()}).items():
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_bytes(content)
        except OSError as error:
            raise Refusal(
                f"{folder} cannot be written: {error}. It has to hold Landmark's dbt package."
            ) from None
