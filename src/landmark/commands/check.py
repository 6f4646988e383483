"""Read the inputs as a build would, and say what is there and what would be left out. It stores nothing."""

import argparse
from datetime import UTC, datetime

from landmark import engines, guards, planning
from landmark.build import read_settings
from landmark.commands import project
from landmark.commands.project import Project
from landmark.engines.warehouse import Warehouse
from landmark.errors import Refusal
from landmark.plan.findings import describe_inputs
from landmark.plan.inputs import CONTRACTS
from landmark.plan.sources import InputPlan
from landmark.plan.verdict import judge_inputs
from landmark.state.arrivals import Arrivals, clock, describe_archive

add_arguments = project.add_arguments


def run(arguments: argparse.Namespace) -> int:
    dbt, started_at = Project.of(arguments), datetime.now(UTC).replace(tzinfo=None)
    declarations = dbt.macro("declarations")
    settings = read_settings(declarations)
    with engines.of_target(dbt.profile.credentials) as warehouse:
        plan = planning.input_plan(warehouse.files, declarations, started_at)
        typed = {
            name: warehouse.keep(name, dbt.macro("union_sources", plan=plan, input=name))
            for name in CONTRACTS
        }
        warehouse.keep("profile", dbt.macro("profile_rows", plan=plan, relations=typed))

        profile, plans = (
            warehouse.arrow("select * from {profile}"),
            list(map(InputPlan.from_dict, plan["inputs"].values())),
        )
        verdict, arrivals = judge_inputs(plans, profile, settings), Arrivals.read(warehouse)
        now = clock(
            settings, started_at, arrivals, _was_live(warehouse, dbt.models["runs"], settings.dataset)
        )
        if now["is_archive"]:
            verdict.warnings.append(describe_archive(now["now_at"]))
        print(describe_inputs(plans, profile, now["now_at"], verdict, settings.tasks.values(), warehouse))
        if verdict.problems:
            raise Refusal("\n".join(verdict.problems))
        guards.check_names(warehouse, settings, profile)
    return 0


def _was_live(warehouse: Warehouse, runs: str, dataset: str) -> bool:
    if not warehouse.columns(runs):
        return False
    warehouse.define("runs", f"select * from {runs}")
    sql = "select max_by(is_archive, run_started_at) from {runs} as runs where dataset = $dataset"
    return warehouse.value(sql, dataset=dataset) is False
