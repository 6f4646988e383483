import argparse

import pytest

from landmark.commands import run

PROFILE = "tiny: {target: t, outputs: {t: {type: duckdb}, dev: {type: duckdb}}}"
PROJECT = "{name: tiny, profile: tiny, flags: {send_anonymous_usage_stats: false}}"
DYING_MODEL = """
import os, signal
def model(dbt, session):
    dbt.config(materialized="table")
    os.kill(os.getpid(), signal.SIGKILL)
    return session.sql("select 1")
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("LANDMARK_HOME", str(tmp_path / "home"))
    (tmp_path / "profiles.yml").write_text(PROFILE)
    (tmp_path / "dbt_project.yml").write_text(PROJECT)
    for folder in ("models", "tests"):
        (tmp_path / folder).mkdir()
    return tmp_path


def landmark_run(project, *words, own=()):
    parser = argparse.ArgumentParser()
    run.add_arguments(parser)
    return run.run(
        parser.parse_args([*own, "--", f"--project-dir={project}", "--profiles-dir", str(project), *words])
    )


def test_errors_and_deaths_are_reported_but_not_what_the_gate_has_sent(
    project, receiver, capsys, monkeypatch
):
    monkeypatch.setenv("DBT_ENGINE_TARGET_PATH", "elsewhere")
    (project / "models/broken.sql").write_text("select no_such_column")
    (project / f"tests/{run.GATE_TEST}.sql").write_text("select 1 as alert")
    assert landmark_run(project) == 1
    (text,) = receiver.take()
    assert text.startswith("ERROR in broken:") and "no_such_column" in text
    assert "no_such_column" in capsys.readouterr().out

    # The results of the first build are still on disk, and must not be taken for these.
    (project / "models/dying.py").write_text(DYING_MODEL)
    assert landmark_run(project, "--select", "dying") == 137
    (text,) = receiver.take()
    assert text.startswith("ERROR in dbt: dbt was killed by signal 9") and "dying" in text


def test_a_failure_is_sent_once_and_again_after_a_good_build(project, receiver, monkeypatch):
    counts = []
    for exit_code in (2, 2, 0, 2):
        monkeypatch.setattr(run, "_build", lambda _, code=exit_code: (code, "Could not set lock on file"))
        assert landmark_run(project) == exit_code
        counts.append(len(receiver.take()))
    assert counts == [1, 0, 0, 1]


def test_a_time_limit_ends_dbt_and_is_reported(project, receiver, monkeypatch):
    slow_dbt = project / "dbt"
    slow_dbt.write_text("#!/bin/sh\nsleep 1; kill -TERM $PPID; exec sleep 60")
    slow_dbt.chmod(0o755)
    monkeypatch.setattr(run.shutil, "which", lambda *_, **__: slow_dbt)
    assert landmark_run(project) == 143
    assert "killed by signal 15" in receiver.take()[0]


def test_another_target_and_a_trial_leave_the_memory_of_a_failure_alone(project, receiver, monkeypatch):
    (project / "home").mkdir()
    (project / "home/target.txt").write_text("t")
    counts = []
    for exit_code, words in [(2, []), (0, ["-t", "dev"]), (0, ["--empty"]), (1, ["--empty"]), (2, [])]:
        monkeypatch.setattr(run, "_build", lambda _, code=exit_code: (code, "It broke."))
        landmark_run(project, *words)
        counts.append(len(receiver.take()))
    assert counts == [1, 0, 0, 0, 0]


def test_stages_stand_in_for_dbt_s_log_unless_that_is_asked_for(project, capsys):
    for name in ("landmark__settings", "landmark__training"):
        (project / f"models/{name}.sql").write_text("select 1 as one")
    assert landmark_run(project) == 0
    lines = capsys.readouterr().out.splitlines()
    assert lines[:3] == ["Starting dbt", "[1/7] Reading the inputs", "[4/7] Training"] and len(lines) == 5
    assert landmark_run(project, own=["--verbose"]) == 0
    assert "OK created sql view" in capsys.readouterr().out
