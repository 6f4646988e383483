"""What validation says of a task, with nothing taken from its test period."""

from dataclasses import dataclass, field, replace
from datetime import datetime

import numpy as np
import pandas as pd

from landmark.learning import evaluation
from landmark.learning.data import History, TaskData
from landmark.learning.evaluation import Row, Trial
from landmark.learning.giveaways import without_giveaways
from landmark.learning.procedure import Procedure
from landmark.learning.reference import describe
from landmark.learning.selection import select_inputs, without_date_markers
from landmark.learning.short_history import is_too_short, validation_of
from landmark.learning.splits import NeedsDataError, plan_split


@dataclass(frozen=True)
class Validation:
    """`metrics` and `split` are as in a training's tables. `importance` is by input, where labels were learned from."""

    metrics: list[Row]
    split: Row
    average: float
    importance: dict[str, float] = field(default_factory=dict)
    giveaways: dict[str, str] = field(default_factory=dict)


def validate(data: TaskData, unseen_from: datetime | None = None) -> Validation:
    """Make the choices that a training would, with no outcome from `unseen_from` on, where another test period starts.

    It raises `NeedsDataError` where a training would find too little.
    """
    history, giveaways = without_giveaways(data)
    found = _of_forecast(history, unseen_from) or _of_labels(history, unseen_from)
    return replace(found, giveaways=giveaways.caught)


def _of_forecast(history: History, unseen_from: datetime | None) -> Validation | None:
    if not is_too_short(history, history.now):
        return None
    catalog = select_inputs(history.catalog, history.task.families, history.task.lookback_days)
    if not (
        made := validation_of(history, without_date_markers(history, catalog, history.keys), unseen_from)
    ):
        return None
    look, served = made
    found = _measured(history, look.trial, served)
    return replace(found, split=found.split | {"horizon_days": look.days})


def _of_labels(history: History, unseen_from: datetime | None) -> Validation:
    if unseen_from and plan_split(history, history.now).cutoff > pd.Timestamp(unseen_from):
        task = history.task.model_copy(update={"test_from": unseen_from})
        history = History(replace(history.data, task=task))
        try:
            plan_split(history, history.now)
        except NeedsDataError:
            raise NeedsDataError(
                f"Too few of its labels had matured by {unseen_from:%Y-%m-%d}, where the serving model's test period "
                "starts. Try a shorter horizon or a larger population."
            ) from None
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
