"""Publishing as Parquet, in a DuckDB session without dbt."""

from datetime import datetime

import duckdb
import pandas as pd
import pytest

from landmark.serving import exports
from landmark.warehouse import Build, Warehouse


@pytest.fixture
def publish(tmp_path, monkeypatch):
    monkeypatch.setattr(exports, "summarise", lambda *_: None)

    def publish(dataset, run_ids, scores="select 0.5 as score", **settings):
        runs = f"select unnest({run_ids}) as run_id, '{dataset}' as dataset"
        relations = {"this_run": "select false as is_backdated", "runs": runs, "landmark__runs": runs}
        warehouse = Warehouse(duckdb.connect(), relations | {"scores": scores, "spine": "select 1"})
        warehouse.build = Build("", datetime.now(), dataset, tmp_path, {"max_export_rows": 1} | settings)
        exports.withdraw_demo(warehouse.build)
        exports.publish(warehouse, ["runs", "spine", "scores"], ["landmark__runs"])

    return publish


def files(home):
    return {
        str(path.relative_to(home / "exports")): path.read_bytes()
        for path in home.rglob("*")
        if path.is_file()
    }


def test_an_export_that_fails_part_way_changes_no_file(publish, tmp_path):
    publish("main", ["a"])
    before = files(tmp_path)
    with pytest.raises(duckdb.Error, match="disk full"):
        publish("main", ["a", "b"], scores="select error('disk full') as score")
    assert files(tmp_path) == before


def test_the_demo_s_scores_are_withdrawn_even_if_the_user_s_first_build_fails(publish, tmp_path):
    publish("demo", ["a"])
    with pytest.raises(duckdb.Error):
        publish("main", ["a", "b"], scores="select error('stopped') as score")
    assert list(files(tmp_path)) == ["state/landmark__runs.parquet"]


def test_the_demo_never_replaces_a_user_s_scores(publish, tmp_path):
    publish("main", ["a"])
    publish("demo", ["a", "b"], scores="select 0.9 as score")
    assert pd.read_parquet(tmp_path / "exports" / "landmark__scores.parquet")["score"].item() == 0.5
    assert "demo/landmark__scores.parquet" in files(tmp_path)


def test_an_experiment_never_replaces_production_s_scores(publish, tmp_path):
    publish("main", ["a"])
    publish("../trial", ["a", "b"], scores="select 0.9 as score")
    assert pd.read_parquet(tmp_path / "exports" / "landmark__scores.parquet")["score"].item() == 0.5
    assert "dataset_..%2Ftrial/landmark__scores.parquet" in files(tmp_path)


def test_a_build_on_a_new_database_keeps_the_old_one_s_backup(publish, tmp_path):
    publish("main", ["a"])
    backup = files(tmp_path)["state/landmark__runs.parquet"]
    publish("main", ["b"])
    (kept,) = (tmp_path / "exports").glob("state_*/landmark__runs.parquet")
    assert kept.read_bytes() == backup


def test_snapshots_that_are_no_longer_exported_do_not_linger(publish, tmp_path):
    publish("main", ["a"])
    assert "landmark__spine.parquet" in files(tmp_path)
    publish("main", ["a", "b"], max_export_rows=0)
    assert "landmark__spine.parquet" not in files(tmp_path)
