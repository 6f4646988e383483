"""Decides whether a newly trained model may replace the one that serves."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from landmark.learning.candidates import XGBOOST
from landmark.learning.lists import MAP, list_metrics
from landmark.learning.metrics import Resampler, is_clearly_positive, log_losses
from landmark.learning.model import Model
from landmark.learning.procedure import Procedure
from landmark.learning.rules import BEST_INPUT
from landmark.learning.scorer import Scorer
from landmark.learning.splits import evidence
from landmark.learning.training import Training
from landmark.learning.trees import Trees
from landmark.plan.labels import MIN_TO_JUDGE, MIN_TO_LEARN

_TOLERANCE = 0.01


@dataclass(frozen=True)
class Comparison:
    is_no_worse: bool
    detail: str


def compare(challenger: Training, champion: Model) -> Comparison:
    """Compare the two on rows whose outcomes neither has seen any part of, for one definition of the label.

    The challenger has learned from every mature label, so a copy is refitted at the start of those rows. Under a long
    horizon none is yet clear of the champion's last window, and the champion is then refitted too, with its own
    inputs and choices. The challenger is worse if its loss is over 1% higher, beyond what resampling can explain.
    In a task with `per`, a clear difference in the lists decides first.
    """
    if (procedure := challenger.procedure) is None:
        return Comparison(
            challenger.model is not None,
            "A forecast from customers' pasts learns from no label, so the one with the longer past serves.",
        )
    history, split = procedure.history, procedure.split
    sample = history.labelled(history.now)
    if not (sample["as_of"] > champion.last_as_of).any():
        return Comparison(
            True, "No label is of a snapshot that is new to the last model, so the newer one serves."
        )

    clear = sample[sample["as_of"] >= sample["label_end"][sample["as_of"] <= champion.last_as_of].max()]
    held = clear[clear["as_of"] >= clear["as_of"].quantile(0.5, interpolation="higher")]
    if (
        evidence(held) >= MIN_TO_JUDGE
        and evidence(earlier := history.labelled(held["as_of"].min())) >= MIN_TO_LEARN
    ):
        return _on(held, procedure, earlier, champion.scorer, "that neither learned from")

    test = sample[sample["as_of"] >= split.cutoff]
    held, earlier = (
        (test, split.development) if evidence(test) >= MIN_TO_JUDGE else (split.validation, split.train)
    )
    if (refitted := _refitted(champion.scorer, procedure, earlier)) is None:
        return Comparison(
            True, "Outcomes have matured, so a model that learned from them replaces one that could not."
        )
    return _on(held, procedure, earlier, refitted, "held out from a refit of each")


def _refitted(scorer: Scorer, procedure: Procedure, sample: pd.DataFrame) -> Scorer | None:
    trees = scorer.predictor if isinstance(scorer.predictor, Trees) else None
    choices = replace(
        procedure.choices,
        objective=scorer.objective if scorer.name == XGBOOST else procedure.choices.objective,
        growth=trees.growth if trees else None,
        slopes={scorer.name: scorer.slope},
        best_input=scorer.inputs[0] if scorer.name == BEST_INPUT else None,
    )
    catalog = (
        procedure.history.catalog.assign(ceiling=np.inf).set_index("feature", drop=False).loc[scorer.inputs]
    )
    catalog["ceiling"] = [each.ceiling or np.inf for each in scorer.predictor.inputs]
    return (
        replace(procedure, catalog=catalog.reset_index(drop=True), choices=choices)
        .fit(sample)
        .get(scorer.name)
    )


def _on(
    held: pd.DataFrame, procedure: Procedure, earlier: pd.DataFrame, old: Scorer, which: str
) -> Comparison:
    history, resampler = procedure.history, Resampler(held)
    scores = [each.replay(history, held) for each in (procedure.served(procedure.fit(earlier)), old)]
    if history.task.label.per:
        new_map, old_map = (list_metrics(resampler, score)[MAP] for score in scores)
        is_ahead = is_clearly_positive(new_map - old_map)
        if is_ahead or is_clearly_positive(old_map * (1 - _TOLERANCE) - new_map):
            return Comparison(
                is_ahead,
                f"On {len(held):,} rows {which}, MAP@10 is {new_map[0]:.3f} for the new model and {old_map[0]:.3f} "
                "for the one that was serving.",
            )
    new_loss, old_loss = (
        resampler.mean(
            log_losses(resampler.label, score) if history.is_binary else np.square(resampler.label - score)
        )
        for score in scores
    )
    loss = "log loss" if history.is_binary else "squared error"
    return Comparison(
        not is_clearly_positive(new_loss - old_loss * (1 + _TOLERANCE)),
        f"On {len(held):,} rows {which}, {loss} is {new_loss[0]:.4g} for the new model and {old_loss[0]:.4g} "
        "for the one that was serving.",
    )
