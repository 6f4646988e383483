"""What a task may predict beside its label: days until the outcome, its value, and survival."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from landmark.learning.candidates import Choices, choose, objective_for, refit
from landmark.learning.data import History
from landmark.learning.evaluation import Row, metric_rows
from landmark.learning.metrics import Resampler
from landmark.learning.model import Model
from landmark.learning.scorer import Scorer
from landmark.learning.splits import Split
from landmark.learning.survival import Hazards, shares_by_median
from landmark.learning.trees import LIFETIME, MEDIAN
from landmark.plan.labels import MIN_TO_JUDGE, MIN_TO_LEARN

_TARGETS = {"days_until": "duration", "value": "outcome_value"}

# By head, then by candidate.
Heads = dict[str, dict[str, Scorer]]


def head_sample(history: History, head: str, cutoff: pd.Timestamp) -> pd.DataFrame:
    """A head's rows at a cut-off, with its target as `label`. Days and value are learned given an outcome."""
    if head == "survival":
        return history.followed(cutoff)
    sample = history.labelled(cutoff).dropna(subset=["duration", _TARGETS[head]])
    return sample.assign(label=sample[_TARGETS[head]])


def choose_heads(history: History, catalog: pd.DataFrame, split: Split) -> dict[str, Choices]:
    """Choices for each head that the task asks for and has the outcomes to learn."""
    heads: dict[str, Choices] = {}
    for head in history.task.predict:
        known = head_sample(history, head, split.cutoff)
        if split.is_by_customer:
            is_held = known["customer"].isin(split.validation["customer"])
            train, validation = known[~is_held], known[is_held]
        else:
            train = head_sample(history, head, split.train_cutoff)
            validation = known[known["as_of"] >= split.train_cutoff]
        objective = {"days_until": MEDIAN, "survival": LIFETIME}.get(head) or objective_for(known)
        if _outcomes(train) >= MIN_TO_LEARN and _outcomes(validation) >= MIN_TO_JUDGE:
            heads[head] = choose(
                history, catalog, replace(split, train=train, validation=validation), objective, is_head=True
            )[0]
        elif _outcomes(known):
            heads[head] = Choices(objective, "constant", is_head=True)
    return heads


def fit_heads(
    history: History, catalog: pd.DataFrame, choices: dict[str, Choices], cutoff: pd.Timestamp
) -> Heads:
    return {
        head: refit(history, catalog, head_sample(history, head, cutoff), each)
        for head, each in choices.items()
    }


def with_heads(
    model: Model, history: History, heads: Heads, choices: dict[str, Choices], cutoff: pd.Timestamp
) -> Model:
    """The model with the candidate that validation preferred for each head, and with the hazards for survival."""
    served = {head: scorers.get(choices[head].served, scorers["constant"]) for head, scorers in heads.items()}
    model = replace(model, heads=served, hazards=None)
    if "survival" not in heads:
        return model
    rows = history.followed(cutoff)
    # Each week has the level that it turned out to have, or the last that is known.
    known = pd.Series(
        {week: shift for week, (shift, _) in model.scorer.errors.items()}, dtype=float
    ).sort_index()
    levels = known.reindex(rows["week"], method="ffill").fillna(0).to_numpy() if len(known) else 0.0
    frame = history.inputs(rows, model.inputs)
    terms = _survival_terms(model, frame, model.scorer.score(frame, levels))
    return replace(model, hazards=Hazards.fit(rows, *terms, history.task.label.horizon_days))


def head_metrics(
    history: History, since: pd.Timestamp, model: Model, heads: Heads, choices: dict[str, Choices]
) -> Iterator[Row]:
    """Each head beside its constant, in the test. Days and value are judged on the rows that had an outcome."""
    for head, scorers in heads.items():
        rows = head_sample(history, head, history.now)
        rows = rows[rows["as_of"] >= since]
        if rows.empty:
            continue
        resampler = Resampler(rows)
        if head == "survival" and model.hazards:
            terms = _survival_terms(
                model, history.inputs(rows, model.inputs), model.scorer.replay(history, rows)
            )
            order = resampler.concordance(-model.hazards.cumulative(*terms)[:, -1])
            metrics = {"concordance": order} | shares_by_median(rows, model.hazards.median(*terms))
            yield from metric_rows("test", {model.predictor: metrics}, model.predictor)
            continue
        errors = {
            name: resampler.number_metrics(scorer.replay(history, rows)) for name, scorer in scorers.items()
        }
        estimates = {
            name: {f"{head}_{metric}": each[metric] for metric in ("mae", "rmse")}
            for name, each in errors.items()
        }
        yield from metric_rows("test", estimates, choices[head].served)


def _survival_terms(model: Model, frame: pd.DataFrame, score: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return 1 - score if model.is_absent else score, model.heads["survival"].score(frame)


def _outcomes(sample: pd.DataFrame) -> int:
    return int(sample["is_observed"].sum()) if "is_observed" in sample else len(sample)
