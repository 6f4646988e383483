"""Ids that stand for nobody, that have lost digits, or that are one person's in two spellings."""

import uuid

import pandas as pd
import pytest
from inputs.reading import orders, read, source

from landmark.errors import Refusal
from landmark.plan.settings import Settings

ZERO = str(uuid.UUID(int=0))
UUID = "3f2504e0-4f89-11d3-9a0c-0305e82c330"


def with_ids(column, ids, rows=None):
    rows = orders() if rows is None else rows
    rows.loc[: len(ids) - 1, column] = ids
    return rows


def links(folder, visitors, customers, **keys):
    rows = {"visitor_id": visitors, "customer_id": customers, "linked_at": pd.Timestamp("2024-03-05 10:00")}
    return source(folder, rows, "links", **keys)


def test_placeholders_are_left_out_and_named_but_a_wholesaler_stays(tmp_path):
    ids = ["Guest", " undefined", ZERO, "NoEmail@shop.com", *["-1"] * 30, *["0"] * 30, *["big"] * 12]
    shown = read(events=source(tmp_path, with_ids("customer_id", ids, orders(days=40)).replace({"0": "0.0"})))
    assert shown.left_out == {"placeholder customer_id": 70}
    assert shown.rows("count(*)", rest="and customer_id = 'big'") == [(12,)]
    (warning,) = shown.alarms
    assert (
        f'real_ids: {{customer_id: ["-1", "0", "{ZERO}", "guest", "noemail@shop.com", "undefined"]}}'
        in warning
    )


def test_an_ordinary_number_0_stays_and_so_does_a_wholesaler_of_any_size(tmp_path):
    rows = with_ids("customer_id", ["7"] * 80).astype({"customer_id": int}).assign(order_id=range(160))
    shown = read(events=source(tmp_path, rows.assign(event_id=range(160))))
    assert (shown.alarms, shown.rows("count(order_id), count(event_id)")) == ([], [(160, 160)])


def test_the_user_has_the_last_word_in_every_source(tmp_path):
    rows = with_ids("customer_id", ["0"] * 60 + ["TILL"])
    plans = source(tmp_path, "customer_id,attribute,value,valid_from\n0,plan,pro,2024-01-01\n", "plans")
    assert read(events=source(tmp_path, rows), attributes=plans).left_out == {"placeholder customer_id": 63}
    settled = source(tmp_path, rows, real_ids={"customer_id": 0}, placeholder_ids={"customer_id": "till"})
    shown = read(events=settled, attributes=plans)
    assert (shown.alarms, shown.left_out) == ([], {"placeholder customer_id": 1})
    with pytest.raises(Refusal, match="real_ids has the unknown key 'customer'"):
        Settings.declared({"events": {"from": "orders", "real_ids": {"customer": 0}}})


def test_a_placeholder_that_the_filter_removes_raises_nothing(tmp_path):
    rows = with_ids("customer_id", ["guest"] * 60).to_csv(index=False)
    assert read(events=source(tmp_path, rows, where="customer_id <> 'guest' and value > 0")).alarms == []


def test_a_shared_placeholder_fuses_no_orders_events_or_visitors(tmp_path):
    rows = orders().assign(order_id=[0] * 5 + list(range(1, 156)), event_id=["unknown"] * 3 + [None] * 157)
    rows = with_ids("customer_id", ["guest"], rows).assign(visitor_id=["v1", "undefined"] + [None] * 158)
    visitors = links(tmp_path, ["undefined", "0", "0", "0", "v1"], ["1", "2", "3", "4", "5"])
    shown = read(events=source(tmp_path, rows), identities=visitors)
    assert shown.rows("count(*), count(customer_id), count(order_id), count(event_id)") == [
        (160, 159, 155, 0)
    ]
    assert shown.rows("visitor_id", "identities") == [("v1",)]
    assert (shown.left_out, len(shown.alarms)) == ({"placeholder visitor_id": 4}, 5)


@pytest.mark.parametrize("column", ["customer_id", "visitor_id", "episode_id"])
def test_float32_ids_are_refused_only_where_they_have_lost_digits(tmp_path, column):
    ids = pd.Series([*range(1, 121), *range(123_456_700, 123_456_740)], dtype="float32")
    (problem,) = read(events=source(tmp_path, orders().assign(**{column: ids}))).verdict.problems
    assert f"(40 {column} has lost digits)" in problem


def test_a_uuid_has_one_case_and_a_code_keeps_its_own(tmp_path):
    ids = [f"{UUID}1".upper(), f"{UUID}1", f"{UUID}2".upper(), f"{UUID}3".upper(), "cus_aB", "cus_Ab"]
    rows = orders()[:6].assign(customer_id=ids)
    shown = read(events=source(tmp_path, rows), identities=links(tmp_path, ["v"], [f"{UUID}2"]))
    assert shown.rows("distinct customer_id") == [
        (each,) for each in sorted({*map(str.lower, ids[:4]), *ids[4:]})
    ]
    assert shown.rows("customer_id", "identities") == [(ids[2].lower(),)]
    assert read(events=source(tmp_path, rows[2:])).rows("customer_id")[0] == (ids[2],)


def test_an_erased_uuid_stays_out_in_the_other_case(tmp_path):
    events = source(tmp_path, orders()[:3].assign(customer_id=[f"{UUID}1".upper(), f"{UUID}2", f"{UUID}3"]))
    assert read(events=events, erased=f"{UUID}1".upper()).rows("customer_id") == [
        (f"{UUID}2",),
        (f"{UUID}3",),
    ]


def test_visitors_and_customers_who_are_numbered_alike_stop_the_build(tmp_path):
    rows = orders()
    rows["visitor_id"] = (rows.customer_id.astype(int) + 1).astype(str)
    pairs = rows[:40]
    (problem,) = read(
        events=source(tmp_path, rows), identities=links(tmp_path, pairs.visitor_id, pairs.customer_id)
    ).alarms
    assert """visitor_id: {sql: "'v' || visitor_id"}""" in problem

    apart = {"columns": {"visitor_id": {"sql": "'v' || visitor_id"}}}
    linked = links(tmp_path, pairs.visitor_id, pairs.customer_id, **apart)
    assert read(events=source(tmp_path, rows, **apart), identities=linked).alarms == []


def test_merged_accounts_and_a_chance_collision_do_not(tmp_path):
    rows = orders().assign(visitor_id=["1"] + ["phone"] * 159)
    merges = links(tmp_path, list(map(str, range(1, 21))), list(map(str, range(20, 40))))
    assert read(events=source(tmp_path, rows), identities=merges).alarms == []


def test_nor_do_devices_that_are_their_own_customers_until_a_sign_in(tmp_path):
    rows = orders()
    rows["visitor_id"] = "device" + rows.customer_id
    pairs = links(tmp_path, rows.visitor_id[:40], rows.customer_id[:40])
    rows.loc[:39, "customer_id"] = rows.visitor_id
    assert read(events=source(tmp_path, rows), identities=pairs).alarms == []
