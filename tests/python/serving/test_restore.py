"""Restoring state from its backup. The whole round trip is in test_weeks."""

from argparse import Namespace

import duckdb
import pandas as pd
import pytest

from landmark.commands import restore


@pytest.fixture
def paths(tmp_path):
    backup = tmp_path / "it's a backup"
    backup.mkdir()
    runs = pd.DataFrame({"run_id": ["a", "b"], "dataset": "main"})
    runs.to_parquet(backup / "landmark__runs.parquet")
    runs.assign(score=[0.1, 0.2]).to_parquet(backup / "landmark__score_log.parquet")
    return Namespace(backup=backup, database=tmp_path / "landmark.duckdb", schema="main")


def sql(paths, statement):
    with duckdb.connect(paths.database) as database:
        return database.execute(statement).fetchall()


def test_an_older_database_gains_only_the_builds_it_lacks(paths):
    sql(
        paths,
        "create table landmark__runs as from (values ('a', 'main'), ('x', 'demo')) as _ (run_id, dataset)",
    )
    assert restore.run(paths) == restore.run(paths) == 0
    assert sql(paths, "select run_id from landmark__runs order by all") == [("a",), ("b",), ("x",)]
    assert sql(paths, "select score from landmark__score_log order by all") == [(0.1,), (0.2,)]


def test_histories_that_diverged_are_not_mixed(paths, capsys):
    sql(paths, "create table landmark__runs as select 'c' as run_id, 'main' as dataset")
    assert restore.run(paths) == 1
    assert "Move the database file away" in capsys.readouterr().err
    assert sql(paths, "select run_id from landmark__runs") == [("c",)]


def test_a_damaged_backup_restores_nothing(paths, capsys):
    (paths.backup / "landmark__score_log.parquet").write_text("cut short")
    assert restore.run(paths) == 1
    assert "landmark__score_log.parquet" in capsys.readouterr().err
    assert sql(paths, "show tables") == []
