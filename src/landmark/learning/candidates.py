"""Fits XGBoost beside its baselines, and lets validation choose among them."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from landmark.learning.baselines import Baseline, fit_baselines
from landmark.learning.calibration import fit_intercept, fit_slope, weekly_shifts
from landmark.learning.data import History
from landmark.learning.metrics import log_losses
from landmark.learning.scorer import Scorer
from landmark.learning.splits import Split
from landmark.learning.trees import AMOUNT, CHANCE, LIFETIME, MEAN, MEDIAN, Growth, Trees, fit_trees

XGBOOST = "xgboost"
_COMMON_PER_RARE = 8
_MIN_COMMON = 5_000
_LINEAR_SHARES = (0.0, 0.25, 0.5)


@dataclass(frozen=True)
class Choices:
    """All that validation decides. It is frozen before the test, and the served model is refitted with it."""

    objective: str
    served: str
    growth: Growth | None = None
    slopes: dict[str, float] = field(default_factory=dict)


def objective_for(sample: pd.DataFrame) -> str:
    """For a number: on a log scale if it cannot be negative and has a long tail, as spend does."""
    label = sample["label"]
    return AMOUNT if label.min() >= 0 and label.skew() > 1 else MEAN


def choose(
    history: History, catalog: pd.DataFrame, split: Split, objective: str
) -> tuple[Choices, dict[str, Scorer]]:
    """The choices, and the candidates as they were fitted on the training block alone."""
    held = split.validation
    frame = history.inputs(held, list(catalog["feature"]))
    shares = _LINEAR_SHARES if objective == CHANCE else (0.0,)
    trial = Choices(objective, XGBOOST, Growth(linear_share=max(shares), validation=held))
    scorers, growth = _fit(history, catalog, split.train, trial), None

    def calibrated(scorer: Scorer) -> Scorer:
        if objective != CHANCE:
            return scorer
        return replace(scorer, slope=fit_slope(held, scorer.margin(frame)))

    def loss(scorer: Scorer) -> float:
        return float(np.average(_losses(scorer, held, frame), weights=held["weight"]))

    if XGBOOST in scorers and isinstance(trees := scorers[XGBOOST].predictor, Trees):
        growths = [replace(trees.growth, linear_share=share) for share in shares]
        blends = {each: replace(scorers[XGBOOST], predictor=replace(trees, growth=each)) for each in growths}
        growth = min(growths, key=lambda each: loss(calibrated(blends[each])))
        scorers[XGBOOST] = blends[growth]
    scorers = {name: calibrated(each).centred(history, split.train) for name, each in scorers.items()}
    served = min(scorers.values(), key=loss).name
    return Choices(objective, served, growth, {name: each.slope for name, each in scorers.items()}), scorers


def refit(
    history: History, catalog: pd.DataFrame, sample: pd.DataFrame, choices: Choices
) -> dict[str, Scorer]:
    """Every candidate, simplest first."""
    if choices.objective == AMOUNT and sample["label"].min() < 0:
        # Refunds can turn an amount negative after validation saw none, and a log scale cannot hold that.
        choices = replace(choices, objective=MEAN)
    return {
        name: replace(each, slope=choices.slopes.get(name, 1.0)).centred(history, sample)
        for name, each in _fit(history, catalog, sample, choices).items()
    }


def _fit(
    history: History, catalog: pd.DataFrame, sample: pd.DataFrame, choices: Choices
) -> dict[str, Scorer]:
    """The candidates, before calibration."""
    objective, growth = choices.objective, choices.growth
    predictors: dict[str, Trees | Baseline] = {}
    if objective == CHANCE:
        learned = _thin(sample, sample["label"])
        predictors |= fit_baselines(history, catalog, learned)
        guide = Scorer("guide", objective, list(predictors.values())[-1]).centred(history, learned)
        rate = np.average(sample["label"], weights=sample["weight"])
        learned = _with_season(history, guide, learned, rate)
        if growth and (held := growth.validation) is not None:
            growth = replace(
                growth, validation=_with_season(history, guide, _thin(held, held["label"]), rate)
            )
    else:
        predictors["constant"] = Baseline()
        learned = _thin(sample, sample["is_observed"]) if objective == LIFETIME else sample
    if growth and (trees := fit_trees(history, catalog, learned, objective, growth)):
        predictors[XGBOOST] = trees
    return {name: Scorer(name, objective, each) for name, each in predictors.items()}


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
        margin += fit_intercept(sample, margin)
        return log_losses(label, expit(margin + weekly_shifts(sample, margin)))
    score = scorer.score(frame)
    if scorer.objective == LIFETIME:
        hazard = np.log(2) / score
        return hazard * label - sample["is_observed"].to_numpy() * np.log(hazard)
    return np.abs(label - score) if scorer.objective == MEDIAN else np.square(label - score)
