"""What validation says of a task, with nothing taken from its test period."""

from dataclasses import dataclass, field, replace

import numpy as np

from landmark.learning import evaluation
from landmark.learning.data import History, TaskData
from landmark.learning.evaluation import Row, Trial
from landmark.learning.giveaways import find_giveaways
from landmark.learning.procedure import Procedure
from landmark.learning.reference import describe
from landmark.learning.selection import select_inputs, without_date_markers
from landmark.learning.short_history import forecast, is_too_short


@dataclass(frozen=True)
class Validation:
    """`metrics` and `split` are as in a training's tables. `importance` is by input, where labels were learned from."""

    metrics: list[Row]
    split: Row
    average: float
    importance: dict[str, float] = field(default_factory=dict)
    giveaways: dict[str, str] = field(default_factory=dict)


def validate(data: TaskData) -> Validation:
    """Make the choices that a training would. It raises `NeedsDataError` where that would find too little."""
    history = History(data)
    if caught := find_giveaways(history).caught:
        history = History(data.without(caught))
    return replace(_of_forecast(history) or _of_labels(history), giveaways=caught)


def _of_forecast(history: History) -> Validation | None:
    if not is_too_short(history, history.now):
        return None
    catalog = select_inputs(history.catalog, history.task.families, history.task.lookback_days)
    made = forecast(history, without_date_markers(history, catalog, history.keys))
    for look in made.looks if made else []:
        if made and look.trial.name == "validation":
            found = _measured(history, look.trial, made.scorer.name)
            return replace(found, split=found.split | {"horizon_days": look.days})
    return None


def _of_labels(history: History) -> Validation:
    procedure = Procedure.decide(history, history.now)
    held, served = procedure.split.validation, procedure.served(procedure.validated)
    found = _measured(history, Trial.run("validation", history, held, procedure.validated), served.name)
    inputs = describe(history, served, held)["inputs"]
    return replace(found, importance={name: each["importance"] for name, each in inputs.items()})


def _measured(history: History, trial: Trial, served: str) -> Validation:
    rows = trial.labelled.rows
    return Validation(
        list(evaluation.metric_rows(trial.name, trial.estimates(), served)),
        evaluation.split_row(history, trial.name, trial.rows, history.now),
        float(np.average(rows["label"], weights=rows["weight"])),
    )
