"""Decides whether a newly trained model may replace the one that serves."""

from dataclasses import dataclass

import numpy as np

from landmark.learning.metrics import Resampler, is_clearly_positive, log_losses
from landmark.learning.model import Model
from landmark.learning.splits import evidence
from landmark.learning.training import Training
from landmark.plan.labels import MIN_TO_JUDGE, MIN_TO_LEARN

_TOLERANCE = 0.01


@dataclass(frozen=True)
class Comparison:
    is_no_worse: bool
    detail: str


def compare(challenger: Training, champion: Model) -> Comparison:
    """Compare the two on labels that neither learned from, for one definition of the label.

    The challenger has learned from every mature label, so a copy is refitted without the newest. It is worse
    if its loss is more than 1% above the champion's, beyond what resampling customers can explain.
    """
    if (procedure := challenger.procedure) is None:
        return Comparison(False, challenger.message)
    history = procedure.history
    sample = history.labelled(history.now)
    unseen = sample[(sample["as_of"] > champion.last_as_of) & (sample["as_of"] >= procedure.split.cutoff)]
    held = unseen[unseen["as_of"] >= unseen["as_of"].quantile(0.5, interpolation="higher")]
    earlier = sample[sample["as_of"] < held["as_of"].min()]
    if evidence(held) < MIN_TO_JUDGE or evidence(earlier) < MIN_TO_LEARN:
        return Comparison(
            True, "Too few labels are new to both models to compare them, so the newer one serves."
        )

    resampler = Resampler(held)
    scores = (
        each.replay(history, held) for each in (procedure.served(procedure.fit(earlier)), champion.scorer)
    )
    new, old = (
        resampler.mean(
            log_losses(resampler.label, score) if history.is_binary else np.square(resampler.label - score)
        )
        for score in scores
    )
    loss = "log loss" if history.is_binary else "squared error"
    return Comparison(
        not is_clearly_positive(new - old * (1 + _TOLERANCE)),
        f"On {len(held):,} rows that neither learned from, {loss} "
        f"is {new[0]:.4g} for the new model and {old[0]:.4g} for the one that was serving.",
    )
