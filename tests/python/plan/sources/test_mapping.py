"""What fills each column, what the user's SQL sees, and the plan as the typing macros get it."""

import json

from inputs.test_file_forms import save
from plan.sources.planning import plan, plan_file

from landmark.plan.inputs import EVENTS
from landmark.plan.sources import InputPlan

ORDERS = "Invoice;Customer No;Sold At;Qty;Unit Price;Group\nC1;A;25.03.2024 10:00;2;1,50;web\n"
MAPPING = {
    "columns": {
        "customer_id": "customer no",
        "event_time": "Sold At",
        "available_at": {"sql": "sold_at + interval 1 hour"},
        "quantity": "Qty",
        "value": {"sql": 'qty * "Unit Price"'},
    },
    "numbers": ["Unit Price"],
    "event_type": {"it's {undone}": "invoice like 'C%'", "purchase": True},
    "where": "unit_price > 0",
    "backfilled_until": "2024-03-12",
}


def test_sql_sees_each_column_by_both_names_with_numbers_and_times_converted(engine, tmp_path):
    source = plan_file(engine, tmp_path, (ORDERS, MAPPING))
    assert {column.alias: column.kind for column in source.visible} == {
        "Invoice": None,
        "Customer No": None,
        "customer_no": None,
        "Sold At": "time",
        "sold_at": "time",
        "Qty": "double",
        "Unit Price": "double",
        "unit_price": "double",
        "Group": None,
    }
    assert (source.mapped["available_at"].family, source.mapped["value"].family) == ("time", "fraction")
    assert (source.decimal_separator, source.time_format) == (",", "day_first")
    assert source.checked["number_1"].name == "Unit Price"
    row_type = engine.query(f"select {source.mapped['event_type'].sql} as row_type from {source.reader}")
    assert row_type == [{"row_type": "it's {undone}"}]


def test_events_keep_only_the_columns_that_some_source_has(engine, tmp_path):
    visits = save(tmp_path, "visits", "Visitor ID,event_type,event_time,Group\n")
    events = plan(engine, "events", visits, named_columns={"group": "text"})
    assert list(events.kinds) == [
        "customer_id",
        "visitor_id",
        "event_type",
        "event_time",
        "available_at",
        "group",
    ]
    assert events.to_dict()["sources"][0]["output_columns"] == list(events.kinds)
    assert events.sources[0].visible == []
    assert plan(engine, "events").kinds == EVENTS.columns


def test_the_exact_spelling_chooses_between_two_columns(engine, tmp_path):
    form = ("customer_id,Customer ID,event_type,event_time\n", {"columns": {"customer_id": "Customer ID"}})
    assert plan_file(engine, tmp_path, form).mapped["customer_id"].sql == '"Customer ID"'


def test_a_field_is_a_number_only_if_it_is_one_in_every_source_that_has_it(engine, tmp_path):
    header, row = "customer_id,episode_id,episode_type,started_at", "A,1,plan,2024-01-01"
    first = save(
        tmp_path,
        "first",
        (f"{header},Monthly Fee,zip,seats\n{row},9.5,01234,2\n", {"fields": ["monthly_fee", "zip", "seats"]}),
    )
    second = save(tmp_path, "second", (f"{header},seats\n{row},many\n", {"fields": "seats"}))
    stored = plan(engine, "episodes", first, second).to_dict()
    assert list(stored["kinds"].items())[7:] == [
        ("monthly_fee", "double"),
        ("zip", "text"),
        ("seats", "text"),
    ]
    assert [
        [(field["name"], field["kind"]) for field in source["output_fields"].values()]
        for source in stored["sources"]
    ] == [
        [("Monthly Fee", "double"), ("zip", "text"), ("seats", "text")],
        [("", "double"), ("", "text"), ("seats", "text")],
    ]


def test_unlisted_columns_are_no_fields_and_what_an_end_is_computed_from_is_not_offered(engine, tmp_path):
    ended_at = {"sql": """case when state = 'lost' then "Last Seen" end"""}
    form = (
        "customer_id,episode_id,started_at,Last Seen,state,branch\nB,1,2024-01-01,2024-02-01,lost,north\n",
        {"episode_type": "loan", "columns": {"ended_at": ended_at}},
    )
    source = plan_file(engine, tmp_path, form, "episodes")
    assert (source.fields, source.unlisted_fields) == ({}, ["branch"])


def test_a_snapshot_gives_a_column_for_each_attribute(engine):
    engine.query("""
        create table history as
        select 'A' as id, 'pro' as "Plan", 2 as seats, timestamp '2024-01-01' as changed_at, 'x' as dbt_scd_id,
            changed_at as dbt_valid_from, changed_at as dbt_valid_to
    """)
    (source,) = plan(engine, "attributes", {"from": "history", "columns": {"customer_id": "id"}}).sources
    assert source.contract.is_wide
    assert [column.name for column in source.mapped.values()] == ["id", "dbt_valid_from", "dbt_valid_to"]
    assert {name: field.kind for name, field in source.fields.items()} == {"plan": "text", "seats": "text"}


def test_the_plan_survives_being_stored_as_json(engine, tmp_path):
    events = plan(engine, "events", save(tmp_path, "orders", (ORDERS, MAPPING)))
    stored = json.loads(json.dumps(events.to_dict()))
    assert stored == events.to_dict()
    assert stored["sources"][0]["backfilled_until"] == "2024-03-12 00:00:00"
    assert InputPlan.from_dict(stored) == events
