"""The dbt package that comes inside the Python package, for a project whose packages.yml asks for that copy."""

import hashlib
import os
import shutil
from contextlib import suppress
from pathlib import Path

import yaml  # type: ignore[import-untyped, unused-ignore]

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
    """A file that cannot be read is dbt's to name."""
    with suppress(OSError, ValueError, yaml.YAMLError, TypeError, KeyError, AttributeError):
        packages = yaml.safe_load((project / "packages.yml").read_text("utf-8"))["packages"]
        return any(Path(str(each.get("local"))) == Path(FOLDER) for each in packages)
    return False


def require_free(project: Path) -> None:
    folder = project / FOLDER
    if (
        os.path.lexists(folder)
        and not (folder / _STAMP).exists()
        and (folder.is_file() or any(folder.iterdir()))
    ):
        raise Refusal(
            f"{folder} is where Landmark's dbt package goes, but it holds something else. Nothing was changed. Move it away."
        )


def install(project: Path, packages_folder: str = "dbt_packages") -> None:
    """Make both copies equal to this release's: the one that `dbt deps` would link to, and the one that dbt reads."""
    require_free(project)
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
            if folder.is_symlink():
                folder.unlink()
            for part in PARTS:
                shutil.rmtree(folder / part, ignore_errors=True)
            # The empty stamp marks the folder as Landmark's, even if this is cut short.
            for path, content in [(Path(_STAMP), b""), *files.items(), (Path(_STAMP), stamp.encode())]:
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_bytes(content)
        except OSError as error:
            raise Refusal(
                f"{folder} cannot be written: {error}. It has to hold Landmark's dbt package."
            ) from None
