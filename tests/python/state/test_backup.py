"""Restoring, and whose a home is, in DuckDB sessions without dbt."""

import json
from datetime import datetime
from types import SimpleNamespace

import duckdb
import pandas as pd
import pytest
from releases.first_release import unpack

from landmark import cli
from landmark.build import Build
from landmark.engines.duckdb.warehouse import DuckDBWarehouse
from landmark.errors import Refusal
from landmark.state import places
from landmark.state.opening import open_run
from landmark.state.runs import withdraw_demo
from landmark.state.tables import DELIVERED, HISTORY


@pytest.fixture
def home(tmp_path, monkeypatch):
    home = unpack(tmp_path / "it's [a] home=1").home
    (home / "profiles.yml").write_text("shop: {outputs: {prod: {type: duckdb}, dev: {type: duckdb}}}")
    monkeypatch.setenv("LANDMARK_HOME", str(home))
    return home


def open_as(target, home, file, *statements):
    """The target's folder, and the runs that its database then has."""
    with duckdb.connect(home / file) as session:
        for statement in statements:
            session.execute(statement)
        invocation = {
            "target": target,
            "location": file,
            "home": str(home),
            "declarations": json.dumps({"vars": {"events": "orders"}, "is_demo": False, "rendered": {}}),
        }
        session.register(
            "invocation", pd.DataFrame([invocation | {"profile": "shop", "profiles_dir": str(home)}])
        )
        warehouse = DuckDBWarehouse(session, {"settings": "from invocation"})
        (build,) = open_run(warehouse, {name: f"main.landmark__{name}" for name in HISTORY | DELIVERED}, {})
        return build["folder"], warehouse.value("select count(*) from landmark__runs")


def test_a_home_of_format_1_stays_with_the_target_that_wrote_it_whichever_builds_first(home):
    assert open_as("dev", home, "dev.duckdb") == (str(home / "targets/dev"), 0)
    assert open_as("prod", home, "landmark.duckdb") == (str(home), 3)


def test_a_backup_that_could_be_any_target_s_waits_to_be_told(home):
    (home / "landmark.duckdb").unlink()
    with pytest.raises(Refusal, match="Write that target's name in"):
        open_as("prod", home, "landmark.duckdb")
    (home / "target.txt").write_text("prod\n")
    assert open_as("prod", home, "landmark.duckdb") == (str(home), 2)


def test_an_older_database_and_a_dropped_table_gain_only_what_they_lack(home):
    counts = "select (select count(*) from landmark__score_log), (select count(*) from landmark__registry)"
    with duckdb.connect(home / "landmark.duckdb") as session:
        whole = session.sql(counts).fetchall()
    older = [
        f"delete from landmark__{name} where {time} > '2024-05-01'"
        for name, time in [("runs", "now_at"), ("score_log", "recorded_at")]
    ]
    (home / "target.txt").write_text("prod")
    for damage in (older, ["drop table landmark__registry"], older[1:], []):
        assert open_as("prod", home, "landmark.duckdb", *damage)[1] == 2
        with duckdb.connect(home / "landmark.duckdb") as session:
            assert session.sql(counts).fetchall() == whole


@pytest.mark.parametrize(
    ("change", "words"),
    [("run_id = reverse(run_id)", "two histories"), ("format_version = 99", "Upgrade Landmark")],
)
def test_another_history_or_a_later_format_is_refused(home, change, words):
    (home / "target.txt").write_text("prod")
    with pytest.raises(Refusal, match=words):
        open_as("prod", home, "landmark.duckdb", f"update landmark__runs set {change}")


def restore(*words):
    with pytest.raises(SystemExit) as ended:
        cli.main(["restore", *map(str, words)])
    return ended.value.code


def test_the_command_restores_into_a_file_that_is_named_as_its_schema(home):
    assert restore("--database", home / "ci.duckdb", "--schema", "ci") == 0
    with duckdb.connect(home / "ci.duckdb") as session:
        assert session.sql("select count(*) from ci.ci.landmark__runs").fetchall() == [(2,)]


@pytest.mark.parametrize("table", ["runs", "assignment_log"])
@pytest.mark.parametrize(
    "damage", [lambda path: path.unlink(), lambda path: path.write_bytes(path.read_bytes()[300:])]
)
def test_a_missing_or_damaged_file_restores_nothing(home, capsys, table, damage):
    damage(home / f"exports/state/landmark__{table}.parquet")
    assert restore("--database", home / "new.duckdb") == 2
    assert f"landmark__{table}.parquet could not be restored" in capsys.readouterr().err
    with duckdb.connect(home / "new.duckdb") as session:
        assert not session.sql("from landmark__registry").fetchall()


def test_no_dataset_replaces_another_s_exports_and_real_data_withdraws_the_demo_s(tmp_path):
    def build(dataset):
        return Build(
            "",
            datetime.now(),
            "prod",
            "",
            tmp_path,
            SimpleNamespace(dataset=dataset),
            "shop",
            None,
            False,
            None,
        )

    def export(dataset):
        pd.DataFrame({"dataset": [dataset]}).to_parquet(tmp_path / "exports" / places.RUNS_FILE)

    (tmp_path / "exports").mkdir()
    export("main")
    assert places.exports_folder(build("demo")) == tmp_path / "exports/demo"
    assert places.report_path(build("../trial")) == tmp_path / "exports/dataset_..%2Ftrial/report.html"
    export("demo")
    withdraw_demo(build("main"))
    assert not list((tmp_path / "exports").iterdir())
