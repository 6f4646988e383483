"""Whichever selector, flag, config or fault leads there, a run publishes all or nothing."""

import re
import shutil

import pandas as pd
import pytest
from state import hosted_shop
from state.hosted_shop import monday, orders

pytestmark = pytest.mark.nights

KEY = ["task", "customer_id", "episode_id", "as_of"]
TABLES = [
    "runs",
    "registry",
    "score_log",
    "assignment_log",
    "input_log",
    "scores",
    "score_history",
    "audiences",
]


def stored(warehouse):
    return {name: warehouse.query(f"from landmark__{name} order by all").to_csv() for name in TABLES}


def exported(warehouse, name):
    return warehouse.query(f"from '{warehouse.home}/exports/landmark__{name}.parquet' order by all")


def without_report(files):
    return {path: content for path, content in files.items() if path != "report.html"}


def assert_published(warehouse, week, run_count):
    """The tables, the log and the exports tell of one run."""
    runs = warehouse.query("from landmark__runs order by run_started_at")
    assert (len(runs), str(runs.now_at.iloc[-1])) == (run_count, monday(week))
    scores = warehouse.query("from landmark__scores order by all")
    assert set(scores.run_id) == {runs.run_id.iloc[-1]}
    logged = scores.merge(warehouse.query("from landmark__score_log"), on=[*KEY, "score", "run_id"])
    assert len(logged) == len(scores) > 100
    drawn = warehouse.query("from landmark__assignment_log where run_id = ?", runs.run_id.iloc[-1])
    assert set(warehouse.query("from landmark__audiences").customer_id) == set(drawn.customer_id)
    assert len(drawn) == 20
    for name in ("scores", "audiences", "runs", "score_history"):
        pd.testing.assert_frame_equal(
            exported(warehouse, name), warehouse.query(f"from landmark__{name} order by all")
        )


def test_a_failed_build_is_no_history_so_an_earlier_one_publishes(prod):
    before = stored(prod)
    never = {"type": "expect_column_values_to_be_null", "column": "value", "severity": "error"}
    assert not prod.dbt("run", now=monday(23), expectations={"events": [never]}).success
    assert stored(prod) == before
    assert_published(prod.build(), 21, run_count=2)


@pytest.mark.parametrize("selector", ["+best_customers", "stg_orders+"])
def test_what_a_selector_delivers_is_logged_under_its_own_run(prod, selector):
    outcome = prod.dbt("build", "--select", selector)
    assert outcome.success, outcome.log
    assert_published(prod, 21, run_count=2)
    assert set(prod.query("from best_customers").run_id) == set(prod.query("from landmark__scores").run_id)


def test_a_partial_build_passes_and_its_leftovers_are_not_published(prod, project, tmp_path):
    fresh = hosted_shop.shop(tmp_path / "fresh", project, now=monday(21))
    outcome = fresh.dbt("build", "--select", "+landmark__features")
    assert outcome.success, outcome.log
    assert fresh.query("from landmark__runs").empty and not fresh.files()

    before, files = stored(prod), without_report(prod.files())
    prod.build("landmark__this_run")
    refused = prod.dbt("run", "--select", "landmark__exports+")
    assert "come from different builds" in refused.log
    assert (stored(prod), without_report(prod.files())) == (before, files)


def test_one_retry_publishes_a_run_that_a_failed_test_held_back(prod, tmp_path, monkeypatch):
    prod.project = hosted_shop.project(tmp_path / "held")
    (prod.project / "tests").mkdir()
    (prod.project / "tests/hold.sql").write_text(
        "from {{ ref('landmark__new_scores') }} where {{ env_var('HOLD') }}"
    )
    for command, hold, code in [("build", "true", 1), ("retry", "false", 0)]:
        monkeypatch.setenv("HOLD", hold)
        process = prod.spawn(command)
        log = process.communicate()[0]
        assert process.returncode == code, log
    assert_published(prod, 21, run_count=2)


def test_a_run_in_stages_publishes_once_every_step_is_its_own(prod):
    """Else it would draw its audience by last night's opt-outs."""
    before = stored(prod)
    prod.build("landmark__spine")
    rest = prod.dbt("run", "--exclude", "+landmark__spine", "landmark__opt_outs")
    assert "such as landmark__opt_outs" in rest.log
    assert "Publication stopped" in (prod.home / "report.html").read_text()
    assert stored(prod) == before
    mended = prod.dbt("run", "--select", "landmark__opt_outs+")
    assert mended.success, mended.log
    assert_published(prod, 21, run_count=2)


@pytest.mark.parametrize(
    "words", [["--empty"], ["--sample", "3 days"], ["--empty", "--select", "landmark__new_scores+"]]
)
def test_a_trial_passes_and_stores_exports_and_posts_nothing(prod, receiver, words):
    before, files = stored(prod), prod.files()
    outcome = prod.dbt("build", *words, stale_hours=0.001)
    assert outcome.success, outcome.log
    assert (stored(prod), prod.files(), receiver.take()) == (before, files, [])


def test_a_host_that_makes_every_model_a_table_keeps_the_history(prod, tmp_path):
    prod.project = hosted_shop.project(
        tmp_path / "tables", "models: {+materialized: table, +full_refresh: true}"
    )
    entry_count = len(prod.query("from landmark__registry"))
    assert_published(prod.build(), 21, run_count=2)
    assert len(prod.query("from landmark__registry")) == entry_count


@pytest.mark.parametrize(
    "config",
    ["{+materialized: incremental, +on_schema_change: fail}", "{landmark: {state: {+materialized: view}}}"],
)
def test_any_other_materialization_stops_the_build_before_the_history(prod, tmp_path, config):
    before = stored(prod)
    prod.project = hosted_shop.project(tmp_path / "other", f"models: {config}")
    for selector in ("+landmark__scores", "tag:landmark_state"):
        assert "Move that +materialized" in prod.dbt("run", "--select", selector).log
    assert stored(prod) == before


def test_a_lost_database_goes_on_from_the_backup(prod):
    first, model = (
        set(prod.query("from landmark__audiences").customer_id),
        prod.query("from landmark__models").model_id.item(),
    )
    (prod.home / "prod.duckdb").unlink()
    assert_published(prod.build(), 21, run_count=2)
    assert set(prod.query("from landmark__scores").model_id) == {model}
    assert not first & set(prod.query("from landmark__audiences").customer_id)


def test_a_damaged_backup_is_named_and_no_new_history_starts(prod):
    (prod.home / "prod.duckdb").unlink()
    (prod.home / "exports/state/landmark__score_log.parquet").write_text("cut short")
    files = prod.files()
    outcome = prod.dbt("build")
    assert "landmark__score_log.parquet could not be restored" in outcome.log
    assert "Traceback" not in outcome.log
    assert prod.query("from landmark__runs").empty and prod.files() == files


def test_an_audience_that_was_never_exported_caps_nobody(prod):
    before, files = stored(prod), without_report(prod.files())
    obstacle = prod.home / "exports/landmark__tiers.parquet"
    obstacle.unlink()
    obstacle.mkdir()
    outcome = prod.dbt("build")
    assert "exports could not be written" in outcome.log
    assert "Publication stopped" in (prod.home / "report.html").read_text()
    obstacle.rmdir()
    obstacle.write_bytes(files["exports/landmark__tiers.parquet"])
    assert (stored(prod), without_report(prod.files())) == (before, files)

    best = set(prod.query("from landmark__new_assignments").customer_id)
    assert prod.dbt("run", "--select", "landmark__exports+").success
    assert_published(prod, 21, run_count=2)
    assert set(prod.query("from landmark__audiences").customer_id) == best


def test_a_shrunken_export_stops_the_build_until_it_is_accepted(prod, receiver):
    before = stored(prod)
    rows = orders()
    rows[rows.event_time > monday(10)].to_parquet(prod.home / "orders.parquet")
    stopped = prod.dbt("build")
    assert not stopped.success
    assert stored(prod) == before and prod.query("from landmark__new_scores").empty
    (text,) = [text for text in receiver.take() if text.startswith("ERROR")]
    assert "vanished from landmark_events" in text and "weeks from 2024-01-01 to 2024-03-11" in text

    assert_published(prod.build(accept=re.search(r"landmark_accept: ([\w-]+)", text)[1]), 21, run_count=2)


@pytest.mark.parametrize("now", [monday(21), None], ids=["a week", "years"])
def test_a_silent_loader_stops_the_build_and_never_makes_an_archive(prod, now):
    before, rows = stored(prod), orders()
    rows[rows.event_time < monday(20)].to_parquet(prod.home / "orders.parquet")
    outcome = prod.dbt("build", now=now)
    assert not outcome.success and "error in events: No event has arrived since 2024-05-20" in outcome.log
    assert not prod.query("from landmark__clock").is_archive.item()
    assert stored(prod) == before and prod.query("from landmark__new_scores").empty


def test_dev_touches_none_of_prod_s_files_or_sent_alerts(prod, project, receiver):
    warning = {"events": [{"type": "expect_column_values_to_be_null", "column": "value"}]}
    prod.build(expectations=warning)
    before, files = stored(prod), prod.files()
    assert len(receiver.take()) == 1

    rows = orders()
    dev = hosted_shop.shop(prod.home, project, "dev", rows[rows.customer_id < "customer-060"], now=monday(21))
    dev.build(expectations=warning)

    assert (stored(prod), prod.files()) == (before, files)
    assert len(receiver.take()) == 1
    assert len(dev.query("from landmark__runs")) == 1
    assert dev.files("targets/dev").keys() == files.keys()


def test_a_target_on_another_s_tables_is_stopped_unless_it_is_that_one_renamed(prod, project):
    twin = hosted_shop.shop(prod.home, project, "twin", now=monday(21))
    outcome = twin.dbt("build")
    assert "hold the history of the target 'prod'" in outcome.log
    assert outcome.statuses["landmark__stored_events"] == "skipped"

    twin.build("landmark__build", accept=re.search(r"landmark_accept: ([\w-]+)", outcome.log)[1])
    assert prod.query("from landmark__build").folder.item() == str(prod.home)


def test_replay_finds_its_own_schema_among_two_that_are_named_by_the_target(tmp_path):
    """Prod's schema then has the name of its file, which DuckDB finds ambiguous in a two-part name."""
    project = hosted_shop.project(tmp_path / "shop")
    (project / "macros").mkdir()
    (project / "macros/names.sql").write_text(
        "{% macro generate_schema_name(name, node) %}{{ target.name }}{% endmacro %}"
    )
    prod = hosted_shop.shop(tmp_path / "home", project, now=monday(20)).build()
    hosted_shop.shop(prod.home, project, "beside", now=monday(20)).build("landmark__spine")
    assert len(prod.query("from duckdb_tables() where table_name = 'landmark__runs'")) == 2

    replayed = prod.landmark("replay", "purchase_7d", "customer-007")
    assert replayed.success, replayed.log

    shutil.move(prod.home / "prod.duckdb", tmp_path)
    assert prod.landmark("restore").success
    assert len(prod.query("from prod.prod.landmark__runs")) == 1
