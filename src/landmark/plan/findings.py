"""The text that `landmark check` prints: what was read, what was left out, and whether each task can train."""

import json
import math
import textwrap
from collections.abc import Iterable, Sequence
from datetime import datetime

import pandas as pd
import pyarrow as pa

from landmark.engines.warehouse import Warehouse
from landmark.plan.labels import MIN_DAYS_OF_ORDERS, MIN_TO_JUDGE, MIN_TO_LEARN
from landmark.plan.profile import read_profile, usable
from landmark.plan.sources import InputPlan, SourcePlan
from landmark.plan.sources.currencies import CURRENCY
from landmark.plan.sources.expressions import columns_behind, mentioned
from landmark.plan.tasks import Task
from landmark.plan.verdict import Finding, Verdict

MIN_OUTCOMES = MIN_TO_LEARN + MIN_TO_JUDGE

# The engines share no function for the time between two moments, but both can take an interval apart.
_EVENTS_BY_TYPE = """
with usable as (
    select
        event_type,
        customer_id,
        event_time,
        case when not is_availability_assumed and {is_first_version} then available_at - event_time end as delay
    from {events} as events
    where exclusion_reason is null and available_at <= $now_at and event_time >= $starts_at and event_time < $ends_at
),

timed as (
    select
        *,
        extract(day from delay) * 24 + extract(hour from delay)
        + extract(minute from delay) / 60 + cast(extract(second from delay) as double) / 3600 as delay_hours
    from usable
)

select
    event_type,
    count(*) as row_count,
    count(distinct customer_id) as customer_count,
    cast(min(event_time) as date) as first_day,
    cast(max(event_time) as date) as last_day,
    median(delay_hours) as median_delay,
    percentile_cont(0.99) within group (order by delay_hours) as long_delay
from timed
group by event_type
order by row_count desc, event_type
limit 50
"""
# A correction is no late arrival.
_IS_FIRST_VERSION = (
    "(event_id is null or available_at = min(available_at) over (partition by source_no, event_id))"
)
_EVENT_LINE = "{:<24} {:>13} {:>11}  {:<10}  {:<10}  {}"


def describe_inputs(
    plans: Sequence[InputPlan],
    profile: pd.DataFrame | pa.Table,
    now_at: datetime,
    verdict: Verdict,
    tasks: Iterable[Task],
    warehouse: Warehouse,
) -> str:
    """`warehouse` names the typed events as `{events}`. The verdict's problems are left to the caller to raise."""
    rows = usable(read_profile(profile))
    sections = {
        "Read": [line for plan in plans for source in plan.sources for line in _source_lines(source)],
        f"Events up to {now_at:%Y-%m-%d %H:%M} UTC": _event_lines(warehouse, rows, now_at),
        "Left out": verdict.left_out or ([] if verdict.problems else ["Nothing."]),
        "Tasks": []
        if verdict.problems
        else [f"{task.name:<24} {_readiness(task, rows, now_at)}" for task in tasks],
        "Notes": _finding_lines(verdict.notes),
        "Warnings": _finding_lines(verdict.warnings),
    }
    return "\n\n".join(
        title + "\n" + textwrap.indent("\n".join(lines), "  ") for title, lines in sections.items() if lines
    )


def _finding_lines(findings: Iterable[Finding]) -> list[str]:
    return [line for each in findings for line in (each.message, f"  {each.remedy}") if line.strip()]


def _source_lines(source: SourcePlan) -> list[str]:
    mapped = [
        name if column.name == name else f"{name} = {column.name or column.sql}"
        for name, column in source.mapped.items()
    ]
    used = {column.name for column in [*source.checked.values(), *source.fields.values()]}
    in_sql = [
        *columns_behind(source.mapped, source.found, *source.mapped),
        *mentioned(source.where, source.found),
    ]
    used |= {column.name for column in in_sql}
    fields = [name for name in source.fields if name != CURRENCY]
    details = {
        "columns": ", ".join([*mapped, *fields]),
        "currency": source.fields[CURRENCY].name if CURRENCY in source.fields else None,
        "not mapped": ", ".join(column.name for column in source.found if column.name not in used),
        "delimiter": source.delimiter and json.dumps(source.delimiter),
        "decimal separator": source.decimal_separator and json.dumps(source.decimal_separator),
        "time format": source.time_format,
        "zone of plain times": source.timezone,
    }
    return [source.place, *(f"  {name}: {detail}" for name, detail in details.items() if detail)]


def _event_lines(warehouse: Warehouse, rows: pd.DataFrame, now_at: datetime) -> list[str]:
    days = rows.event_day[rows.input == "events"]
    if days.empty:
        return []
    # Stray dates lie outside the span of the usable days.
    starts_at, ends_at = days.min().to_pydatetime(), (days.max() + pd.Timedelta(days=1)).to_pydatetime()
    has_versions = "event_id" in warehouse.arrow("select * from {events} as events limit 0").column_names
    sql = _EVENTS_BY_TYPE.replace("{is_first_version}", _IS_FIRST_VERSION if has_versions else "true")
    lines = [
        _EVENT_LINE.format(
            row["event_type"],
            f"{row['row_count']:,}",
            f"{row['customer_count']:,}",
            str(row["first_day"]),
            str(row["last_day"]),
            "none given"
            if row["median_delay"] is None
            else f"{row['median_delay']:,.1f} h, {row['long_delay']:,.1f} h",
        )
        for row in warehouse.rows(sql, now_at=now_at, starts_at=starts_at, ends_at=ends_at)
    ]
    heading = _EVENT_LINE.format("type", "rows", "customers", "first", "last", "delay: median, 99%")
    return [heading, *lines] if lines else []


def _readiness(task: Task, rows: pd.DataFrame, now_at: datetime) -> str:
    """A first look from spans and counts. Training has the last word, since it counts the labels themselves."""
    rows = rows[rows.is_arrived & (rows.event_day < (task.test_from or now_at))]
    events, episodes = rows[rows.input == "events"], rows[rows.input == "episodes"]
    population = task.population
    if population.episode:
        starts = episodes[episodes.row_type == population.episode]
    else:
        types = population.event + population.has
        starts = events[events.row_type.isin(types)] if types else events

    last_day = rows.event_day[rows.input.isin(["events", "episodes"])].max()
    first_day = (
        max(starts.event_day.min(), task.starts_at)
        if task.starts_at and not starts.empty
        else starts.event_day.min()
    )
    days = 0 if starts.empty else max((last_day - first_day).days, 0)
    wait = math.ceil(task.label_days)
    outcomes = events.row_count[events.row_type.isin(task.label.events)].sum()
    history = (
        f"{days} days of history{' before test_from' if task.test_from else ''}, and a label takes {wait}"
    )
    if task.is_about_buying and MIN_DAYS_OF_ORDERS <= days <= (1 if task.is_binary else 3) * wait + 14:
        return (
            f"short history: {history}. It is forecast from each customer's past, given enough repeat buyers."
        )
    if days <= wait:
        return f"too little history: {history}. Add history or shorten the horizon."
    if task.label.events and outcomes < MIN_OUTCOMES:
        return f"too few outcomes: {outcomes} events, and training needs {MIN_OUTCOMES}. Add history or customers."
    if days <= 3 * wait + 14 and not task.test_from:
        return f"short history: {history}. It may train without a test period."
    return f"enough history: {history}."
