"""What the first release stored opens whole, and its models serve, can be pinned and replay."""

import pandas as pd
import pytest
from harness import WORK
from releases.first_release import NIGHTS, unpack

HISTORY = ["runs", "registry", "score_log", "assignment_log"]
# After the last night that published, and before the one that failed.
NOW = "2024-06-03 06:00:00"


def history(warehouse):
    return {name: warehouse.query(f"from landmark__{name} order by all") for name in HISTORY}


def assert_kept(before, warehouse):
    for name, rows in before.items():
        after = warehouse.query(f"from landmark__{name} order by all")
        kept = after[after.run_id.isin(before["runs"].run_id)][rows.columns].reset_index(drop=True)
        assert len(rows)
        pd.testing.assert_frame_equal(kept, rows, check_dtype=False, obj=name)


@pytest.fixture
def home(tmp_path):
    return unpack(tmp_path / "home")


def test_the_warehouse_goes_on_with_its_models_versions_and_paths(home):
    before, paths = history(home), home.files().keys()
    versions = "select task, definition_version, eligibility_version from landmark__tasks order by task"
    declared, serving = home.query(versions), set(home.query("from landmark__scores").model_id)

    home.build(now=NOW)

    assert_kept(before, home)
    assert home.query(versions).equals(declared)
    assert set(home.query("from landmark__scores").model_id) == serving
    assert not home.query("from landmark__task_status").is_retrained.any()
    assert home.files().keys() >= paths
    assert (
        home.query("from duckdb_tables() where table_name = 'landmark__stored_events'").schema_name.item()
        == WORK
    )
    assert pd.read_parquet(home.home / "exports/landmark__scores.parquet").as_of.max() == pd.Timestamp(
        "2024-06-03"
    )


def test_the_backup_restores_a_lost_database_and_its_first_models_can_be_pinned(home):
    before = {
        name: home.query(f"from '{home.home}/exports/state/landmark__{name}.parquet' order by all")
        for name in HISTORY
    }
    first = dict(home.query("select task, min(model_id) from landmark__models group by task").to_numpy())
    (home.home / "landmark.duckdb").unlink()

    home.build(now=NOW, pin=first)

    assert_kept(before, home)
    assert set(home.query("from landmark__scores").model_id) == set(first.values())


@pytest.mark.parametrize("task", ["buys", "returns"])
def test_a_score_replays_before_any_new_build(home, task):
    published = "from landmark__score_history where task = ? and recorded_at = ? order by score desc limit 1"
    (row,) = home.query(published, task, NIGHTS[0]).itertuples()
    replayed = home.landmark(
        "replay", task, row.customer_id, "--as-of", row.as_of, "--episode-id", row.episode_id
    )
    assert replayed.success, replayed.log
    assert f"Replayed {row.score:.6f}: the same." in replayed.log
