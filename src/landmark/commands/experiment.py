"""One task, perhaps with changes, built as far as its features and labels in a throwaway copy of the database."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from landmark.build import read_settings
from landmark.commands.changes import changed
from landmark.commands.project import Project
from landmark.commands.scratch import Scratch
from landmark.errors import Refusal
from landmark.learning.data import TaskData
from landmark.loading.inputs import Inputs
from landmark.loading.samples import load_sample, max_rows
from landmark.plan.base import Declaration
from landmark.plan.inputs import CONTRACTS
from landmark.plan.settings import Settings
from landmark.registry.entries import Registry
from landmark.registry.left_out import SELECTS_ROWS, LeftOut
from landmark.training.job import Job, describe_failure
from landmark.training.screening import Screening

_BUILT = (
    *("spine", "features", "episode_features", "label_versions", "treatments", "outcomes", "task_watermarks"),
    *("missed_candidates", "hindsight", "clock"),
)
# The steps that read every input row, and what they depend on.
_READING = (
    *(
        "input_plan",
        "erased_ids",
        "stored_events",
        "typed_attributes",
        "typed_episodes",
        "typed_identities",
        "typed_watermarks",
    ),
    *(
        "doubled_days",
        "input_profile",
        "clock",
        "discarded_copies",
        "exclusions",
        "excluded_rows",
        "input_findings",
    ),
)
_READ_BY = (
    *CONTRACTS,
    "dataset",
    "now",
    "timezone",
    "event_roles",
    "known_gaps",
    "max_excluded_share",
    "max_event_types",
)
_ALONE: dict[str, Any] = {"campaigns": {}, "pin": {}, "expectations": {}}

Row = dict[str, Any]


@dataclass(frozen=True)
class Served:
    """What the last build declared and served for the task. `metrics` and `split` are those of validation."""

    settings: Settings
    metrics: list[Row]
    split: Row | None
    average: float | None


@dataclass(frozen=True)
class Experiment:
    """`data` lacks the inputs that were `left_out` for knowing the future. `read_at` is set if a build's inputs were kept.

    `unseen_from` is where the serving model's test period starts.
    """

    settings: Settings
    data: TaskData
    left_out: list[str]
    served: Served | None
    read_at: datetime | None
    unseen_from: datetime | None


def as_written(declaration: Declaration) -> dict[str, Any]:
    return declaration.model_dump(mode="json", by_alias=True, exclude_unset=True)


def prepare(
    dbt: Project,
    task: str | None,
    changes: Mapping[str, Any],
    features: Mapping[str, Any],
    is_fresh: bool = False,
) -> Experiment:
    """`changes` are merged into the task, which may be a new one, and `features` are added to those declared."""
    name, overrides = _overrides(dbt.require_engine().settings, task, changes, features)
    declared = json.loads(dbt.macro("declarations"))
    settings = read_settings(json.dumps(declared | {"vars": declared["vars"] | overrides}, default=str))
    with _scratch(dbt) as scratch:
        served, read_at = _last_build(scratch, settings, name)
        read_at, unseen_from = None if is_fresh else read_at, _test_start(scratch, name)
        audited = ["checks"] if settings.feature_models else []
        scratch.rebuild([*_BUILT, "feature_catalog", *audited], overrides, _READING if read_at else ())
        with scratch.open(*_BUILT, *audited, "build", "registry", catalog="feature_catalog") as warehouse:
            for check in warehouse.rows("select * from {checks} where not is_passed") if audited else []:
                raise Refusal(f"any figure would flatter this task. {describe_failure(check)}")
            inputs, now = Inputs(warehouse), warehouse.value("select now_at from {clock}")
            job, left_out = Job(settings.tasks[name], now, "", []), LeftOut(Registry(warehouse, now))
            Screening(warehouse, inputs, left_out).open(job, is_pinned=False, is_asked_afresh=True)
            caught = left_out.of(name)
            for unfit in (each for each in caught.values() if each.status == SELECTS_ROWS):
                raise Refusal(f"{unfit.message} {unfit.detail}")
            data = load_sample(warehouse, inputs, job.task, now, max_rows(settings, inputs, job.task)).data
    return Experiment(settings, data.without(caught), list(caught), served, read_at, unseen_from)


@contextmanager
def _scratch(dbt: Project) -> Iterator[Scratch]:
    with TemporaryDirectory(prefix="landmark-try-") as folder:
        yield Scratch(Path(folder), dbt)


def _overrides(
    settings: Settings, task: str | None, changes: Mapping[str, Any], features: Mapping[str, Any]
) -> tuple[str, dict[str, Any]]:
    name = task or next(iter(settings.tasks))
    if (not task and len(settings.tasks) > 1) or (name not in settings.tasks and "label" not in changes):
        raise Refusal(
            f"name one of the tasks: {', '.join(settings.tasks)}. A new one needs at least its label."
        )
    # The demo's tasks, and the default one, are written nowhere in the project.
    written = dict(
        (settings.written.get("tasks") or {}).get(name)
        or (as_written(settings.tasks[name]) if name in settings.tasks else {})
    )
    if changes.keys() & {"label", "population"}:
        written.pop("description", None)
    if isinstance(label := changes.get("label"), Mapping) and any(
        key.startswith("horizon_") for key in label
    ):
        written["label"] = {
            key: each for key, each in written.get("label", {}).items() if not key.startswith("horizon_")
        }
    all_features = {each: as_written(feature) for each, feature in settings.features.items()} | dict(features)
    return name, _ALONE | {"tasks": {name: changed(written, changes)}} | (
        {"features": all_features} if features else {}
    )


def _test_start(scratch: Scratch, task: str) -> datetime | None:
    if not scratch.has("splits"):
        return None
    with scratch.open("splits") as warehouse:
        return warehouse.value(
            "select min(first_as_of) from {splits} where task = $task and split = 'test'", task=task
        )


def _last_build(scratch: Scratch, settings: Settings, task: str) -> tuple[Served | None, datetime | None]:
    """What it served and, if it read the inputs whole and as they are declared now, the moment that it took for now."""
    tables = ("build", "steps", "clock", "metrics", "splits", "periods")
    if not scratch.has(*tables):
        return None, None
    with scratch.open(*tables) as warehouse:
        built = {
            row["model"].removeprefix("landmark__") for row in warehouse.rows("select model from {steps}")
        }
        if not built >= {*_READING, "input_summary"}:
            return None, None
        then = read_settings(warehouse.value("select declarations from {build}"))
        is_alike = all(getattr(then, each) == getattr(settings, each) for each in _READ_BY)
        is_alike = is_alike and settings.named_event_columns.items() <= then.named_event_columns.items()
        read_at = warehouse.value("select now_at from {clock}") if is_alike else None

        own = "where task = $task and split = 'validation'"
        metrics = warehouse.rows(f"select * from {{metrics}} {own}", task=task)
        if not (metrics and "metrics" in built and task in then.tasks and then.dataset == settings.dataset):
            return None, read_at
        split = next(iter(warehouse.rows(f"select * from {{splits}} {own}", task=task)), None)
        average = warehouse.value(
            f"select sum(actual * row_count) / sum(row_count) from {{periods}} {own}", task=task
        )
        return Served(then, metrics, split, average), read_at
