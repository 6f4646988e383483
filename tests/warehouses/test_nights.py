"""Whole builds on Postgres, from empty folders."""

import pandas as pd
import pytest
import yaml
from harness import ROOT, outside_data
from remotes import Remote
from servers import Line
from shops import Shop, in_order

from landmark.publishing import publication
from landmark.state.remote import PUBLIC
from landmark.state.tables import HISTORY


@pytest.fixture(scope="module")
def _shop(postgres, tmp_path_factory):
    """After its first night, with a copy of what that published."""
    shop = Shop(Remote(postgres, tmp_path_factory.mktemp("shop")))
    shop.load(20)
    shop.job(20, "first").build()
    shop.remote.execute(f"alter schema {shop.remote.predictions} rename to first_night")
    return shop


@pytest.fixture
def shop(_shop):
    """With the first night published, and the next week's orders loaded."""
    remote, schema = _shop.remote, _shop.remote.predictions
    remote.use(remote.target)
    remote.execute(f"drop schema if exists {schema} cascade", f"create schema {schema}")
    for name in remote.read("pg_tables", "pg_catalog").query("schemaname == 'first_night'")["tablename"]:
        remote.execute(
            f"create table {schema}.{name} as table first_night.{name}",
            f"comment on table {schema}.{name} is 'Written by Landmark.'",
        )
    _shop.load(21)
    return _shop


def revision(shop):
    return shop.remote.read("landmark__destination")["revision"][0]


def test_every_public_table_equals_its_export_and_no_file_holds_the_password(shop):
    home = shop.job(20, "first").home
    exported = {path.stem.removeprefix("landmark__") for path in home.glob("exports/*.parquet")}
    assert exported - publication._SNAPSHOT_TABLES == set(PUBLIC)
    for name in PUBLIC:
        there, here = (
            shop.remote.read(f"landmark__{name}"),
            pd.read_parquet(home / f"exports/landmark__{name}.parquet"),
        )
        pd.testing.assert_frame_equal(in_order(there), in_order(here.astype(there.dtypes)))
    assert len(shop.remote.read("landmark__scores")) > 100


def test_three_nights_from_empty_folders_give_the_history_of_three_in_one(shop):
    apart, together = shop.remote.predictions, f"{shop.remote.predictions}_kept"
    for week in (20, 21, 22):
        shop.load(week)
        log = shop.job(week, "kept", publish={"connection": "warehouse", "schema": together}).dbt("build").log
        if week > 20:
            new = shop.orders.available_at.between(
                *(shop.job(each).settings["now"] for each in (week - 1, week))
            ).sum()
            assert f"fetched {new} rows" in log
            assert f"Restored {week - 20} published builds" in shop.job(week).dbt("build").log

    def history(schema, table):
        """With each run and model named by its place in time."""
        runs = shop.remote.read("landmark__runs", schema).set_index("run_id")["now_at"]
        models = shop.remote.read("landmark__models", schema).set_index("model_id")["cutoff_at"]
        rows = shop.remote.read(table, schema)
        rows["run_id"] = rows["run_id"].map(runs)
        if "model_id" in rows:
            rows["model_id"] = rows["model_id"].map(models)
        return in_order(rows, *{"run_started_at", "query_hash", "settings"} & set(rows))

    for table in [
        "landmark__score_history",
        "landmark__audiences",
        *(f"landmark_backup__{name}" for name in HISTORY),
    ]:
        pd.testing.assert_frame_equal(history(apart, table), history(together, table), obj=table)
    assert shop.remote.read("landmark__score_history")["as_of"].nunique() == 3
    assert shop.remote.read("landmark_backup__assignment_log")["arm"].nunique() == 2
    assert len(shop.remote.read("landmark__models")) == 1

    replayed = shop.job(22, "kept").landmark("replay", "purchase_7d", "customer-007", "--as-of", "2024-05-27")
    assert replayed.success and "the same" in replayed.log, replayed.log


def test_dev_backdated_and_empty_builds_and_another_dataset_leave_the_public_tables_alone(shop):
    before = revision(shop)
    assert "'dev' is a development target" in shop.job(21, target="dev").dbt("build").log
    assert "this build is not part of the history" in shop.job(19).dbt("build").log
    empty = shop.job(21).dbt("build", "--empty")
    assert empty.success and "fetched" not in empty.log, empty.log
    assert revision(shop) == before

    assert "only its backup has this run" in shop.job(21, dataset="experiment").dbt("build").log
    assert set(shop.remote.read("landmark__scores")["dataset"]) == {"main"}
    assert set(shop.remote.read("landmark_backup__runs")["dataset"]) == {"main", "experiment"}


def test_a_job_that_was_overtaken_stores_nothing_and_its_next_run_goes_on_from_the_other_s(shop):
    slow = shop.job(21)
    assert slow.dbt("run", "--select", "+landmark__gate").success
    shop.job(21).build()
    refused = slow.dbt(
        "build", "--select", "landmark__exports+", "+landmark__exports", "--exclude", "+landmark__gate"
    )
    assert not refused.success and "another job has published" in refused.log, refused.log
    assert len(slow.query("from landmark__runs")) == 1 and not list(slow.home.glob("exports/**/*.parquet"))

    slow.build()
    assert len(shop.remote.read("landmark__runs")) == 3
    assert not shop.remote.read("landmark_backup__assignment_log").duplicated(["customer_id", "as_of"]).any()


def test_a_write_that_breaks_off_is_no_history_here_or_there_and_no_file_holds_the_password(shop):
    job, before = shop.job(21), revision(shop)
    with Line(shop.remote.target, last_words=b'landmark__metrics" where true') as line:
        shop.remote.use(line.target)
        with job.spawn("build") as process:
            log = process.communicate()[0]
    assert process.returncode == 1 and "was lost" in log and "Traceback" not in log, log
    assert revision(shop) == before and len(job.query("from landmark__runs")) == 1
    assert "was lost" in (job.home / "report.html").read_text()

    shop.remote.use(shop.remote.target)
    job.build()
    assert len(shop.remote.read("landmark__runs")) == 2
    assert not [
        path
        for path in job.home.rglob("*")
        if path.is_file() and b"s3cr3t" in path.read_bytes() + bytes(path)
    ]
    assert not any("s3cr3t" in shop.remote.read(table).to_csv() for table in shop.remote.tables())


def test_a_backup_that_lost_rows_stops_an_empty_folder_and_is_mended_by_a_whole_one(shop):
    whole = shop.job(21)
    assert whole.dbt("run", "--select", "+landmark__build").success
    shop.remote.execute(f"drop table {shop.remote.predictions}.landmark_backup__assignment_log")
    stopped = shop.job(21).dbt("build")
    assert not stopped.success and "has 0 rows, and Landmark left 20 there" in stopped.log
    shop.remote.execute(f"drop table {shop.remote.predictions}.landmark__destination")
    assert "has lost landmark__destination" in shop.job(21).dbt("build").log
    whole.build()
    assert shop.remote.read("landmark_backup__assignment_log")["run_id"].nunique() == 2


def test_erasure_from_an_empty_folder_reaches_every_table_and_holds_in_later_jobs(shop):
    def tables_with_them():
        return {table for table in shop.remote.tables() if person in shop.remote.read(table).to_csv()}

    running = shop.job(21).build()
    person = shop.remote.read("landmark__audiences")["customer_id"][0]
    assert "No input or score has nobody" in shop.job(21).landmark("erase", "nobody", "--dry-run").log
    unseen = running.landmark(
        "erase", person, "--dry-run", publish=shop.remote.publish | {"schema": "elsewhere"}
    )
    assert not unseen.success and "none of Landmark's tables can be seen there" in unseen.log
    assert running.dbt("run", "--select", "+landmark__gate").success
    before = tables_with_them()
    assert before >= {"landmark__scores", "landmark__audiences", "landmark_backup__assignment_log"}
    dry = shop.job(21, target="dev").landmark("erase", person, "--dry-run")
    assert "landmark__score_history in the schema" in dry.log and tables_with_them() == before

    erased = shop.job(21, target="dev").landmark("erase", person)
    assert erased.success and not tables_with_them(), erased.log
    assert (
        "or erased from it"
        in running.dbt("run", "--select", "+landmark__exports", "--exclude", "+landmark__gate").log
    )

    dev = shop.job(21, target="dev").build("landmark__events")
    assert person not in set(dev.query("select customer_id from landmark__events")["customer_id"])
    assert not dev.dbt("build", events=[shop.events, shop.events | {"from": "zzz.missing"}]).success
    assert not list(dev.home.rglob("copies/**/*.parquet"))

    assert running.dbt("run", "--select", "+landmark__build").success
    assert not any(
        person in pd.read_parquet(file).to_csv() for file in running.home.glob("exports/**/*.parquet")
    )
    later = running.dbt("build")
    assert later.success and "no copy is kept" in later.log and not tables_with_them(), later.log
    assert not list(running.home.glob("copies/**/*.parquet"))

    shop.remote.execute(f"delete from {shop.remote.shop}.orders where customer_id = '{person}'")
    assert running.dbt("run", "--select", "+landmark__input_summary").success
    assert list(running.home.glob("copies/**/*.parquet"))
    shop.remote.use(shop.remote.target | {"password": "wrong"})
    partly = running.landmark("erase", "customer-001")
    assert not partly.success and "Nothing was erased from the schema" in partly.log
    assert not list(running.home.glob("copies/**/*.parquet"))


def test_an_alert_is_posted_once_by_jobs_in_empty_folders_even_if_they_fail(shop, receiver):
    for posted in (1, 0):
        assert not shop.job(24).dbt("build").success
        assert sum("No event has arrived" in each for each in receiver.take()) == posted

    for posted in (1, 0):
        job = shop.job(21, events=shop.events | {"from": "shop.missing"})
        assert not job.landmark("run", "--", *job.flags()[3:5]).success
        assert sum("has no such table" in each for each in receiver.take()) == posted

    before, backdated = revision(shop), shop.job(19)
    assert backdated.landmark("run", "--", *backdated.flags()[3:5]).success and revision(shop) == before
    job = shop.job(21, events=shop.events | {"columns": {"value": "amount"}})
    assert not job.landmark("run", "--", *job.flags()[3:5]).success
    assert sum("has no column" in each for each in receiver.take()) == 1


def test_the_check_reads_the_table_and_stores_nothing(shop):
    job, before = shop.job(21), revision(shop)
    checked = job.landmark("check")
    assert checked.success and "purchase_7d" in checked.log and "A build would publish to" in checked.log, (
        checked.log
    )
    assert not list(job.home.rglob("*.parquet")) and revision(shop) == before

    shop.remote.execute(f"comment on table {shop.remote.predictions}.landmark__scores is null")
    assert "does not bear Landmark's mark" in job.landmark("check").log


def test_the_team_s_own_project_reads_the_scores_through_the_sources_file(shop):
    sources = shop.job(21, target="warehouse").landmark("sources").log
    # A project without Landmark could not render a reference to its doc blocks.
    assert "The task's name" in sources and "{{" not in sources
    (shop.project / "models/landmark_sources.yml").write_text(sources)
    (shop.project / "models/best.sql").write_text(
        "select * from {{ source('landmark', 'landmark__scores') }} where score > 0"
    )
    try:
        with shop.job(21, target="warehouse").spawn("build", "--warn-error") as process:
            log = process.communicate()[0]
    finally:
        for name in ("landmark_sources.yml", "best.sql"):
            (shop.project / "models" / name).unlink()
    assert process.returncode == 0, log
    assert len(shop.remote.read("best", "public")) > 100
    assert not shop.remote.read("pg_tables", "pg_catalog").query("schemaname == 'public'")["tablename"].any()


def test_a_build_in_the_warehouse_s_own_target_cannot_pass_for_landmark_s(shop):
    job = shop.job(21, target="warehouse")
    for command in (["check"], ["run", "--"]):
        refused = job.landmark(*command)
        assert not refused.success and "Name such a target with --target" in refused.log
    with job.spawn("parse", events="orders.csv") as process:
        assert "nothing will be scored" in process.communicate()[0]


def test_online_retail_s_scores_in_postgres_equal_those_from_its_files(pg):
    data, shop = outside_data("online_retail_ii"), Shop(pg)
    declared = yaml.safe_load((ROOT / "examples/online_retail/dbt_project.yml").read_text())["vars"]
    files, tables = [], []
    for source in declared["landmark_events"]:
        file = data / source["from"].removeprefix("data/")
        pg.load(file.stem, pd.read_parquet(file))
        files.append(source | {"from": str(file)})
        tables.append(source | {"connection": "warehouse", "from": f"{pg.shop}.{file.stem}"})

    def build(**settings):
        job = shop.job(0)
        job.settings = {
            "now": declared["landmark_now"],
            "tasks": {"purchase_7d": declared["landmark_tasks"]["purchase_7d"]},
            "studies": [],
        } | settings
        return job.build()

    build(events=tables, publish=pg.publish)
    expected = pd.read_parquet(build(events=files).home / "exports/landmark__scores.parquet")
    published = pg.read("landmark__scores")
    assert len(published) > 5_000
    pd.testing.assert_frame_equal(
        *(in_order(each.astype(published.dtypes), "run_id", "model_id") for each in (published, expected)),
        check_exact=True,
    )
