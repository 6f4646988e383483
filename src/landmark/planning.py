"""The work of the Python models that plan. Each writes its plan as rows of JSON, which SQL models loop over."""

import json
from collections.abc import Iterator, Mapping
from datetime import datetime
from itertools import groupby
from typing import Any

import pyarrow as pa

from landmark.build import Build, progress, read_settings, warn
from landmark.engines.files import Files
from landmark.engines.warehouse import Warehouse
from landmark.errors import Refusal
from landmark.plan.customer_features import Term
from landmark.plan.declared_plan import declared_plan
from landmark.plan.feature_plan import feature_plan
from landmark.plan.inputs import CONTRACTS
from landmark.plan.names import check_names_in_data
from landmark.plan.profile import summarize_inputs
from landmark.plan.settings import Settings
from landmark.plan.sources import InputPlan, plan_input
from landmark.plan.supplied import Column, FeatureModel
from landmark.plan.verdict import ORDINARY_RULES, judge_inputs

SCHEMA = pa.schema({"part": pa.string(), "definition": pa.string()})
SPINE_SIZE = pa.schema({"row_count": pa.int64()})

Rows = Iterator[dict[str, str]]

_SHARED_IDS = """
    select min(episode_type) as one_type, max(episode_type) as other_type
    from {episodes} as episodes
    where exclusion_reason is null
    group by customer_id, episode_id
    having count(distinct episode_type) > 1
    limit 1
"""

_SPINE_ROWS = """
    with members as (
        select task, count(distinct customer_id) as member_count
        from {memberships} as memberships
        where purpose = 'entry'
        group by task
        union all
        select tasks.task, count(*)
        from {episodes} as episodes
        inner join {tasks} as tasks on episodes.episode_type = tasks.episode_type
        group by tasks.task
    )
    select sum(member_count) from members inner join {calendar} as calendar on members.task = calendar.task
"""


def plan_declarations(warehouse: Warehouse) -> Rows:
    return _rows(declared_plan(Build.of(warehouse).settings))


def plan_inputs(warehouse: Warehouse) -> Rows:
    (build,) = warehouse.rows("select declarations, run_started_at from {build}")
    return _rows(input_plan(warehouse.files, build["declarations"], build["run_started_at"]))


def input_plan(files: Files, declarations: str, started_at: datetime) -> dict[str, Any]:
    """Opens every source. Nothing that arrived after `horizon` is read, and a row past `real_horizon` is misdated."""
    settings, relations = read_settings(declarations), json.loads(declarations)["relations"]
    inputs = {
        name: plan_input(
            files,
            name,
            settings.sources(name),
            dict(enumerate(relations.get(name, []), 1)),
            settings.named_event_columns,
        ).to_dict()
        for name in CONTRACTS
    }
    horizon = settings.now or started_at
    return {
        "inputs": inputs,
        "horizon": f"timestamp '{horizon:%Y-%m-%d %H:%M:%S.%f}'",
        "real_horizon": f"timestamp '{max(horizon, started_at):%Y-%m-%d %H:%M:%S.%f}'",
        "purchase_types": settings.roles["purchase"],
        "ordinary_rules": ORDINARY_RULES,
    }


def judge(warehouse: Warehouse) -> list[dict[str, Any]]:
    """Stops the build on the first problem with the inputs, or else gives the rows of `landmark__input_summary`."""
    settings, profile = Build.of(warehouse).settings, warehouse.arrow("select * from {profile}")
    stored = json.loads(warehouse.value("select definition from {input_plan} as plans where part = 'inputs'"))
    plans = [InputPlan.from_dict(each) for each in stored.values()]
    verdict = judge_inputs(plans, profile, settings)
    if verdict.problems:
        raise Refusal(verdict.problems[0])
    for line in verdict.left_out:
        progress(line)
    for line in verdict.warnings:
        warn(line)
    check_names(warehouse, settings, profile)
    return summarize_inputs(plans, profile)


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
    """Stops before the spine is built if it would pass its limit."""
    row_count, limit = int(warehouse.value(_SPINE_ROWS) or 0), Build.of(warehouse).settings.max_spine_rows
    if row_count > limit:
        raise Refusal(
            f"customers times snapshots come to {row_count} spine rows, and the limit is {limit}. "
            "Give the tasks a later `from` or a longer `every`, or raise landmark_max_spine_rows."
        )
    return [{"row_count": row_count}]


def plan_features(warehouse: Warehouse) -> Rows:
    settings = Build.of(warehouse).settings
    vocabulary = [Term(**row) for row in warehouse.rows("select kind, word, value_count from {vocabulary}")]
    supplied = warehouse.rows("select * from {supplied_columns} as supplied order by model, column_no")
    tables = {
        name: FeatureModel(name, [Column(row["name"], row["dtype"]) for row in rows], checksum)
        for (name, checksum), rows in groupby(supplied, lambda row: (row["model"], row["checksum"]))
    }
    feature_models = [tables[name] for name in settings.feature_models]
    return _rows(
        feature_plan(settings, vocabulary, tables["landmark__input_episodes"].columns, feature_models)
    )


def _rows(plan: Mapping[str, Any]) -> Rows:
    return ({"part": part, "definition": json.dumps(definition)} for part, definition in plan.items())
