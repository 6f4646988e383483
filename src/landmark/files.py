"""Files that a reader sees whole or not at all."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

_DRAFTS, _COMMITTED = ".drafts", ".committed"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` if the block ends well.

    Its name is always the same, so what a killed build leaves behind goes with the next one.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.part")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


@contextmanager
def replacing_together(root: Path) -> Iterator[Callable[[Path], Path]]:
    """Replace several files under `root`, all or none. The block gets a function from a file to its draft.

    One rename commits the drafts. A process that is killed after it leaves the rest to `settled`.
    """
    drafts = root / _DRAFTS

    def draft_of(path: Path) -> Path:
        # The ending keeps a draft out of a reader's *.parquet.
        draft = drafts / f"{path.relative_to(root)}.new"
        draft.parent.mkdir(parents=True, exist_ok=True)
        return draft

    with settled(root):
        try:
            drafts.mkdir(parents=True)
            yield draft_of
            for draft, path in _moves(drafts):
                path.parent.mkdir(parents=True, exist_ok=True)
                if path.exists():
                    _keep(path, draft.with_suffix(".old"))
            committed = drafts.rename(root / _COMMITTED)
            _move_or_undo(committed, drafts)
        finally:
            shutil.rmtree(drafts, ignore_errors=True)


@contextmanager
def settled(root: Path) -> Iterator[None]:
    """Have `root` to oneself, once what a killed process had committed is complete and the rest is discarded."""
    root.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(root.with_name(f".{root.name}.lock")):
        shutil.rmtree(root / _DRAFTS, ignore_errors=True)
        for draft, path in _moves(root / _COMMITTED):
            draft.replace(path)
        shutil.rmtree(root / _COMMITTED, ignore_errors=True)
        yield


def _moves(drafts: Path) -> list[tuple[Path, Path]]:
    files = sorted(drafts.rglob("*.new"))
    return [(draft, drafts.parent / draft.relative_to(drafts).with_suffix("")) for draft in files]


def _keep(path: Path, copy: Path) -> None:
    try:
        os.link(path, copy)
    except OSError:  # Not every file system has links.
        shutil.copy2(path, copy)


def _move_or_undo(committed: Path, discarded: Path) -> None:
    moved = []
    try:
        for draft, path in _moves(committed):
            draft.replace(path)
            moved.append((draft.with_suffix(".old"), path))
    except OSError:
        for old, path in moved:
            if old.exists():
                old.replace(path)
            else:
                path.unlink()
        committed.rename(discarded)
        raise
    committed.rename(discarded)
