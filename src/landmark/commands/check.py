"""Read the inputs as a build would, and say what is there and what would be left out. It stores nothing."""

import argparse
import sys
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from landmark import engines, guards, planning
from landmark.build import read_settings
from landmark.commands import project
from landmark.commands.project import Project
from landmark.connections.inputs import Fetcher
from landmark.engines.warehouse import Warehouse, to_arrow
from landmark.errors import Refusal
from landmark.hindsight.search import hindsight_findings
from landmark.monitoring.gaps import find_gaps
from landmark.plan.findings import describe_inputs
from landmark.plan.inputs import CONTRACTS
from landmark.plan.inspections import IN_A_BUILD, IN_A_CHECK, Inspection, TypedInputs, doubles, inspect
from landmark.plan.profile import read_profile
from landmark.plan.sources import InputPlan
from landmark.plan.verdict import Finding, judge_inputs
from landmark.state import remote
from landmark.state.arrivals import CLOCK, Arrivals, clock, describe_archive

add_arguments = project.add_arguments

# Here an inspection can name the typed rows of every input, `{profile}` and `{clock}`.
INSPECTIONS: tuple[Inspection, ...] = (*IN_A_BUILD, *IN_A_CHECK)

Macro = Callable[..., Any]


def run(arguments: argparse.Namespace) -> int:
    dbt, started_at = Project.of(arguments).require_engine(), datetime.now(UTC).replace(tzinfo=None)
    declarations = dbt.macro("declarations")
    with (
        TemporaryDirectory(prefix="landmark-") as folder,
        engines.of_target(dbt.profile.credentials) as warehouse,
    ):
        destination = _describe_destination(dbt)
        fetcher = Fetcher(dbt.profiles, Path(folder, "copies"), partial(print, file=sys.stderr))
        inputs = read_inputs(warehouse, dbt.macro, declarations, started_at, fetcher)
        settings, profile = inputs.settings, warehouse.arrow("select * from {profile}")
        was_live = _was_live(warehouse, dbt.models["runs"], settings.dataset)
        now = clock(settings, started_at, Arrivals.read(warehouse), was_live)
        warehouse.define_rows("clock", to_arrow([now], CLOCK))

        verdict = judge_inputs(inputs.plans, profile, settings)
        verdict.add(inspect(inputs, INSPECTIONS))
        if not verdict.problems:
            verdict.add([*find_gaps(warehouse, dbt.model_sql, settings), *hindsight_findings(inputs)])
        if now["is_archive"]:
            verdict.add([Finding("stale_input", "warning", "events", describe_archive(now["now_at"]), "")])
        print(
            describe_inputs(inputs.plans, profile, now["now_at"], verdict, settings.tasks.values(), warehouse)
            + destination
        )
        if verdict.problems:
            raise Refusal("\n".join(verdict.problems))
        guards.check_names(warehouse, settings, profile)
    return 0


def read_inputs(
    warehouse: Warehouse, macro: Macro, declarations: str, started_at: datetime, fetcher: Fetcher
) -> TypedInputs:
    """Does what the models of the input layer do up to the profile, in tables that end with the session."""
    settings = read_settings(declarations)
    plan = planning.input_plan(warehouse.files, declarations, started_at, fetcher) | {"shows_readings": True}
    plans = {name: InputPlan.from_dict(each) for name, each in plan["inputs"].items()}
    typed = {name: warehouse.keep(name, macro("union_sources", plan=plan, input=name)) for name in CONTRACTS}

    days = doubles.find_doubled_days(warehouse, plans["events"], settings)
    warehouse.define_rows("doubled_days", to_arrow(days, doubles.SCHEMA))
    if any(day["is_dropped"] for day in days):
        sql = macro(
            "without_copies",
            plan=plan,
            events=typed["events"],
            doubled_days=warehouse.expand("{doubled_days}"),
        )
        typed["events"] = warehouse.keep("single_events", sql)
        warehouse.define("events", f"select * from {typed['events']}")

    warehouse.keep("profile", macro("profile_rows", plan=plan, relations=typed))
    profile = read_profile(warehouse.arrow("select * from {profile}"))
    return TypedInputs(warehouse, settings, list(plans.values()), profile)


def _describe_destination(dbt: Project) -> str:
    if not dbt.claimant:
        return ""
    place, reason = dbt.claimant.declared.place, remote.why_not_published(dbt.claimant, dbt.settings.accept)
    return (
        f"\n\nA build would write nothing to {place}: {reason}."
        if reason
        else f"\n\nA build would publish to {place}."
    )


def _was_live(warehouse: Warehouse, runs: str, dataset: str) -> bool:
    if not warehouse.columns(runs):
        return False
    warehouse.define("runs", f"select * from {runs}")
    sql = "select max_by(is_archive, run_started_at) from {runs} as runs where dataset = $dataset"
    return warehouse.value(sql, dataset=dataset) is False
