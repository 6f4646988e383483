"""Answers a question about purchases before its labels can: a year's value from six months, or a young shop's chances.

The models of `buying` need no label. They are judged by going back as far as the history allows, and comparing their
forecast for that span with what followed. The rest of the horizon is extrapolation.
"""

from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np
import pandas as pd

from landmark.learning.buying import (
    BLEND,
    PARETO,
    days_of_orders,
    fit_buying,
    what_followed,
    with_trees,
)
from landmark.learning.data import History, days
from landmark.learning.evaluation import Trial
from landmark.learning.metrics import is_clearly_positive
from landmark.learning.rules import BEST_INPUT, LAST_PERIOD, fit_best_input, fit_last_period
from landmark.learning.scorer import Scorer
from landmark.learning.splits import NeedsDataError, evidence, plan_split
from landmark.learning.trees import AMOUNT, CHANCE, MEAN
from landmark.plan.labels import MIN_DAYS_OF_ORDERS, MIN_TO_JUDGE, MIN_TO_LEARN

# A monthly or a weekly snapshot seldom falls just one horizon before another.
_SLACK_DAYS = 3


@dataclass(frozen=True)
class Look:
    """Every candidate as it would have been at `start`, beside what followed until `end`."""

    start: pd.Timestamp
    end: pd.Timestamp
    trial: Trial

    @property
    def days(self) -> float:
        return days(self.end - self.start)


@dataclass(frozen=True)
class Forecast:
    """`looks` holds the validation and then the test, as far as there was room for each."""

    scorer: Scorer
    looks: list[Look]

    @property
    def has_passed(self) -> bool:
        """Whether it has been tested, and clearly did better than a constant."""
        if not self.looks or (test := self.looks[-1].trial).name != "test":
            return False
        metrics = test.estimates()[self.scorer.name]
        return is_clearly_positive(metrics["roc_auc"] - 0.5 if test.recall else metrics["r2"])


def is_too_short(history: History, now: pd.Timestamp) -> bool:
    """For a question about buying: whether its labels are too young to test on, or for a number to purge by time."""
    moments = history.moments(now)
    if (
        not history.task.is_about_buying
        or not len(moments)
        or days(moments[-1] - moments[0]) >= 4 * history.label_days
    ):
        return False
    try:
        split = plan_split(history, now)
    except NeedsDataError:
        return True
    return split.test_from is None or (split.is_by_customer and not history.is_binary)


def forecast(history: History, catalog: pd.DataFrame) -> Forecast | None:
    """None if even this has too little to go on."""
    now = history.now
    if not (final := _candidates(history, catalog, now)) or days_of_orders(history, now) < MIN_DAYS_OF_ORDERS:
        return None
    test = _look("test", history, catalog, now, history.task.test_from)
    validation = test and _look("validation", history, catalog, test.start)
    # Only what was tested may serve.
    served = _preferred({name for name in final if not test or name in test.trial.scores}, validation)
    return Forecast(
        final[served], [look for look in (validation, test) if look and served in look.trial.scores]
    )


def validation_of(
    history: History, catalog: pd.DataFrame, unseen_from: datetime | None
) -> tuple[Look, str] | None:
    """The look before the test period and before `unseen_from`, with the model that it prefers."""
    if not (test := _look("test", history, catalog, history.now, history.task.test_from)):
        return None
    look = _look("validation", history, catalog, min(test.start, pd.Timestamp(unseen_from or test.start)))
    if not look:
        return None
    return look, _preferred(look.trial.scores.keys() & test.trial.scores.keys(), look)


def _preferred(final: set[str], validation: Look | None) -> str:
    """The richest, unless another was clearly closer by both measures. So short a look is easily misled."""
    richest = BLEND if BLEND in final else PARETO
    if validation is None or richest not in validation.trial.scores or validation.trial.recall:
        return richest
    errors = validation.trial.estimates()
    closer = [
        name
        for name in final & errors.keys()
        if all(
            is_clearly_positive(errors[richest][metric] - errors[name][metric]) for metric in ("mae", "rmse")
        )
    ]
    return min(sorted(closer), key=lambda name: errors[name]["rmse"][0], default=richest)


def _look(
    name: str,
    history: History,
    catalog: pd.DataFrame,
    cutoff: pd.Timestamp,
    not_before: datetime | None = None,
) -> Look | None:
    """Over one horizon, or over the later half of the history if that is less."""
    moments = history.moments(cutoff)
    span = min(history.task.label.horizon_days, days_of_orders(history, cutoff) / 2) + _SLACK_DAYS
    starts = moments[:-1][days(moments[-1] - moments[:-1]) <= span]
    starts = starts[starts >= pd.Timestamp(not_before)] if not_before else starts
    if not len(starts):
        return None
    start, end = starts[0], moments[-1]
    rows, scorers = (
        what_followed(history, start, end),
        _candidates(history, catalog, start, days(end - start)),
    )
    if not scorers or evidence(rows) < MIN_TO_JUDGE:
        return None
    return Look(start, end, Trial.run(name, history, rows, scorers))


def _candidates(
    history: History, catalog: pd.DataFrame, cutoff: pd.Timestamp, span: float | None = None
) -> dict[str, Scorer]:
    """For the task's own window, or for the `span` days from a snapshot. Empty if Pareto/NBD cannot be fitted."""
    if (plain := fit_buying(history, catalog, cutoff)) is None:
        return {}
    plain = plain.over(span) if span else plain
    models = {PARETO: plain, BLEND: with_trees(plain, history, catalog, cutoff)}
    scorers = _rules(history, catalog, cutoff, span or history.task.label.horizon_days)
    scorers |= {
        name: Scorer(name, CHANCE if history.is_binary else AMOUNT, each)
        for name, each in models.items()
        if each
    }
    return {name: replace(each, label_days=history.label_days) for name, each in scorers.items()}


def _rules(history: History, catalog: pd.DataFrame, cutoff: pd.Timestamp, span: float) -> dict[str, Scorer]:
    """Learned over the last third of the history. A number is then scaled to the span; a chance only ranks."""
    moments, known_days = history.moments(cutoff), days_of_orders(history, cutoff)
    starts = moments[:-1][days(moments[-1] - moments[:-1]) <= min(span, known_days / 3) + _SLACK_DAYS]
    if not len(starts) or evidence(sample := what_followed(history, starts[0], moments[-1])) < MIN_TO_LEARN:
        return {}
    covered = {
        BEST_INPUT: days(moments[-1] - starts[0]),
        LAST_PERIOD: np.clip(known_days, 1, history.task.label.horizon_days),
    }
    rules = {
        BEST_INPUT: fit_best_input(history, catalog, sample),
        LAST_PERIOD: fit_last_period(history, catalog, sample),
    }
    return {
        name: Scorer(name, CHANCE, rule)
        if history.is_binary
        else Scorer(name, MEAN, rule, float(span / covered[name]))
        for name, rule in rules.items()
        if rule
    }
