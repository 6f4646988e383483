"""What a failed build, a full refresh and a lost warehouse leave of the history."""

import json

import pytest
from dbt_common.exceptions import DbtRuntimeError

from landmark.spark import session

STATE = ["landmark__runs", "landmark__registry", "landmark__score_log"]


def counts(warehouse, tables):
    return {table: warehouse.query(f"select count(*) as n from {table}").n[0] for table in tables}


def test_a_failed_build_leaves_tables_and_exports_whole(spark):
    tables = [*STATE, "landmark__stored_events", "landmark__models", "landmark__score_history"]
    exports = {path: path.read_bytes() for path in spark.home.glob("exports/**/*.parquet")}
    before = counts(spark, tables)

    # The fault comes while rows are being written, when dbt-spark would have dropped the table already.
    events = {"from": spark.settings["events"], "where": "raise_error('planted') is null"}
    outcome = spark.dbt("build", "--full-refresh", "--select", "landmark__stored_events+", events=events)

    assert outcome.statuses["landmark__stored_events"] == "error"
    assert "planted" in outcome.log
    assert counts(spark, tables) == before
    assert {path: path.read_bytes() for path in exports} == exports


def test_a_full_refresh_adds_to_the_history(spark):
    before = counts(spark, STATE)
    rerun = [
        "settings",
        "this_run",
        "runs",
        "training",
        "task_status",
        "predictions",
        "registry",
        "score_log",
    ]
    outcome = spark.dbt("run", "--full-refresh", "--select", *(f"landmark__{name}" for name in rerun))

    assert outcome.success, outcome.log
    assert counts(spark, STATE) == before | {"landmark__runs": before["landmark__runs"] + 1}
    assert not spark.query("select is_retrained from landmark__task_status").is_retrained.any()


def test_duckdbs_backup_is_restored_only_into_an_empty_warehouse(spark, duck):
    restore = [
        "run-operation",
        "landmark_restore",
        "--args",
        json.dumps({"backup": str(duck.home / "exports/state")}),
    ]
    assert "has builds of its own" in spark.dbt(*restore).log

    for table in STATE:
        spark.query(f"drop table {table}")
    outcome = spark.dbt(*restore)

    assert outcome.success, outcome.log
    assert counts(spark, STATE) == counts(duck, STATE)
    assert spark.dbt("run", "--select", "landmark__training", "landmark__task_status").success
    statuses = (
        "select model_id, is_retrained from landmark__task_status where status = 'serving' order by task"
    )
    assert spark.query(statuses).to_dict() == duck.query(statuses).to_dict()


def test_a_metastore_of_another_folder_is_refused(spark, tmp_path):
    with pytest.raises(DbtRuntimeError, match="cannot be moved or copied"):
        session.open_session("local[1]", tmp_path, {})


def test_a_missing_java_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    with pytest.raises(DbtRuntimeError, match="needs Java 17"):
        session.open_session("local[1]", tmp_path, {})
