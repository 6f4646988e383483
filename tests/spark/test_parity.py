"""Spark against DuckDB, on data with ties, late arrivals, corrections and visitors who sign in."""

import pandas as pd
import pyarrow.parquet as pq
import pytest

KEY = ["task", "customer_id", "episode_id", "as_of", "label_version"]


def assert_same(spark, duck, sql, tolerance):
    ours, theirs = (warehouse.query(sql) for warehouse in (spark, duck))
    key = [name for name in KEY if name in ours]
    ours, theirs = (rows.sort_values(key, ignore_index=True).convert_dtypes() for rows in (ours, theirs))
    assert len(ours)
    pd.testing.assert_frame_equal(ours, theirs, check_dtype=False, rtol=0, atol=tolerance)


@pytest.mark.parametrize("name", ["spine", "features", "episode_features", "label_versions", "labels"])
def test_snapshots_equal_duckdbs(spark, duck, name):
    assert_same(spark, duck, f"select * from landmark__{name}", 1e-9)


@pytest.mark.parametrize(
    "name", ["links", "claims", "ends", "departures", "split_orders", "attributes", "events"]
)
def test_history_equals_duckdbs(spark, duck, name):
    ours, theirs = (each.query(f"select * from landmark__{name}") for each in (spark, duck))
    kept = [column for column in ours if column.endswith(("_id", "_at", "_time", "_from", "_until"))]
    ours, theirs = (
        sorted(rows[kept].astype(object).where(rows[kept].notna(), "").map(str).itertuples(index=False))
        for rows in (ours, theirs)
    )
    assert len(ours)
    assert ours == theirs


def test_the_data_revises_labels_and_holds_the_awkward_text(spark):
    assert len(spark.query("select 1 from landmark__label_versions where label_version > 1"))
    assert len(spark.query("select 1 from landmark__episode_features where episode_days_to_end > 0"))
    assert len(spark.query("select 1 from landmark__input_retractions"))
    assert len(spark.query("select 1 from landmark__features where awkward_30d > 0"))
    assert len(spark.query("select distinct eligible from landmark__spine where task = 'weekly'")) == 2


def test_a_model_trained_on_spark_gives_the_same_scores_on_duckdb(spark, duck):
    assert not duck.query("select is_retrained from landmark__task_status").is_retrained.any()
    scores = "select task, customer_id, episode_id, as_of, model_id, score, rank, tier, reason_1 from landmark__scores"
    assert_same(spark, duck, scores, 1e-6)
    assert spark.query("select distinct score from landmark__scores where task = 'lines'").size > 10


def test_time_travel_compares_rows(spark):
    findings = spark.query("select * from landmark__time_travel")
    assert set(findings.model) == {
        f"landmark__{name}" for name in ("spine", "features", "episode_features", "label_versions")
    }
    assert findings.is_passed.all()
    assert (findings.row_count > 0).all()


def test_exports_and_the_report_are_in_the_home(spark, duck):
    ours, theirs = (
        {path.relative_to(each.home) for path in each.home.glob("exports/**/*")} for each in (spark, duck)
    )
    assert ours == theirs
    ours, theirs = (
        pq.read_table(each.home / "exports" / "landmark__scores.parquet") for each in (spark, duck)
    )
    assert (ours.schema.names, ours.schema.types, len(ours)) == (
        theirs.schema.names,
        theirs.schema.types,
        len(theirs),
    )
    assert "lines" in (spark.home / "report.html").read_text()
