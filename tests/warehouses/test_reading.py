"""Tables of each warehouse through the input layer, with no dbt."""

import json
from datetime import datetime
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from dbt_common.context import set_invocation_context
from inputs.reading import _macros
from servers import PASSWORD, Line

from landmark.commands import check
from landmark.connections import copies
from landmark.connections.inputs import Fetcher
from landmark.engines.duckdb.warehouse import DuckDBWarehouse
from landmark.errors import Refusal
from landmark.plan.inspections import inspect
from landmark.plan.verdict import judge_inputs


class Reading:
    """The typed rows of one input, and what was said while they were fetched."""

    def __init__(self, remote, table="orders", input="events", folder="copies", **source):
        source = {"connection": "warehouse", "from": f"{remote.shop}.{table}"} | source
        source |= {"event_type": "purchase"} if input == "events" else {}
        variables = {
            "events": {"connection": "warehouse", "from": f"{remote.shop}.orders", "event_type": "purchase"}
        }
        variables[input] = source
        declared = {
            "vars": variables,
            "is_demo": False,
            "rendered": {},
            "relations": {input: [None]},
            "snapshots": {},
        }
        declared["relations"]["events"] = [None]
        self.said, self.folder = [], folder and remote.folder / folder
        self.warehouse = DuckDBWarehouse(duckdb.connect())
        self.inputs = check.read_inputs(
            self.warehouse,
            lambda name, **named: getattr(_macros(), name)(**named),
            json.dumps(declared),
            datetime(2026, 1, 1),
            Fetcher(remote.profiles, self.folder, self.said.append),
        )
        self.rows = self.warehouse.rows(f"select * from {{{input}}} order by all")

    @property
    def fetched(self):
        return int(self.said[-1].split("fetched ")[1].split()[0].replace(",", ""))

    @property
    def problems(self):
        verdict = judge_inputs(
            self.inputs.plans, self.warehouse.arrow("select * from {profile}"), self.inputs.settings
        )
        verdict.add(inspect(self.inputs, check.INSPECTIONS))
        return " ".join(verdict.problems)


def orders(count=200):
    times = pd.Timestamp("2024-01-01 00:30") + pd.to_timedelta(np.arange(count) * 6, unit="h")
    return pd.DataFrame(
        {
            "customer_id": [f"c{number % 17}" for number in range(count)],
            "event_time": times,
            "available_at": times + pd.Timedelta(minutes=5),
            "value": np.arange(count) + 0.25,
        }
    )


TYPES = {
    "postgres": ("numeric(30, 0)", "numeric(18, 4)", "timestamptz", "timestamp"),
    "snowflake": ("number(30, 0)", "number(18, 4)", "timestamp_tz", "timestamp_ntz"),
    "bigquery": ("numeric(29, 0)", "numeric(18, 4)", "timestamp", "datetime"),
}


def test_decimals_zones_and_ids_stay_exact(remote):
    long_id, money, instant, wall = TYPES[remote.kind]
    remote.execute(
        f"""create table {remote.shop}.orders as select
            cast('12345678901234567890123' as {long_id}) as customer_id,
            cast(9007199254740993 as bigint) as order_id,
            '007' as item_id,
            cast('12345678901234.5678' as {money}) as value,
            cast('2024-03-10 23:30:00.123456+09:00' as {instant}) as event_time,
            cast('2024-03-10 23:30:00' as {wall}) as available_at"""
    )
    (row,) = Reading(remote, timezone="America/New_York").rows
    assert (row["customer_id"], row["order_id"], row["item_id"]) == (
        "12345678901234567890123",
        "9007199254740993",
        "007",
    )
    assert row["value"] == Decimal("12345678901234.5678")
    assert row["event_time"] == datetime(2024, 3, 10, 14, 30, 0, 123456)
    assert row["available_at"] == datetime(2024, 3, 11, 3, 30)


def test_postgres_s_own_types(pg):
    pg.execute(
        f"create domain {pg.shop}.price as numeric(9, 3)",
        f"create type {pg.shop}.kind as enum ('food')",
        f"""create table {pg.shop}."Odd ""Orders" (
            "Customer ID" uuid, event_time date, price {pg.shop}.price, rate numeric, share numeric, category {pg.shop}.kind,
            details jsonb, item_id char(8), order_id numeric, tags int[], fee money
        )""",
        f"""insert into {pg.shop}."Odd ""Orders" values (
            'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11', '2024-01-02', 1.234, 1.500, 1.0 / 3, 'food', '{{"n": 3}}', 'ab',
            repeat('7', 45)::numeric, '{{1}}', 2
        )""",
    )
    columns = {
        "value": {"sql": "price * rate + share * 3 + fee"},
        "quantity": {"sql": "cast(details ->> 'n' as int)"},
    }
    (row,) = Reading(pg, '"Odd ""Orders"', columns=columns).rows
    assert (row["customer_id"], row["category"], row["item_id"]) == (
        "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11",
        "food",
        "ab",
    )
    assert (row["value"], row["quantity"], row["order_id"]) == (Decimal("4.851"), 3, "7" * 45)
    assert row["is_known_at_day_end"]


def test_an_infinite_end_is_no_end_and_a_numeric_field_is_a_number(pg):
    pg.load("orders", orders())
    pg.execute(
        f"""create table {pg.shop}.plans as select 'c1' as customer_id, 1 as episode_id, 'plan' as episode_type,
            date '2024-01-01' as started_at, timestamptz 'infinity' as ended_at, cast(1.234 as numeric) as price"""
    )
    (row,) = Reading(pg, "plans", "episodes", fields=["price"]).rows
    assert (row["ended_at"], row["price"], row["exclusion_reason"]) == (None, 1.234, None)


def test_a_snapshot_s_stamps_are_read_in_the_server_s_zone(pg):
    pg.load("orders", orders())
    pg.execute(
        f"""create table {pg.shop}.plans as select 'c1' as customer_id, 'pro' as plan,
            timestamp '2024-01-02 03:00' as dbt_valid_from, cast(null as timestamp) as dbt_valid_to"""
    )
    (row,) = Reading(pg, "plans", "attributes").rows
    assert row["valid_from"] == datetime(2024, 1, 1, 18)  # The server is in Tokyo.


def test_later_reads_fetch_what_differs_and_equal_a_full_read(remote):
    rows = orders()
    rows.loc[3, "available_at"] = pd.NaT

    def read_again():
        remote.load("orders", rows)
        later, whole = (
            Reading(remote),
            Reading(remote, folder=f"whole_{np.random.default_rng().integers(1e9)}"),
        )
        assert later.rows == whole.rows and len(later.rows) == whole.fetched == len(rows)
        return later.fetched

    assert read_again() == 200
    assert read_again() == 0
    rows = pd.concat([rows, orders(207)[200:]], ignore_index=True)
    assert read_again() == 7
    rows.loc[50, "value"] = 1.0  # changed in place, on a day of four rows
    assert read_again() == 4
    rows = pd.concat([rows, rows[80:81].assign(customer_id="late")], ignore_index=True)
    assert read_again() == 5
    rows = rows.drop(
        index=[3, *range(100, 105)]
    )  # the row with no load time, a whole day, and one row of the next
    assert read_again() == 3


def test_any_changes_to_a_table_give_a_full_read_s_copy(pg):
    random, rows = np.random.default_rng(0), orders(60)
    for night in range(12):
        changed = random.choice(len(rows), 3)
        rows.loc[changed[0], "available_at"] = random.choice(
            [pd.NaT, pd.Timestamp("2900-01-01"), rows.event_time.max()]
        )
        rows.loc[changed[1], "customer_id"] = random.choice([None, "", f"new{night}"])
        rows = pd.concat([rows.drop(index=changed[2]), rows.sample(2, random_state=night)], ignore_index=True)
        pg.load("orders", rows)
        later = Reading(pg)
        assert later.rows == Reading(pg, folder=f"whole_{night}").rows
        assert later.fetched < len(rows) or not night


def test_values_that_swap_rows_within_a_day_are_seen(remote):
    rows = orders()
    remote.load("orders", rows)
    Reading(remote)
    swapped = np.where(np.arange(200) % 4 < 2, np.arange(200) ^ 1, np.arange(200))
    remote.load("orders", rows.assign(value=rows["value"].to_numpy()[swapped]))
    assert Reading(remote).fetched == 200


def test_a_damaged_copy_or_another_column_means_a_full_read(pg):
    pg.load("orders", orders())
    first = Reading(pg)
    (file,) = first.folder.glob("*.parquet")
    content = file.read_bytes()
    file.write_bytes(content[:60] + bytes(40) + content[100:])
    again = Reading(pg)
    assert (again.fetched, again.rows) == (200, first.rows)
    pg.execute(f"alter table {pg.shop}.orders add column category text default 'food'")
    assert Reading(pg).fetched == 200


def test_only_used_columns_are_read_so_a_grant_on_those_is_enough(pg):
    pg.load("orders", orders().assign(card_number="4111", status="paid"))
    role = f"reader_{pg.shop}"
    pg.execute(
        f"create role {role} login password 'pw'",
        f"grant usage on schema {pg.shop} to {role}",
        f"grant select (customer_id, event_time, available_at, value, status) on {pg.shop}.orders to {role}",
    )
    pg.use(pg.target | {"user": role, "password": "pw"})
    read = Reading(pg, where="status = 'paid'")
    assert len(read.rows) == 200
    assert "card_number" in [each.name for each in read.inputs.plans[0].sources[0].found]
    with pytest.raises(Refusal, match=r"lacks a grant.*permission denied"):
        Reading(pg, where="card_number is not null")


def test_the_guards_still_see_currencies_and_order_lines(pg):
    pg.load("orders", orders().assign(currency=["USD", "JPY"] * 100))
    assert "JPY" in Reading(pg).problems
    lines = (
        orders(100)
        .assign(invoice_no=range(100))
        .loc[lambda rows: rows.index.repeat(2)]
        .assign(value=np.arange(200.0))
    )
    pg.load("lines", lines)
    assert "invoice_no" in Reading(pg, "lines").problems


def test_an_empty_table_and_a_trial_give_typed_columns_and_no_rows(remote):
    remote.load("orders", orders())
    trial = Reading(remote, folder=None)
    assert not trial.rows and not trial.said
    remote.load("orders", orders()[:0])
    assert not Reading(remote).rows


def test_a_long_read_shows_its_progress(pg, monkeypatch):
    pg.load("orders", orders())
    monkeypatch.setattr(copies, "_PROGRESS_SECONDS", -1)
    assert "200 rows so far" in Reading(pg).said[0]


def test_a_missing_table_or_column_is_named(remote):
    with pytest.raises(Refusal, match=r"landmark_events '.*orders'.*has no such table.*Check the name"):
        Reading(remote)
    remote.load("orders", orders())
    with pytest.raises(
        Refusal, match=r"(?i)has no column 'Amount'. Its columns are: customer_id, event_time"
    ):
        Reading(remote, columns={"value": "Amount"})


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"password": "wr0ng-s3cr3t"}, "refused the login. Correct the user"),
        ({"password": 7654321}, "cannot be used. Correct that target"),
        ({"password": "x", "user": "{{ env_var('NO_SUCH_USER') }}"}, "'NO_SUCH_USER'. Set it"),
        ({"dbname": "other"}, 'database "other" does not exist'),
        ({"type": "redshift"}, "one of these types: postgres, snowflake, bigquery"),
    ],
)
def test_a_bad_target_gets_a_remedy_and_keeps_its_secret(pg, change, words):
    pg.use(pg.target | change)
    with pytest.raises(Refusal, match=words) as refused:
        Reading(pg)
    assert not any(secret in str(refused.value) for secret in ("s3cr3t", "7654321"))


def test_a_connection_is_a_target_of_any_profile(pg):
    pg.load("orders", orders())
    with pytest.raises(Refusal, match=r"'main.prod' is not in profiles.yml.*admin, dev, prod, warehouse"):
        Reading(pg, connection="main.prod")
    set_invocation_context({"DBT_ENV_SECRET_PASSWORD": PASSWORD})
    target = pg.target | {"password": "{{ env_var('DBT_ENV_SECRET_PASSWORD') }}"}
    with (pg.folder / "profiles.yml").open("a") as file:
        file.write(f"main: {json.dumps({'outputs': {'prod': target}})}")
    assert len(Reading(pg, connection="main.prod").rows) == 200


def test_a_read_that_breaks_off_leaves_the_last_copy_and_the_next_one_recovers(remote):
    remote.load("orders", orders(10))
    (file,) = Reading(remote).folder.glob("*")
    many = orders(2000).assign(
        customer_id=lambda rows: [f"{each:x}" for each in np.random.default_rng(0).integers(1e18, size=2000)]
    )
    remote.load("orders", many)
    with Line(remote.target, down=30_000) as line:
        remote.use(line.target)
        with pytest.raises(Refusal, match=r"was lost.*build again"):
            Reading(remote)
    assert line.is_broken
    assert list(file.parent.glob("*")) == [file] and pq.read_metadata(file).num_rows == 10
    remote.use(remote.target)
    assert len(Reading(remote).rows) == 2000


def test_an_error_halfway_through_the_rows_is_no_short_read(pg):
    pg.execute(
        f"""create view {pg.shop}.orders as
        select n as customer_id, now() as event_time, 1 / (n - 900000) as value from generate_series(1, 1000000) as n"""
    )
    with pytest.raises(Refusal, match=r"gave an error.*division by zero"):
        Reading(pg)
    assert not list((pg.folder / "copies").glob("*"))
