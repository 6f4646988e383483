"""Evaluate a task or a feature on validation only, beside the serving model and earlier tries. It stores nothing.

It takes the task as the project now declares it, with any changes given here.
"""

import argparse
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from landmark.commands import project
from landmark.commands.changes import read_changes
from landmark.commands.experiment import Experiment, Row, as_written, prepare
from landmark.commands.project import Project
from landmark.errors import Refusal
from landmark.files import write_text
from landmark.learning.names import RULES, measure_of, model_name
from landmark.learning.splits import NeedsDataError
from landmark.learning.validation import Validation, validate
from landmark.plan.settings import Settings
from landmark.plan.versions import definition_version
from landmark.plan.wording import Wording

# In dbt's target folder, so `dbt clean` forgets it. It holds figures and declarations, and no customer's data.
MEMORY = "landmark_tries.jsonl"
_SHOWN = 8


@dataclass(frozen=True)
class Outcome:
    """`table` has the serving model, earlier tries and this one, in that order."""

    question: str
    table: pd.DataFrame
    notes: list[str]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("task", nargs="?", help="needed if the project has several")
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="such as label.horizon_days=14"
    )
    parser.add_argument(
        "--feature",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="such as 'big={event: purchase, agg: max}'",
    )
    parser.add_argument(
        "--fresh", action="store_true", help="read the inputs again, and not as the last build did"
    )
    project.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    changes, features = read_changes(arguments.set), read_changes(arguments.feature)
    outcome = try_task(Project.of(arguments), arguments.task, changes, features, arguments.fresh)
    print(outcome.question, "", *_lines(outcome.table), "", *outcome.notes, sep="\n")
    return 0


def try_task(
    dbt: Project, task: str | None, changes: Mapping[str, Any], features: Mapping[str, Any], is_fresh: bool
) -> Outcome:
    experiment = prepare(dbt, task, changes, features, is_fresh)
    declared, served = experiment.data.task, experiment.served
    try:
        found = validate(experiment.data, experiment.unseen_from)
    except NeedsDataError as shortfall:
        raise Refusal(f"{declared.name} cannot be tried. {shortfall}") from None

    key = [dbt.profile.target_name, experiment.settings.dataset, declared.name]
    tried = _entry(experiment.settings, declared.name, found.metrics, found.split, found.average) | {
        "key": key
    }
    path = dbt.target_folder / MEMORY
    remembered = path.read_text("utf-8") if path.exists() else ""
    write_text(path, f"{remembered}{json.dumps(tried)}\n")

    tries = [each for each in map(json.loads, remembered.splitlines()) if each["key"] == key] + [tried]
    entries = {f"try {number}": each for number, each in list(enumerate(tries, 1))[-_SHOWN:]}
    if served and served.split:
        entries = {
            "serving": _entry(served.settings, declared.name, served.metrics, served.split, served.average)
        } | entries
    first = next(iter(entries.values()))
    table = pd.DataFrame(
        {
            "try": label,
            "changes": ", ".join(_differences(first["declared"], each["declared"])),
            **each["figures"],
        }
        for label, each in entries.items()
    )
    notes = [*_notes(experiment, found, first), *_comparability(list(entries.values()))]
    return Outcome(f"{declared.name}: {Wording(declared).question}", table, notes)


def _entry(
    settings: Settings, task: str, metrics: list[Row], split: Row, average: float | None
) -> dict[str, Any]:
    measure = measure_of(settings.tasks[task])
    results = {
        row["model"]: row for row in metrics if row["metric"] == measure.metric and pd.notna(row["value"])
    }
    own = next((row for row in results.values() if row["is_served"]), {})
    rule = max((results[each] for each in RULES if each in results), key=lambda row: row["value"], default={})
    return {
        "question": definition_version(settings.tasks[task]),
        "declared": as_written(settings.tasks[task])
        | {"features": {name: json.dumps(as_written(each)) for name, each in settings.features.items()}}
        | {"feature_models": settings.feature_models, "default_features": settings.default_features},
        "figures": {
            "first_as_of": f"{split['first_as_of']:%Y-%m-%d}",
            "last_as_of": f"{split['last_as_of']:%Y-%m-%d}",
            "average": average,
            "model": own.get("model"),
            "metric": measure.name,
            **{end: own.get(end) for end in ("value", "lower", "upper")},
            "best_rule": rule.get("value"),
        },
    }


def _differences(first: Mapping[str, Any], other: Mapping[str, Any], path: str = "") -> Iterator[str]:
    for key in {**first, **other}:
        before, after = first.get(key), other.get(key)
        if isinstance(before or {}, Mapping) and isinstance(after or {}, Mapping):
            yield from _differences(before or {}, after or {}, f"{path}{key}.")
        elif before != after and path == "features.":
            yield f"{'without' if after is None else 'changed' if before else 'with'} {key}"
        elif before != after and not (after is None and key.startswith("horizon_")):
            yield f"{path}{key}={json.dumps(after).replace(chr(34), '')}"


def _notes(experiment: Experiment, found: Validation, first: Mapping[str, Any]) -> Iterator[str]:
    ranked = sorted(found.importance, key=lambda name: -found.importance[name])
    new = experiment.settings.features.keys() - first["declared"]["features"].keys()
    for column in experiment.settings.declared_features:
        if column.declared and column.declared.name in new:
            share = found.importance.get(column.name)
            place = (
                f"{share:.1%} of the model's influence, place {ranked.index(column.name) + 1} of {len(ranked)}"
                if share
                else None
            )
            yield f"{column.name}: {place or 'the model does not use it'}."
    if caught := [*experiment.left_out, *found.giveaways]:
        yield f"Left out for knowing the future: {', '.join(caught)}."
    if (days := found.split["horizon_days"]) < experiment.data.task.label.horizon_days - 7:
        yield f"The history is short, so this is a forecast that was judged over {days:.0f} days."
    if experiment.read_at:
        yield f"The inputs are the last build's, up to {experiment.read_at:%Y-%m-%d %H:%M} UTC. --fresh reads them again."
    yield "These figures are from validation, on which the model was chosen. The test period is unseen, and nothing was stored."


def _comparability(entries: list[dict[str, Any]]) -> Iterator[str]:
    if (
        len(
            {
                (each["question"], each["figures"]["first_as_of"], each["figures"]["last_as_of"])
                for each in entries
            }
        )
        > 1
    ):
        yield "Lines that ask another question, or have other dates, differ in difficulty. Compare each with its best rule."


def _lines(table: pd.DataFrame) -> list[str]:
    def figure(value: float | None, pattern: str = ".3f") -> str:
        return "-" if pd.isna(value) else format(value or 0.0, pattern)

    rows = [["", "validated on", "average", "model", "result (95% range)", "best rule", "changes"]]
    rows += [
        [
            each["try"],
            f"{each['first_as_of']} to {each['last_as_of']}",
            figure(each["average"], ",.2f" if each["metric"] == "R²" else ".1%"),
            model_name(each["model"] or "-"),
            f"{each['metric']} {figure(each['value'])} ({figure(each['lower'])} to {figure(each['upper'])})",
            figure(each["best_rule"]),
            each["changes"],
        ]
        for each in table.to_dict("records")
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in rows
    ]
