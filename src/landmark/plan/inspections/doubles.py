"""Finds the days whose events were loaded more than once, and says what was done about them.

Two equal rows may be honest twins, but a day on which every row has one was loaded twice. Each day of each source
is judged on its own rows, and a few stragglers among them do not change the decision. An export's day need not be
UTC's, so the start or the end of a day may be doubled alone.
"""

from collections.abc import Iterator
from datetime import datetime, time, timedelta
from typing import Any

import pyarrow as pa

from landmark.engines.warehouse import TIME, Warehouse
from landmark.plan.inspections.typed import TypedInputs
from landmark.plan.profile import rows_of, usable
from landmark.plan.settings import Settings
from landmark.plan.sources import InputPlan
from landmark.plan.verdict import Finding

SCHEMA = pa.schema(
    {
        "source_no": pa.int32(),
        "event_type": pa.string(),
        "starts_at": TIME,
        "ends_at": TIME,
        "load_count": pa.int32(),
        "is_dropped": pa.bool_(),
    }
)

# How many customers must have all their rows doubled. Rows without an amount are alike by chance far more often.
_CUSTOMERS_WITH_AMOUNTS = 3
_CUSTOMERS_WITHOUT = 10
# For part of a day: how unlikely that must be, going by the twins in the rest of the day.
_CHANCE = 1e-5
# Days with too few customers are reported where this many follow one another, with no ordinary day between.
_RUN_DAYS = 5

# A busy day is judged on about 200 rows of each type. Equal rows hash alike, so they are drawn together.
_STRETCHES = """
with rates as (
    select cast(event_time as date) as _day, event_type as _type, cast(1048573 * 200 as double) / count(*) as _hash_limit
    from {{events}} as events
    where exclusion_reason is null and {condition}
    group by 1, 2
),

contents as (
    select source_no, _day, {content}, {own_count} as _own_count
    from {{events}} as events
    inner join rates on cast(event_time as date) = _day and event_type = _type
    where exclusion_reason is null and {condition} and abs(cast(hash({hashed}) % 1048573 as int)) < _hash_limit
    group by source_no, _day, {content}
),

counted as (
    select
        source_no, _day as day, event_type, event_time, {person} as person, {has_amount} as has_amount,
        sum(_own_count) over (partition by {content}) as copy_count
    from contents
),

dated as (
    select
        *,
        count(*) over same_day as day_count,
        bool_or(has_amount) over same_day as day_has_amounts,
        count(case when copy_count = 1 then 1 end) over same_day as single_count,
        min(case when copy_count = 1 then event_time end) over same_day as first_single_at,
        max(case when copy_count = 1 then event_time end) over same_day as last_single_at,
        min(copy_count) over (partition by source_no, day) > 1 as is_all_repeated
    from counted
    window same_day as (partition by source_no, event_type, day)
),

parted as (
    select
        *,
        case
            when single_count * 10 <= day_count then 'whole'
            when day_has_amounts and single_count * 4 <= day_count and day_count - single_count >= 6 then 'whole'
            when event_time < first_single_at then 'start'
            when event_time > last_single_at then 'end'
        end as part
    from dated
),

loaded as (
    select *, min(case when copy_count > 1 then copy_count end) over (partition by source_no, event_type, day, part) as load_count
    from parted
    where part is not null
)

select
    source_no, event_type, day, part, first_single_at, last_single_at, is_all_repeated,
    cast(load_count as int) as load_count,
    count(distinct person) as customer_count,
    bool_or(has_amount) as has_amounts,
    cast(day_count - single_count - count(*) + 1 as double) / (day_count - count(*) + 2) as twin_share
from loaded
group by source_no, event_type, day, part, first_single_at, last_single_at, is_all_repeated, load_count, day_count, single_count
having count(case when copy_count % load_count = 0 then 1 end) * 10 >= count(case when copy_count > 1 then 1 end) * 9
order by source_no, day, event_type, part
"""


def find_doubled_days(warehouse: Warehouse, plan: InputPlan, settings: Settings) -> list[dict[str, Any]]:
    """The rows of `landmark__doubled_days`. `warehouse` names the stored events as `{events}`."""
    choices = {
        source.number: source.doubled_days for source in settings.events if source.doubled_days != "keep"
    }
    stretches = warehouse.rows(_stretches_sql(warehouse, plan, list(choices))) if choices else []
    stretches = [each for each in stretches if each["part"] == "whole" or _is_beyond_chance(each)]

    # A rare type goes with the others that were loaded as often on its day.
    evidence: dict[tuple[Any, ...], float] = {}
    for each in stretches:
        needed = _CUSTOMERS_WITH_AMOUNTS if each["has_amounts"] else _CUSTOMERS_WITHOUT
        evidence[_load(each)] = evidence.get(_load(each), 0) + each["customer_count"] / needed

    days = []
    for each in stretches:
        is_clear = round(evidence[_load(each)], 6) >= 1
        if is_clear or each["is_all_repeated"]:
            is_dropped = is_clear or choices[each["source_no"]] == "drop"
            days.append(each | _span(each) | {"is_dropped": is_dropped})
    return days


def _stretches_sql(warehouse: Warehouse, plan: InputPlan, numbers: list[int]) -> str:
    kinds, condition, own_count = plan.kinds, f"source_no in ({', '.join(map(str, numbers))})", "count(*)"
    if "event_id" in kinds:
        # Within a source, an event_id makes its rows count once anyway.
        own_count = "case when event_id is null then count(*) else 1 end"
        if sum("event_id" in source.mapped for source in plan.sources) < 2:
            condition += " and event_id is null"
    person = "coalesce(customer_id, visitor_id)" if "visitor_id" in kinds else "customer_id"
    return _STRETCHES.format(
        condition=condition,
        content=", ".join(warehouse.quote(name) for name in kinds if name != "available_at"),
        own_count=own_count,
        hashed=", ".join([person, "event_time", *(name for name in ("item_id", "value") if name in kinds)]),
        person=person,
        has_amount="value is not null" if "value" in kinds else "false",
    )


def _is_beyond_chance(stretch: dict[str, Any]) -> bool:
    return bool(stretch["twin_share"] ** stretch["customer_count"] <= _CHANCE)


def _load(stretch: dict[str, Any]) -> tuple[Any, ...]:
    return stretch["source_no"], stretch["day"], stretch["load_count"]


def _span(stretch: dict[str, Any]) -> dict[str, datetime]:
    midnight, part = datetime.combine(stretch["day"], time()), stretch["part"]
    return {
        "starts_at": stretch["last_single_at"] + timedelta(microseconds=1) if part == "end" else midnight,
        "ends_at": stretch["first_single_at"] if part == "start" else midnight + timedelta(days=1),
    }


def copies(inputs: TypedInputs) -> Iterator[Finding]:
    for source, declared in zip(inputs.sources("events"), inputs.settings.events, strict=False):
        rows = rows_of(inputs.profile, source)
        rows = rows[(rows.rule == "doubled") & rows.is_arrived]
        if not rows.empty and declared.doubled_days is None:
            elsewhere = " here or in another source" if len(inputs.settings.events) > 1 else ""
            yield Finding(
                "doubled_rows",
                "warning",
                source.var,
                f"{source.place} has {rows.event_day.nunique():,} days, from {rows.event_day.min():%Y-%m-%d} to "
                f"{rows.event_day.max():%Y-%m-%d}, whose rows were loaded more than once{elsewhere}. They count once, "
                f"and {rows.row_count.sum():,} copies are left out.",
                "Remove the second load, or accept it with doubled_days: drop beside `from`. "
                "If the rows are all real, set doubled_days: keep.",
            )


def thin_days(inputs: TypedInputs) -> Iterator[Finding]:
    """One customer's twin rows say nothing, but such days one after another do."""
    for source in inputs.sources("events"):
        days = inputs.warehouse.frame(
            "select cast(cast(starts_at as date) as timestamp) as day, bool_or(is_dropped) as is_dropped "
            "from {doubled_days} as days where source_no = $number group by 1 order by 1",
            number=source.number,
        )
        if days.empty:
            continue
        active = usable(rows_of(inputs.profile, source)).event_day.drop_duplicates().sort_values()
        runs = active[~active.isin(days.day)].searchsorted(days.day)
        kept = days.day[(days.groupby(runs).day.transform("size") >= _RUN_DAYS) & ~days.is_dropped]
        if not kept.empty:
            yield Finding(
                "doubled_rows",
                "warning",
                f"{source.var}, quiet days",
                f"{source.place} has every row twice on {len(kept):,} days from {kept.min():%Y-%m-%d} to "
                f"{kept.max():%Y-%m-%d}. Each has too few customers to tell a second load from chance, so all its rows count.",
                "Beside `from`, set doubled_days: drop if they were loaded twice, or doubled_days: keep if they are real.",
            )
