"""Several files replaced together, whatever goes wrong and whenever."""

from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import pytest

from landmark.files import replacing_together, settled

NAMES = ["a", "b", "state/c"]


class Killed(BaseException):
    """Stands for a kill, after which no clean-up would run."""


def write(root, text):
    with replacing_together(root) as draft_of:
        for name in NAMES:
            draft_of(root / name).write_text(text)


def contents(root):
    return {str(path.relative_to(root)): path.read_text() for path in root.rglob("*") if path.is_file()}


def fail_at(monkeypatch, move_no, error):
    moves, replace = iter(range(99)), Path.replace

    def failing(path, target):
        if next(moves) == move_no:
            raise error
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", failing)


def test_a_draft_that_fails_changes_nothing(tmp_path):
    write(tmp_path, "old")
    with pytest.raises(ZeroDivisionError), replacing_together(tmp_path) as draft_of:
        draft_of(tmp_path / "a").write_text("new")
        draft_of(tmp_path / "b").write_text(str(1 / 0))
    assert contents(tmp_path) == dict.fromkeys(NAMES, "old")


@pytest.mark.parametrize("move_no", range(len(NAMES)))
@pytest.mark.parametrize("before", [{}, dict.fromkeys(NAMES, "old")])
def test_a_move_that_fails_is_undone(tmp_path, monkeypatch, move_no, before):
    if before:
        write(tmp_path, "old")
    fail_at(monkeypatch, move_no, PermissionError())
    with pytest.raises(PermissionError):
        write(tmp_path, "new")
    assert contents(tmp_path) == before


@pytest.mark.parametrize("move_no", range(len(NAMES)))
def test_a_kill_after_the_commit_is_finished_by_the_next_process(tmp_path, monkeypatch, move_no):
    write(tmp_path, "old")
    fail_at(monkeypatch, move_no, Killed())
    with pytest.raises(Killed):
        write(tmp_path, "new")
    with settled(tmp_path):
        assert contents(tmp_path) == dict.fromkeys(NAMES, "new")


def test_drafts_are_not_discarded_while_they_are_being_written(tmp_path):
    def settle():
        with settled(tmp_path):
            return contents(tmp_path)

    with ThreadPoolExecutor() as pool:
        with replacing_together(tmp_path) as draft_of:
            draft_of(tmp_path / "a").write_text("new")
            other = pool.submit(settle)
            assert not wait([other], timeout=0.2).done
        assert other.result() == {"a": "new"}
