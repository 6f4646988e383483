"""What a failed build, a full refresh and a lost warehouse leave of the history."""

import pandas as pd
import pyarrow.parquet as pq
import pytest
from dbt_common.exceptions import DbtRuntimeError
from releases.first_release import unpack

from landmark.engines.spark import session

STATE = ["landmark__runs", "landmark__registry", "landmark__score_log"]


def counts(warehouse, tables):
    return {table: warehouse.query(f"select count(*) as n from {table}").n[0] for table in tables}


def test_a_full_refresh_adds_to_the_history(spark):
    before = counts(spark, STATE)
    outcome = spark.dbt("run", "--full-refresh", "--select", "landmark__this_run+")

    assert outcome.success, outcome.log
    assert counts(spark, STATE) == before | {"landmark__runs": before["landmark__runs"] + 1}
    assert not spark.query("select is_retrained from landmark__task_status").is_retrained.any()


def test_a_failed_build_leaves_tables_and_exports_whole(spark):
    tables = [*STATE, "landmark__stored_events", "landmark__models", "landmark__score_history"]
    exports = {path: path.read_bytes() for path in spark.home.glob("exports/**/*.parquet")}
    before = counts(spark, tables)

    # The fault comes while rows are being written, when dbt-spark would have dropped the table already.
    events = spark.settings["events"][0] | {"where": "raise_error('planted') is null"}
    outcome = spark.dbt("build", "--full-refresh", "--select", "+landmark__stored_events", events=events)

    assert outcome.statuses["landmark__stored_events"] == "error"
    assert "planted" in outcome.log
    assert counts(spark, tables) == before
    assert {path: path.read_bytes() for path in exports} == exports


def test_lost_tables_restore_themselves_and_their_models_serve(spark):
    before = counts(spark, STATE)
    for table in STATE:
        spark.query(f"drop table {table}")
    outcome = spark.dbt("run", "--select", "+landmark__build", "landmark__training", "landmark__task_status")

    assert outcome.success, outcome.log
    assert counts(spark, STATE) == before
    assert not spark.query("select is_retrained from landmark__task_status").is_retrained.any()


def test_the_first_release_s_backup_from_duckdb_is_restored(spark, tmp_path):
    backup = unpack(tmp_path).home / "exports/state"
    saved = {table: pq.read_metadata(backup / f"{table}.parquet").num_rows for table in STATE}
    assert "two histories" in spark.landmark("restore", "--from", backup).log

    before = counts(spark, STATE)
    for table in STATE:
        spark.query(f"drop table {table}")
    assert spark.landmark("restore", "--from", backup).success
    assert counts(spark, STATE) == saved

    for table in STATE:
        spark.query(f"drop table {table}")
    assert spark.landmark("restore").success
    assert counts(spark, STATE) == before


def test_an_erased_customer_is_in_no_table_or_file(spark):
    others = spark.query(
        "select count(*) as n from landmark__score_log where customer_id not in ('c0', 'v0')"
    ).n[0]
    erased = spark.landmark("erase", "c0")
    assert erased.success, erased.log
    assert counts(spark, ["landmark__score_log"]) == {"landmark__score_log": others}

    assert spark.dbt("run", "--select", "+landmark__stored_events").success
    for table in ("stored_events", "spine", "scores", "registry"):
        assert spark.query(f"select 1 from landmark__{table} where customer_id in ('c0', 'v0')").empty
    assert "c0" not in set(
        pd.read_parquet(spark.home / "exports/state/landmark__score_log.parquet").customer_id
    )


def test_a_metastore_of_another_folder_is_refused(spark, tmp_path):
    with pytest.raises(DbtRuntimeError, match="cannot be moved or copied"):
        session.open_session("local[1]", tmp_path, {})


def test_a_missing_java_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    with pytest.raises(DbtRuntimeError, match="needs Java 17"):
        session.open_session("local[1]", tmp_path, {})
