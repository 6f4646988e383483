"""Writing to each warehouse, with no dbt."""

from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from threading import Barrier

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from servers import Line

from landmark.connections.destination import RECORD, Overtaken, Record, open_destination
from landmark.errors import Refusal
from landmark.plan.publish import Publish
from landmark.state.ownership import Claimant

ODD_TEXT = 'it\'s "$1" \\ %s {x}\n\u00e9;--'


def scores(run, count=3, **more):
    rows = {"run_id": run, "customer_id": [f"c{number}" for number in range(count)], "score": 0.1 + 0.2}
    return pd.DataFrame(rows | more)


def publish(remote, current, history=None, before_commit=lambda: None):
    """The rows that were sent for the history."""
    with open_destination(remote.profiles, remote.declared) as destination:
        changes = []
        for name, rows, change in (
            ("scores", current, destination.replacing),
            ("history", history, destination.extending),
        ):
            if rows is not None:
                rows.to_parquet(
                    file := remote.folder / f"{name}_{destination.record.revision}_{id(rows)}.parquet",
                    index=False,
                )
                changes.append(change(name, file))
        sent = sum(batch.num_rows for batch in changes[-1].rows())
        before_commit()
        destination.commit(changes, target=ODD_TEXT)
    return sent


def test_values_come_back_as_they_went(remote):
    rows = scores(
        ODD_TEXT,
        as_of=datetime(2024, 3, 10, 2, 30, 0, 123456),
        rank=2**53 + 1,
        eligible=True,
        tier=[None, "", "a"],
    )
    publish(remote, rows, rows)
    for table in ("scores", "history"):
        pd.testing.assert_frame_equal(remote.read(table).sort_values("customer_id", ignore_index=True), rows)
    assert remote.read(RECORD)["target"].tolist() == [ODD_TEXT]
    assert remote.tables() == {"scores", "history", RECORD}


def test_history_is_appended_and_a_run_that_lost_rows_is_sent_again(remote):
    history = scores("one")
    assert publish(remote, scores("one"), history) == 3
    history = pd.concat([history, scores("two", 5, note="new")])
    assert publish(remote, scores("two", 5), history) == 5
    assert publish(remote, scores("two", 0).astype({"customer_id": "str"}), history) == 0
    assert remote.read("scores").empty
    assert publish(remote, None, history[history.customer_id != "c4"]) == 4
    with remote.connect() as connection:
        counts = connection.rows(
            f"select count(*), count(note) from {remote.predictions}.history group by run_id order by run_id",
            pa.schema({"rows": pa.int64(), "notes": pa.int64()}),
        )
    assert counts == [{"rows": 3, "notes": 0}, {"rows": 4, "notes": 4}]


def test_a_table_of_somebody_else_s_is_never_written(remote):
    remote.execute(
        f"create schema {remote.predictions}", f"create table {remote.predictions}.scores as select 1 as mine"
    )
    with pytest.raises(
        Refusal, match=r"(?i)has a table scores that does not bear Landmark's mark.*Rename or drop it"
    ):
        publish(remote, scores("one"))
    assert remote.tables() == {"scores"} and remote.read("scores")["mine"].tolist() == [1]


@pytest.mark.parametrize("is_first", [True, False])
def test_of_two_jobs_that_read_the_same_record_the_later_writes_nothing(remote, is_first):
    if not is_first:
        publish(remote, scores("one"))
    with pytest.raises(Overtaken, match="Run it again"):
        publish(remote, scores("slow"), before_commit=lambda: publish(remote, scores("fast")))
    assert set(remote.read("scores")["run_id"]) == {"fast"}
    assert remote.tables() == {"scores", RECORD}


def test_a_write_that_fails_in_its_last_table_changes_none(remote):
    publish(remote, scores("one"), scores("one"))
    with pytest.raises(Refusal, match="gave an error"):
        publish(remote, scores("two"), scores("two", score="no number"))
    assert set(remote.read("scores")["run_id"]) == set(remote.read("history")["run_id"]) == {"one"}


def test_a_write_that_breaks_off_changes_nothing_and_the_next_recovers(remote):
    publish(remote, scores("one"))
    many = scores("two", 20_000, score=np.random.default_rng(0).random(20_000))
    with Line(remote.target, up=100_000) as line:
        remote.use(line.target)
        with pytest.raises(Refusal, match=r"was lost.*build again"):
            publish(remote, many)
    assert line.is_broken and set(remote.read("scores")["run_id"]) == {"one"}
    remote.use(remote.target)
    publish(remote, many)
    assert len(remote.read("scores")) == 20_000 and remote.tables() == {"scores", RECORD}


def test_a_first_write_that_breaks_off_leaves_not_even_a_schema_in_postgres(pg):
    with Line(pg.target, up=100_000) as line, pytest.raises(Refusal, match="was lost"):
        pg.use(line.target)
        publish(pg, scores("one", 20_000))
    assert line.is_broken
    assert pg.predictions not in set(pg.read("pg_namespace", "pg_catalog")["nspname"])


def test_a_commit_whose_answer_is_lost_counts_if_it_landed(pg):
    with Line(pg.target, last_words=b"commit\0", heals=True) as line:
        pg.use(line.target)
        publish(pg, scores("one"))
    assert line.is_broken and len(pg.read("scores")) == 3


def test_jobs_at_the_same_moment_have_one_winner(pg):
    for _ in ("with no schema yet", "with tables"):
        start = Barrier(3)

        def job(run, start=start):
            try:
                return publish(pg, scores(run, 2000), before_commit=start.wait) and run
            except Overtaken:
                return None

        with ThreadPoolExecutor(3) as pool:
            (winner,) = filter(None, pool.map(job, "abc"))
        assert pg.read("scores")["run_id"].value_counts().to_dict() == {winner: 2000}


def test_views_and_grants_survive_and_a_reader_sees_the_old_rows_or_the_new(pg):
    publish(pg, scores("one", 50_000))
    role = f"bi_{pg.shop}"
    pg.execute(
        f"create view {pg.shop}.seen as select run_id, count(*) as row_count from {pg.predictions}.scores group by 1",
        f"create role {role}",
        f"grant usage on schema {pg.predictions} to {role}",
        f"grant select on {pg.predictions}.scores to {role}",
    )
    seen = set()
    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(publish, pg, scores("two", 200_000, added=1))
        while not writing.done() or len(seen) < 2:
            seen.add(tuple(map(tuple, pg.read("seen", pg.shop).to_numpy())))
            assert not writing.done() or writing.result()
    assert seen == {(("one", 50_000),), (("two", 200_000),)}
    pg.execute(f"set role {role}", f"select added from {pg.predictions}.scores limit 1")


def test_a_role_needs_only_the_right_to_create_tables_in_the_schema(pg):
    role = f"job_{pg.shop}"
    pg.execute(f"create role {role}")
    pg.use(pg.target | {"role": role})
    with pytest.raises(Refusal, match=r"lacks a grant.*create and write tables.*permission denied"):
        publish(pg, scores("one"))
    pg.execute(f"create schema {pg.predictions}", f"grant usage, create on schema {pg.predictions} to {role}")
    publish(pg, scores("one"))
    assert len(pg.read("scores")) == 3


def test_whose_the_destination_is(pg):
    def outcome(target, owner=None, project="shop", accept=None, **declared):
        claimant = Claimant(Publish.read(pg.publish | declared, ""), pg.profiles, project, target)
        return claimant.stays_out() or claimant.yields_to(
            Record("0123456789", owner and "shop", owner), accept
        )

    def outcome_alone(target, owner):
        return Claimant(pg.declared, pg.profiles, "shop", target).yields_to(Record("0", "shop", owner), None)

    assert outcome("nightly") is outcome("nightly", owner="nightly") is None
    assert "development target" in outcome("dev") and "development target" in outcome("ci_42")
    assert outcome("device_scores") is None
    assert "belongs to the target 'nightly'" in outcome_alone("dev", owner="nightly")
    with pytest.raises(Refusal, match=r"add `target: nightly`.*add `target: alice`"):
        outcome("nightly", owner="alice")
    with pytest.raises(Refusal, match="no such DuckDB or Spark target"):
        Claimant(Publish.read(pg.publish | {"target": "prd"}, ""), pg.profiles, "shop", "prod").stays_out()
    with pytest.raises(Refusal, match=r"the dbt project 'shop'.*since-01234567"):
        outcome("prod", owner="prod", project="other")
    assert outcome("prod", owner="prod", project="other", accept="since-01234567") is None

    pg.publish["target"] = "dev"
    assert outcome("dev", owner="staging") is None
    assert "names the target 'dev'" in outcome("prod")
