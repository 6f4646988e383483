"""The database file: its folder, its format, and a reader that holds it."""

import subprocess
import sys
import threading
from contextlib import contextmanager
from types import SimpleNamespace

import duckdb
import pytest
from harness import Warehouse

from landmark.engines.duckdb.database import open_database
from landmark.errors import Refusal
from landmark.serving.plugin import Plugin


@contextmanager
def reader_holding(path):
    script = (
        "import duckdb, sys; held = duckdb.connect(sys.argv[1], read_only=True); print(flush=True); input()"
    )
    with subprocess.Popen([sys.executable, "-c", script, path], stdin=-1, stdout=-1, stderr=-3) as reader:
        reader.stdout.readline()
        yield reader


def test_a_new_home_is_made_and_a_held_file_gives_a_clear_error(tmp_path, monkeypatch):
    warehouse = Warehouse(tmp_path / "not yet" / "there", events="orders.csv")
    database = warehouse.home / "landmark.duckdb"
    warehouse.home.rmdir()
    warehouse.build("landmark__settings")
    with duckdb.connect(database) as connection:
        (tags,) = connection.sql("select tags from duckdb_databases() where path is not null").fetchall()[0]
    assert tags["storage_version"] == "v1.4.0+"

    monkeypatch.setenv("LANDMARK_WAIT_SECONDS", "0.5")
    with reader_holding(database):
        build = warehouse.spawn("run", "--select", "landmark__settings")
        log = build.communicate()[0]
    assert build.returncode != 0
    assert "another process has" in log
    assert "point BI tools at the Parquet files" in log
    assert "Traceback" not in log


def test_a_build_waits_for_a_reader_that_lets_go(tmp_path):
    database = tmp_path / "landmark.duckdb"
    duckdb.connect(database).close()
    with reader_holding(database) as reader:
        threading.Timer(0.7, reader.kill).start()
        with open_database(database, {}, wait_seconds=60) as connection:
            assert reader.wait() != 0
            connection.execute("create table written as select 1")


def test_a_damaged_file_is_named_with_the_remedy(tmp_path):
    database = tmp_path / "landmark.duckdb"
    with duckdb.connect(database) as connection:
        connection.execute("create table numbers as from range(1000)")
    for damaged in (database.read_bytes()[:14_000], b"no database at all"):
        database.write_bytes(damaged)
        with pytest.raises(Refusal, match=r"landmark\.duckdb cannot be opened\. If it is damaged, move it"):
            open_database(database, {})


@pytest.mark.parametrize(
    "path", ["ducklake:postgres://user:pw@host/db", "md:", "md:shop", ":memory:", "s3://a/b.duckdb"]
)
def test_a_path_that_is_no_file_is_left_to_dbt_duckdb(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(duckdb, "connect", lambda *_, **__: pytest.fail("the plugin opened it"))
    plugin = Plugin("landmark", {})
    plugin.update_connection_config(SimpleNamespace(type="duckdb", path=path), {})
    plugin.configure_connection(None)
    assert not list(tmp_path.iterdir())
