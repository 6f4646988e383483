"""Fits XGBoost beside its baselines, and lets validation choose among them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from landmark.learning.baselines import Baseline, fit_baselines
from landmark.learning.calibration import fit_slope, weekly_shifts
from landmark.learning.data import History
from landmark.learning.metrics import log_losses
from landmark.learning.scorer import Scorer
from landmark.learning.splits import Split
from landmark.learning.trees import AMOUNT, CHANCE, LIFETIME, MEAN, MEDIAN, Trees, fit_trees

XGBOOST = "xgboost"
_COMMON_PER_RARE = 8
_MIN_COMMON = 5_000


@dataclass(frozen=True)
class Choices:
    """All that validation decides. It is frozen before the test, and the served model is refitted with it."""

    objective: str
    served: str
    rounds: int
    slopes: dict[str, float]


def objective_for(sample: pd.DataFrame) -> str:
    """For a number: on a log scale if it cannot be negative and has a long tail, as spend does."""
    label = sample["label"]
    return AMOUNT if label.min() >= 0 and label.skew() > 1 else MEAN


def choose(
    history: History, catalog: pd.DataFrame, split: Split, objective: str
) -> tuple[Choices, dict[str, Scorer]]:
    """The choices, and the candidates as they were fitted on the training block alone."""
    held = split.validation
    scorers = _fit(history, catalog, split.train, objective, held, {})
    slopes, losses = {}, {}
    for name, scorer in scorers.items():
        frame = history.inputs(held, scorer.inputs)
        if objective == CHANCE:
            slopes[name] = fit_slope(held, scorer.margin(frame))
            scorers[name] = scorer = scorer.centred(history, split.train, slopes[name])
        losses[name] = np.average(_losses(scorer, held, frame), weights=held["weight"])
    trees = scorers[XGBOOST].predictor if XGBOOST in scorers else None
    rounds = trees.rounds if isinstance(trees, Trees) else 0
    return Choices(objective, min(losses, key=losses.__getitem__), rounds, slopes), scorers


def refit(
    history: History, catalog: pd.DataFrame, sample: pd.DataFrame, choices: Choices
) -> dict[str, Scorer]:
    # Refunds can turn an amount negative after validation saw none, and a log scale cannot hold that.
    is_signed = choices.objective == AMOUNT and sample["label"].min() < 0
    return _fit(
        history, catalog, sample, MEAN if is_signed else choices.objective, choices.rounds, choices.slopes
    )


def _fit(
    history: History,
    catalog: pd.DataFrame,
    sample: pd.DataFrame,
    objective: str,
    until: int | pd.DataFrame,
    slopes: dict[str, float],
) -> dict[str, Scorer]:
    def centred(name: str, predictor: Trees | Baseline) -> Scorer:
        return Scorer(name, objective, predictor).centred(history, sample, slopes.get(name, 1.0))

    if objective == CHANCE:
        thinned = _thin(sample, sample["label"])
        scorers = {
            name: centred(name, each) for name, each in fit_baselines(history, catalog, thinned).items()
        }
        guide = list(scorers.values())[-1]
        rate = np.average(sample["label"], weights=sample["weight"])
        learned = (
            _with_season(history, guide, sample, rate).loc[thinned.index].assign(weight=thinned["weight"])
        )
        if not isinstance(until, int):
            until = _thin(_with_season(history, guide, until, rate), until["label"])
    else:
        scorers = {"constant": centred("constant", Baseline())}
        learned = _thin(sample, sample["is_observed"]) if objective == LIFETIME else sample
    trees = (
        None
        if isinstance(until, int) and until == 0
        else fit_trees(history, catalog, learned, objective, until)
    )
    return scorers if trees is None else scorers | {XGBOOST: centred(XGBOOST, trees)}


def _with_season(history: History, guide: Scorer, sample: pd.DataFrame, rate: float) -> pd.DataFrame:
    """Give each week its own level, so that the trees learn who buys and not what date it is."""
    shifts = weekly_shifts(sample, guide.margin(history.inputs(sample, guide.inputs)))
    return sample.assign(offset=logit(rate) + shifts)


def _thin(sample: pd.DataFrame, outcome: pd.Series) -> pd.DataFrame:
    """Keep every row of the rarer class and a reweighted draw of the other, which says little per row."""
    is_common = (outcome == (outcome.mean() > 0.5)).to_numpy()
    rate = max(_COMMON_PER_RARE * (~is_common).sum(), _MIN_COMMON) / is_common.sum()
    if rate >= 1:
        return sample
    is_kept = ~is_common | (np.random.default_rng(0).random(len(sample)) < rate)
    return sample.assign(weight=sample["weight"] / np.where(is_common, rate, 1))[is_kept]


def _losses(scorer: Scorer, sample: pd.DataFrame, frame: pd.DataFrame) -> np.ndarray:
    label = sample["label"].to_numpy()
    if scorer.objective == CHANCE:
        margin = scorer.margin(frame)
        return log_losses(label, expit(margin + weekly_shifts(sample, margin)))
    score = scorer.score(frame)
    if scorer.objective == LIFETIME:
        hazard = np.log(2) / score
        return hazard * label - sample["is_observed"].to_numpy() * np.log(hazard)
    return np.abs(label - score) if scorer.objective == MEDIAN else np.square(label - score)
