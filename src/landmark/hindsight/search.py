"""Which fields and attributes know the future, which tasks that touches, and the YAML that settles each."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from typing import Any

import pyarrow as pa

from landmark.build import Build
from landmark.engines.warehouse import Warehouse
from landmark.guards import stored_plans
from landmark.hindsight.samples import Samples
from landmark.hindsight.uses import Uses
from landmark.learning.hindsight import Table, examine
from landmark.plan.inputs import EPISODES
from landmark.plan.inspections import TypedInputs
from landmark.plan.settings import Settings
from landmark.plan.sources import InputPlan
from landmark.plan.verdict import Finding

SCHEMA = pa.schema(
    dict.fromkeys(["task", "input", "column_name", "message", "remedy"], pa.string())
    | {"selects_rows": pa.bool_()}
)


@dataclass(frozen=True)
class Caught:
    """A column of the input `episodes` or `attributes`. With `selects_rows`, the task's population names it."""

    task: str
    input: str
    column_name: str
    message: str
    remedy: str
    selects_rows: bool = False


def find_hindsight(warehouse: Warehouse, settings: Settings, plans: Iterable[InputPlan]) -> list[Caught]:
    """`warehouse` has the typed rows as `{events}`, `{attributes}` and `{episodes}`."""
    given = {plan.input: plan for plan in plans if plan.sources}
    uses = [Uses(task, settings) for task in settings.tasks.values()]
    # The business decides whom it contacts, and may well do so by an honest attribute.
    samples = Samples(warehouse, settings.roles["action"] + settings.roles["holdout"])
    caught: list[Caught] = []
    if "episodes" in given:
        caught += _in_fields(samples, uses, given["episodes"])
    if "attributes" in given:
        caught += _in_attributes(samples, uses, settings)
    return caught


def hindsight_findings(inputs: TypedInputs) -> list[Finding]:
    """The warnings of `landmark check`: one for each caught column, however many tasks use it."""
    caught = find_hindsight(inputs.warehouse, inputs.settings, inputs.plans)
    findings = (
        Finding("hindsight", "warning", each.column_name, each.message, each.remedy) for each in caught
    )
    return list(dict.fromkeys(findings))


def hindsight_rows(warehouse: Warehouse) -> list[dict[str, Any]]:
    """The rows of `landmark__hindsight`."""
    plans = stored_plans(warehouse).values()
    return list(map(asdict, find_hindsight(warehouse, Build.of(warehouse).settings, plans)))


def _in_fields(samples: Samples, uses: list[Uses], plan: InputPlan) -> Iterator[Caught]:
    fields = [name for name in plan.kinds if name not in EPISODES.columns]
    for episode_type in sorted({each.task.population.episode or "" for each in uses}):
        users = [each for each in uses if each.task.population.episode == episode_type]
        wanted = [name for name in fields if any(each.reads_field(name) for each in users)]
        found = _examined(samples.of_episodes(episode_type, wanted)) if wanted else {}
        others = ", ".join(name for name in fields if name not in found)
        line = f", leaving `fields: [{others}]`" if len(plan.sources) == 1 else ""
        for name, evidence in found.items():
            message = f"The field `{name}` knows the future, and is left out: it {evidence}."
            remedy = f"Take it out of `fields` in landmark_episodes{line}. {_vouching(name)}"
            for each in users:
                if each.reads_field(name):
                    yield Caught(each.task.name, "episodes", name, message, remedy)


def _in_attributes(samples: Samples, uses: list[Uses], settings: Settings) -> Iterator[Caught]:
    found = _examined(
        samples.of_attributes(
            lambda name: any(each.reads_attribute(name) or each.selects_by(name) for each in uses)
        )
    )
    snapshot = (
        "A table of today's values cannot say what was known earlier. Record its history with a dbt snapshot, "
        "and read that: `landmark_attributes: {from: <the snapshot>}`."
    )
    skipping = (
        f"set `landmark_skip_attributes: [{', '.join(dict.fromkeys([*settings.skip_attributes, *found]))}]`"
    )
    for name, evidence in found.items():
        for each in uses:
            if each.selects_by(name):
                message = (
                    f"The attribute `{name}` knows the future, and {each.task.name} chooses its rows by it, so "
                    f"that task is not scored: it {evidence}."
                )
                remedy = (
                    f"{snapshot} Or take it out of {each.task.place}.population.attributes. {_vouching(name)}"
                )
                yield Caught(each.task.name, "attributes", name, message, remedy, selects_rows=True)
            elif each.reads_attribute(name):
                message = f"The attribute `{name}` knows the future, and is left out: it {evidence}."
                declared = "".join(
                    f", and remove landmark_features.{one.name}" for one in each.declared_on(name)
                )
                remedy = f"{snapshot} To do without it, {skipping}{declared}. {_vouching(name)}"
                yield Caught(each.task.name, "attributes", name, message, remedy)


def _examined(tables: Iterable[Table]) -> dict[str, str]:
    return dict(sorted(item for table in tables for item in examine(table).items()))


def _vouching(name: str) -> str:
    return f"If it really was known on its row's date, give the task `trusted_inputs: [{name}]`."
