"""A shop's export with a row for each line, of which only an order's first has the order's own cells."""

import pandas as pd
import pytest
from inputs.reading import orders, read, source

from landmark.errors import Refusal

EXPORT = """Name,Id,Email,Financial Status,Cancelled at,Currency,Total,Discount,Created at,Lineitem price,Lineitem sku
#1,501,a@x.org,paid,,EUR,30.00,2,2024-03-01 10:00:00 -0400,10.00,A
#1,,a@x.org,,,,,,2024-03-01 10:00:00 -0400,15.00,
#1,,,,,,,,,7.00,C
#2,502,b@x.org,refunded,2024-03-05 09:00:00 -0400,EUR,9.00,0,2024-03-02 10:00:00 -0400,4.00,A
#2,,b@x.org,,,,,,2024-03-02 10:00:00 -0400,5.00,B
#3,503,b@x.org,paid,,EUR,1.00,0,2024-03-03 10:00:00 -0400,1.00,A
"""
COLUMNS = {"customer_id": "Email", "event_time": "Created at", "order_id": "Name", "value": "Total"}
BY_ORDER = "customer_id, event_type, day(event_time), count(*), sum(value)"
PAID = [("a@x.org", "purchase", 1, 3, 30), ("b@x.org", "purchase", 3, 1, 1)]


def shop(folder, columns=(), export=EXPORT, **keys):
    return source(folder, export, columns=COLUMNS | dict(columns), **{"event_type": "purchase"} | keys)


def by_order(shown):
    return shown.rows(BY_ORDER, rest="group by customer_id, event_type, event_time, order_id order by all")


@pytest.mark.parametrize(
    ("where", "columns"),
    [
        ("financial_status = 'paid'", {}),
        ("cancelled_at is null", {"order_id": "Id"}),
        ("total <> 9 and lineitem_sku <> 'Z'", {"order_id": {"sql": "'shop' || name"}}),
    ],
)
def test_a_filter_holds_for_every_line_and_the_total_counts_once(tmp_path, where, columns):
    shown = read(events=shop(tmp_path, columns, where=where))
    assert (by_order(shown), shown.left_out, shown.alarms) == (PAID, {}, [])
    assert "order_id: null" in shown.note("filled_lines")


def test_a_type_holds_for_every_line_and_so_does_a_computed_total(tmp_path):
    types = {"refund": "financial_status = 'refunded'", "purchase": True}
    value = {"value": {"sql": "total + discount"}}
    shown = read(events=shop(tmp_path, value, event_type=types, numbers=["Total", "Discount"]))
    assert by_order(shown) == [("a@x.org", "purchase", 1, 3, 32), PAID[1], ("b@x.org", "refund", 2, 2, 9)]


def test_an_orders_amount_among_a_lines_must_say_where_it_counts(tmp_path):
    keys = {"numbers": ["Lineitem price", "Discount"], "where": "cancelled_at is null"}
    with pytest.raises(Refusal, match="case when is_first_line then discount else 0 end"):
        read(events=shop(tmp_path, {"value": {"sql": "lineitem_price - discount"}}, **keys))
    once = "lineitem_price - case when is_first_line then discount else 0 end"
    assert by_order(read(events=shop(tmp_path, {"value": {"sql": once}}, **keys))) == PAID


def test_a_long_table_in_no_order_is_seen_too(tmp_path):
    first = orders(days=100, a_day=60).assign(order_id=range(1, 6001), status=["paid", "void"] * 3000)
    lines = pd.concat([first, first.assign(value=None, status=None)]).sample(frac=1, random_state=0)
    shown = read(events=source(tmp_path, lines, where="status is distinct from 'void'"))
    assert shown.rows("count(*), count(value), count(distinct order_id)") == [(6000, 3000, 3000)]


def test_an_export_that_was_loaded_twice_keeps_its_shape(tmp_path):
    export = EXPORT + EXPORT.partition("\n")[2]
    shown = read(events=shop(tmp_path, export=export, where="cancelled_at is null", doubled_days="drop"))
    assert by_order(shown) == PAID


def test_an_orders_history_and_its_shipping_line_are_not_filled(tmp_path):
    placed = orders(days=2).assign(order_id=range(1, 17))
    shipped = placed.assign(value=None, event_time=placed.event_time + pd.Timedelta(days=1))
    types = {"purchase": "value is not null", "shipment": True}
    history = source(tmp_path, pd.concat([placed, shipped]), "history", event_type=types)
    lines = pd.concat([placed.assign(sku="A", value=1.0), placed.assign(charge="shipping", value=2.0)])
    lines = pd.concat([lines, placed.assign(sku="B", value=3.0)])
    shown = read(events=[history, source(tmp_path, lines, where="charge is null")])
    assert shown.rows("source_no, event_type, count(*)", rest="group by all order by all") == [
        (1, "purchase", 16),
        (1, "shipment", 16),
        (2, "purchase", 32),
    ]


def test_lines_without_an_order_id_stop_with_the_column_to_map(tmp_path):
    export = shop(tmp_path)
    del export["columns"]["order_id"]
    (problem,) = read(events=export).alarms
    assert 'add order_id: "Name"' in problem
    assert read(events=export | {"where": "total is not null"}).alarms == []
    assert read(events=shop(tmp_path, {"order_id": None})).alarms == []


def test_whole_lines_are_named_only_if_a_column_numbers_their_orders(tmp_path):
    first = orders().assign(invoice=range(160), store="north")
    lines = pd.concat([first, first.assign(value=1.0)])
    (problem,) = read(events=source(tmp_path, lines)).alarms
    assert 'add order_id: "invoice"' in problem
    assert read(events=source(tmp_path, lines.drop(columns="invoice"))).alarms == []


def test_a_total_that_stands_on_every_line_stops_the_build(tmp_path):
    first = orders().rename(columns={"value": "Order Total"}).assign(order_id=range(160), item_price=4.0)
    lines = source(tmp_path, pd.concat([first, first.assign(item_price=6.0)]))
    (problem,) = read(events=lines | {"columns": {"value": "Order Total"}}).verdict.problems
    assert "map the line's own amount" in problem
    assert read(events=lines | {"columns": {"value": "item_price"}}).alarms == []


def test_an_event_id_that_is_the_orders_is_refused(tmp_path):
    with pytest.raises(Refusal, match="set event_id: null"):
        read(events=shop(tmp_path, {"event_id": "Name"}))
