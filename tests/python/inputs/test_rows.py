"""One build over small, dirty inputs: what is mapped, what is left out, and what is known by now."""

import numpy as np
import pandas as pd
import pytest
from harness import Warehouse

NOW = "2024-04-01"

ORDERS = """Invoice;Customer No;Sold At;Qty;Unit Price;Status;Group
1;A;25.03.2024 10:00;2;1,50;paid;web
C2;A;26.03.2024 10:00;1;1,50;paid;web
3;B;26.03.2024 10:00;-1;1,50;paid;web
4;B;27.03.2024 10:00;1;9,00;test;web
5;B;04.03.2024 10:00;1;9,00;paid;web
6;B;28.03.2024 10:00;1;free;paid;web
"""

DIRTY = """event_id,customer_id,visitor_id,event_type,event_time,available_at,value
anonymous,,,purchase,2024-03-01,,1
null as a word,NULL,,purchase,2024-03-01,,1
visitor,,v1,view,2024-03-01,,
no time,A,,purchase,,,1
no such day,A,,purchase,2024-02-30,,1
zone name,A,,purchase,2024-03-01 10:00:00 EST,,1
1900,A,,purchase,1900-01-01,,1
2099,A,,purchase,2099-01-01,,1
stray,A,,purchase,2004-03-01,,1
early,A,,purchase,2024-03-02 10:00,2024-03-02 09:00,1
skewed,A,,purchase,2024-03-02 10:00:02,2024-03-02 10:00:01,1
ancient,A,,purchase,-5965-01-01 10:00,,1
zero,A,,purchase,0000-00-00 00:00:00,,1
nan,A,,purchase,2024-03-01,,NaN
no type,A,,,2024-03-01,,1
rounded,1.23457E+11,,purchase,2024-03-01,,1
corrected,A,,purchase,2024-03-01,2024-03-01,5
corrected,A,,purchase,2024-03-01,2024-03-03,0
at now,A,,view,2024-03-30,2024-04-01 00:00Z,
after now,A,,view,2024-03-30,2024-04-01 00:00:01,
bad after now,A,,view,2024-04-05,2024-04-03,
"""

EPISODES = """
customer_id,episode_id,episode_type,started_at,available_at,ended_at,end_available_at,Monthly Fee,zip
A,twice,Plan,2024-01-01,2024-01-01,,,9.5,01234
A,twice,Plan,2024-01-01,2024-01-01,,,9.5,01234
A,updated,plan,2024-01-01,2024-01-02,,,10,99999
A,updated,plan,2024-01-01,2024-03-05,2024-03-01,,0,99999
A,zero,plan,2024-01-01,,0000-00-00 00:00:00,,,
A,ends later,plan,2024-01-01,2024-01-01,2024-03-30,2024-04-02,,
A,open,plan,2024-01-01,2023-12-20,9999-12-31,,,
A,backwards,plan,2024-01-01,2024-01-01,2023-01-01,,,
A,not yet,plan,2024-03-30,2024-04-02,,,,
"""

ATTRIBUTES = """customer_id,attribute,value,valid_from,available_at
A, Plan ,basic,1900-01-01,
A,plan,pro,2024-05-01,2024-03-01
B,plan,,2024-03-01,
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    warehouse = Warehouse(tmp_path_factory.mktemp("rows"), now=NOW, max_excluded_share=0.6)

    def file(name, text):
        (warehouse.home / name).write_text(text)
        return str(warehouse.home / name)

    views = pd.DataFrame(
        {"customer_id": range(200), "event_type": "view", "event_time": pd.Timestamp("2024-03-01")}
    )
    views.loc[1, "event_time"] = np.datetime64("-5965-01-01T10:00")
    warehouse.write("events", views.assign(value=[float("inf")] + [1.0] * 199), is_zoned=False)
    orders = {
        "from": file("orders.csv", ORDERS),
        "columns": {
            "customer_id": "customer no",
            "event_time": "Sold At",
            "order_id": "Invoice",
            "quantity": "Qty",
            "value": {"sql": 'qty * "Unit Price"'},
        },
        "numbers": ["Unit Price"],
        "event_type": {"Cancellation": "invoice like 'C%'", "purchase": True},
        "where": "status = 'paid' and unit_price > 0 and sold_at >= '2024-03-10'",
    }
    warehouse.settings |= {
        "events": [orders, file("dirty.csv", DIRTY), warehouse.settings["events"]],
        "features": {
            "web_orders": {"event": "purchase", "agg": "count", "days": [7], "where": {"group": "web"}}
        },
        "episodes": [
            {"from": file("episodes.csv", EPISODES), "fields": ["Monthly Fee", "zip"]},
            {
                "from": file(
                    "loans.csv", "customer_id,loan,opened,Last Seen,state\nB,1,2024-01-01,2024-02-01,lost\n"
                ),
                "episode_type": "loan",
                "columns": {
                    "episode_id": "loan",
                    "started_at": "opened",
                    "ended_at": {"sql": """case when state = 'lost' then "Last Seen" end"""},
                },
            },
        ],
        "attributes": file("attributes.csv", ATTRIBUTES),
        "identities": file(
            "links.csv", "visitor_id,customer_id,linked_at\nv1,A,2024-03-02\nv2,A,2024-04-02\n"
        ),
    }
    inputs = ["events", "attributes", "episodes", "identities", "watermarks"]
    return warehouse.build(*(f"landmark__input_{name}" for name in inputs))


def rows(warehouse, sql):
    frame = warehouse.query(sql)
    return [tuple(None if pd.isna(value) else value for value in row) for row in frame.to_numpy()]


def test_a_mapping_names_computes_types_and_filters(built):
    assert rows(
        built,
        'select order_id, customer_id, event_type, value, "group" from landmark__input_events '
        "where source_no = 1 order by 1",
    ) == [("1", "A", "purchase", 3, "web"), ("C2", "A", "cancellation", 1.5, "web")]


def test_usable_rows_that_had_arrived_are_kept(built):
    assert rows(
        built, "select event_id, value from landmark__input_events where source_no = 2 order by all"
    ) == [
        ("at now", None),
        ("corrected", 0),
        ("corrected", 5),
        ("skewed", 1),
        ("visitor", None),
    ]


def test_every_other_row_is_counted_by_reason(built):
    assert dict(rows(built, "select reason, row_count from landmark__exclusions where input = 'events'")) == {
        "no customer_id": 2,
        "no event_time": 2,
        "no event_type": 1,
        "unreadable event_time": 2,
        "impossible event_time": 3,
        "stray event_time": 1,
        "dated in the future": 1,
        "available before it happened": 1,
        "value is not a finite number": 2,
        "Unit Price is not a finite number": 1,
        "customer_id has lost digits": 1,
        "negative purchase": 1,
    }


def test_excluded_rows_match_the_counts_and_show_what_was_written(built):
    counted = rows(
        built, "select input, reason, count(*) from landmark__excluded_rows group by all order by all"
    )
    assert counted == rows(built, "select * from landmark__exclusions order by all")
    shown = built.query("select * from landmark__excluded_rows where source_row like '%no such day%'").iloc[0]
    assert "event_time=2024-02-30" in shown.source_row
    assert shown.source.endswith("dirty.csv")


def test_the_summary_reconciles(built):
    summary = built.query("from landmark__input_summary where input = 'events'")
    excluded = built.query("from landmark__exclusions where input = 'events'")
    assert summary.usable_count.sum() == len(built.query("from landmark__input_events"))
    assert summary.row_count.sum() == summary.usable_count.sum() + excluded.row_count.sum()


def test_an_episode_has_one_row_with_its_first_fields_and_its_known_end(built):
    day = pd.Timestamp
    assert rows(
        built,
        "select episode_id, episode_type, available_at, ended_at, end_available_at, monthly_fee, zip "
        "from landmark__input_episodes where customer_id = 'A' order by 1",
    ) == [
        ("ends later", "plan", day("2024-01-02"), None, None, None, None),
        ("open", "plan", day("2024-01-01"), None, None, None, None),
        ("twice", "plan", day("2024-01-02"), None, None, 9.5, "01234"),
        ("updated", "plan", day("2024-01-03"), day("2024-03-01"), day("2024-03-06"), 10, "99999"),
        ("zero", "plan", day("2024-01-02"), None, None, None, None),
    ]
    assert rows(built, "select reason from landmark__exclusions where input = 'episodes'") == [
        ("ends before it starts",)
    ]


def test_only_listed_columns_are_fields(built):
    loans = built.query("select * from landmark__input_episodes where episode_type = 'loan'")
    assert list(loans.ended_at) == [pd.Timestamp("2024-02-01")]
    assert list(loans.columns[7:]) == ["monthly_fee", "zip"]


def test_attributes_may_be_timeless_announced_or_cleared(built):
    assert rows(
        built, "select customer_id, attribute, value from landmark__input_attributes order by all"
    ) == [
        ("A", "plan", "basic"),
        ("A", "plan", "pro"),
        ("B", "plan", None),
    ]


def test_later_links_are_unseen_and_an_unset_input_is_typed(built):
    assert rows(built, "select visitor_id from landmark__input_identities") == [("v1",)]
    watermarks = built.query("select * from landmark__input_watermarks")
    assert watermarks.empty
    assert watermarks.recorded_at.dtype.kind == "M"
