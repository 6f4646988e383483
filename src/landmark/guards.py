"""The checks that stop a build before its heavy work: on the inputs, and on the size of the spine."""

import json
from dataclasses import asdict, fields, replace
from typing import Any

import pyarrow as pa

from landmark.build import Build, progress, warn
from landmark.engines.warehouse import Warehouse
from landmark.errors import Refusal
from landmark.plan.inspections import IN_A_BUILD, TypedInputs, doubles, inspect
from landmark.plan.names import check_names_in_data
from landmark.plan.profile import read_profile, summarize_inputs
from landmark.plan.settings import Settings
from landmark.plan.sources import InputPlan
from landmark.plan.verdict import Finding, judge_inputs
from landmark.state import copies

FINDINGS = pa.schema({each.name: pa.string() for each in fields(Finding)})
SPINE_SIZE = pa.schema({"row_count": pa.int64()})

_SHARED_IDS = """
    select min(episode_type) as one_type, max(episode_type) as other_type
    from {episodes} as episodes
    where exclusion_reason is null
    group by customer_id, episode_id
    having count(distinct episode_type) > 1
    limit 1
"""

_RANKING_TASKS = """
    select task, per from {tasks} as tasks
    where task in (select events.task from {selected_events} as events where events.is_ranked)
    order by task
"""

_NAMED_BY_DAY = """
    select cast(event_time as date) as day, count(*) as event_count, count(episode_id) as named_count
    from {selected_events} as events
    where task = $task
    group by 1
    order by 1
"""
_RECENT_DAYS, _FEW_EVENTS = 7, 50

_SPINE_ROWS = """
    with lists as (
        select tasks.task, least(count(distinct events.episode_id), tasks.candidate_count) as list_length
        from {tasks} as tasks
        inner join {selected_events} as events on tasks.task = events.task
        where events.is_ranked
        group by tasks.task, tasks.candidate_count
    ),
    aims as (select task, count(distinct aim_at) as aim_count from {campaigns} as campaigns group by task),
    members as (
        select
            memberships.task,
            count(distinct customer_id) * (coalesce(max(lists.list_length), 1) + coalesce(max(aims.aim_count), 0)) as member_count
        from {memberships} as memberships
        left join lists on memberships.task = lists.task
        left join aims on memberships.task = aims.task
        where purpose = 'entry'
        group by memberships.task
        union all
        select tasks.task, count(*)
        from {episodes} as episodes
        inner join {tasks} as tasks on episodes.episode_type = tasks.episode_type
        group by tasks.task
    ),
    sizes as (
        select member_count as row_count from members inner join {calendar} as calendar on members.task = calendar.task
        union all
        select count(*)
        from {lines} as lines
        inner join {tasks} as tasks on lines.task = tasks.task and lines.as_of >= coalesce(tasks.starts_at, lines.as_of)
        union all
        select count(*)
        from {episodes} as episodes
        inner join {tasks} as tasks on episodes.episode_type = tasks.episode_type and tasks.decided = 'episode'
        where episodes.available_at >= coalesce(tasks.starts_at, episodes.available_at)
    )
    select sum(row_count) from sizes
"""


def find_doubled_days(warehouse: Warehouse) -> list[dict[str, Any]]:
    return doubles.find_doubled_days(
        warehouse, stored_plans(warehouse)["events"], Build.of(warehouse).settings
    )


def inspect_inputs(warehouse: Warehouse) -> list[dict[str, str]]:
    """The rows of `landmark__input_findings`. The verdict's own problems quote customers' rows, and are not stored."""
    settings, plans = Build.of(warehouse).settings, list(stored_plans(warehouse).values())
    profile = warehouse.arrow("select * from {profile}")
    findings = inspect(TypedInputs(warehouse, settings, plans, read_profile(profile)), IN_A_BUILD)
    return [asdict(each) for each in [*judge_inputs(plans, profile, settings).warnings, *findings]]


def discard_copies(warehouse: Warehouse) -> list[dict[str, str]]:
    return copies.discard_with_erased(warehouse, stored_plans(warehouse))


def judge(warehouse: Warehouse) -> list[dict[str, Any]]:
    """Stops the build on the first problem with the inputs, or else gives the rows of `landmark__input_summary`."""
    settings, profile = Build.of(warehouse).settings, warehouse.arrow("select * from {profile}")
    plans = list(stored_plans(warehouse).values())
    verdict = replace(judge_inputs(plans, profile, settings), warnings=[])
    verdict.add(Finding(**row) for row in warehouse.rows("select * from {findings} order by kind, subject"))
    if verdict.problems:
        raise Refusal(verdict.problems[0])
    for line in [*verdict.left_out, *verdict.notes]:
        progress(str(line))
    for warning in verdict.warnings:
        warn(str(warning))
    check_names(warehouse, settings, profile)
    return summarize_inputs(plans, profile)


def stored_plans(warehouse: Warehouse) -> dict[str, InputPlan]:
    stored = json.loads(warehouse.value("select definition from {input_plan} as plans where part = 'inputs'"))
    return {name: InputPlan.from_dict(each) for name, each in stored.items()}


def check_names(warehouse: Warehouse, settings: Settings, profile: pa.Table) -> None:
    types = (
        profile.select(["input", "row_type"])
        .to_pandas()
        .groupby("input")["row_type"]
        .agg(lambda each: set(each.dropna()))
    )
    sharing = [(row["one_type"], row["other_type"]) for row in warehouse.rows(_SHARED_IDS)]
    check_names_in_data(settings, types.get("attributes", ()), types.get("episodes", ()), *sharing)


def check_spine_size(warehouse: Warehouse) -> list[dict[str, int]]:
    """Stops before the spine is built if it would pass its limit, or if a task with `per` has nothing to rank."""
    ranking = warehouse.rows(_RANKING_TASKS)
    for each in ranking:
        _check_candidates_are_named(warehouse, each["task"], each["per"])
    row_count, limit = int(warehouse.value(_SPINE_ROWS) or 0), Build.of(warehouse).settings.max_spine_rows
    if row_count > limit:
        raise Refusal(
            f"the tasks' snapshots, lines and episodes come to {row_count} spine rows, and the limit is {limit}. "
            f"Give the tasks a later `from`{', fewer `candidates`' * bool(ranking)} or a longer `every`, "
            "or raise landmark_max_spine_rows."
        )
    return [{"row_count": row_count}]


def _check_candidates_are_named(warehouse: Warehouse, task: str, per: str) -> None:
    """An event without its category or item is no outcome, so a column that goes blank would read as nobody buying."""
    days = warehouse.frame(_NAMED_BY_DAY, task=task)
    place, remedy = f"landmark_tasks.{task} ranks by {per}", f"`{per}` in the `columns` of landmark_events"
    if not days["named_count"].sum():
        raise Refusal(f"{place}, and none of its {days['event_count'].sum():,} events has one. Map {remedy}.")
    parts = days[:-_RECENT_DAYS], days[-_RECENT_DAYS:]
    if min(part["event_count"].sum() for part in parts) < _FEW_EVENTS:
        return
    before, lately = (part["named_count"].sum() / part["event_count"].sum() for part in parts)
    if lately < before / 2:
        raise Refusal(
            f"{place}, which {lately:.0%} of its events since {parts[1]['day'].iloc[0]:%Y-%m-%d} have, against "
            f"{before:.0%} before. Fill it in at the source, correct {remedy}, or leave such events out with the "
            "label's `where`."
        )
