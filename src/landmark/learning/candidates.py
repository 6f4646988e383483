"""Fits XGBoost beside its baselines, and lets validation choose among them."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from landmark.learning.baselines import Baseline, fit_baselines
from landmark.learning.buying import BLEND, PARETO, fit_buying, with_trees
from landmark.learning.calibration import fit_intercept, fit_ratios, fit_slope, weekly_shifts
from landmark.learning.data import History
from landmark.learning.list_trees import has_two_steps, of_takers, with_taking
from landmark.learning.lists import MAP, list_metrics
from landmark.learning.metrics import Resampler, is_clearly_positive, log_losses
from landmark.learning.rules import (
    BEST_INPUT,
    LAST_PERIOD,
    POPULARITY,
    fit_best_input,
    fit_last_period,
    fit_of_lists,
)
from landmark.learning.scorer import Predictor, Scorer
from landmark.learning.splits import Split
from landmark.learning.trees import AMOUNT, CHANCE, DEEP, LIFETIME, MEAN, MEDIAN, Growth, Trees, fit_trees

XGBOOST = "xgboost"
_COMMON_PER_RARE = 8
_MIN_COMMON = 5_000
_MAX_BUYERS = 10_000
_SEASON_SIZE = 0.35
_LINEAR_SHARES = (0.0, 0.25, 0.5)


@dataclass(frozen=True)
class Choices:
    """All that validation decides. It is frozen before the test, and the served model is refitted with it.

    A head has no rules to beat, and no seasonal level.
    """

    objective: str
    served: str
    growth: Growth | None = None
    slopes: dict[str, float] = field(default_factory=dict)
    best_input: str | None = None
    is_head: bool = False


def objective_for(sample: pd.DataFrame) -> str:
    """For a number: on a log scale if it cannot be negative and has a long tail, as spend does."""
    label = sample["label"]
    return AMOUNT if label.min() >= 0 and label.skew() > 1 else MEAN


def choose(
    history: History, catalog: pd.DataFrame, split: Split, objective: str, is_head: bool = False
) -> tuple[Choices, dict[str, Scorer]]:
    """The choices, and the candidates as they were fitted on the training block alone."""
    held = split.validation
    frame = history.inputs(held, list(catalog["feature"]))
    shares = _LINEAR_SHARES if objective == CHANCE else (0.0,)
    best = None if is_head else fit_best_input(history, catalog, split.train)
    growing = Growth(linear_share=max(shares), validation=held)
    if history.task.label.per and not history.task.label.only_new:
        # A pair's past only means something beside the customer's and the item's, which takes deeper trees.
        growing = replace(growing, depth=DEEP)
    trial = Choices(
        objective, XGBOOST, growing, best_input=best.inputs[0].name if best else None, is_head=is_head
    )
    scorers, growth = _fit(history, catalog, split.train, trial), None

    def calibrated(scorer: Scorer) -> Scorer:
        if objective != CHANCE:
            return scorer
        return replace(scorer, slope=fit_slope(held, scorer.margin(frame)))

    def loss(scorer: Scorer) -> float:
        return float(np.average(_losses(scorer, history, held, frame), weights=held["weight"]))

    def blend_loss(blend: Trees) -> float:
        margin = blend.margin(frame)
        return float(
            np.average(_chance_losses(held, fit_slope(held, margin) * margin), weights=held["weight"])
        )

    if XGBOOST in scorers and isinstance(trees := scorers[XGBOOST].predictor, Trees):
        if objective == CHANCE:
            blends = [replace(trees, growth=replace(trees.growth, linear_share=share)) for share in shares]
            trees = min(blends, key=blend_loss)
        scorers[XGBOOST], growth = replace(scorers[XGBOOST], predictor=trees), trees.growth
    scorers = {
        name: _centred(calibrated(each), history, split.train, trial) for name, each in scorers.items()
    }
    contenders = _best_at_lists(scorers, held, frame) if history.task.label.per else scorers.values()
    served = min(contenders, key=loss).name
    slopes = {name: each.slope for name, each in scorers.items()}
    return replace(trial, served=served, growth=growth, slopes=slopes), scorers


def _best_at_lists(scorers: dict[str, Scorer], held: pd.DataFrame, frame: pd.DataFrame) -> list[Scorer]:
    """The one with the best lists, and the trees if they are not clearly behind, since a rule's chances are crude."""
    resampler = Resampler(held)
    results = {name: list_metrics(resampler, each.score(frame))[MAP] for name, each in scorers.items()}
    best = max(results, key=lambda name: results[name][0])
    is_close = XGBOOST in results and not is_clearly_positive(results[best] - results[XGBOOST])
    return [scorers[best], scorers[XGBOOST if is_close else best]]


def refit(
    history: History, catalog: pd.DataFrame, sample: pd.DataFrame, choices: Choices
) -> dict[str, Scorer]:
    """Every candidate, simplest first."""
    if choices.objective == AMOUNT and sample["label"].min() < 0:
        # Refunds can turn an amount negative after validation saw none, and a log scale cannot hold that.
        choices = replace(choices, objective=MEAN)
    return {
        name: _centred(replace(each, slope=choices.slopes.get(name, 1.0)), history, sample, choices)
        for name, each in _fit(history, catalog, sample, choices).items()
    }


def _centred(scorer: Scorer, history: History, sample: pd.DataFrame, choices: Choices) -> Scorer:
    """Last period's number stays just as an analyst would give it."""
    if scorer.name == LAST_PERIOD and scorer.objective != CHANCE:
        return replace(scorer, label_days=history.label_days)
    return scorer.centred(history, sample, has_level=not choices.is_head)


def _fit(
    history: History, catalog: pd.DataFrame, sample: pd.DataFrame, choices: Choices
) -> dict[str, Scorer]:
    """The candidates, before calibration."""
    objective, growth, history = choices.objective, choices.growth, history.without_held_out(sample)
    learned = (
        _thin(sample, sample["is_observed" if objective == LIFETIME else "label"])
        if objective in (CHANCE, LIFETIME)
        else sample
    )
    baselines = fit_baselines(history, catalog, learned) if objective == CHANCE else {"constant": Baseline()}
    scorers = {name: Scorer(name, objective, each) for name, each in baselines.items()}
    guide = list(scorers.values())[-1]
    if not choices.is_head:
        scorers |= _rules(history, catalog, learned, choices)
        scorers |= _of_buying(history, catalog, sample) if objective != CHANCE else {}
        # Whatever says nothing of a customer cannot tell a good week from a change in who was there.
        guide = scorers.get(PARETO) or (
            guide if guide.inputs and history.task.label.is_purchase else scorers.get(BEST_INPUT, guide)
        )
    whole, in_two_steps = sample, history.task.label.per and has_two_steps(sample)
    if growth and in_two_steps:
        sample = of_takers(whole)
        learned = _thin(sample, sample["label"])
        if growth.validation is not None:
            growth = replace(growth, validation=of_takers(growth.validation))
    if growth and objective in (CHANCE, AMOUNT) and not choices.is_head:
        guide, mean = (
            guide.centred(history, learned, has_level=False),
            np.average(sample["label"], weights=sample["weight"]),
        )
        learned = _with_season(history, guide, learned, mean)
        if (held := growth.validation) is not None:
            held = _thin(held, held["label"]) if objective == CHANCE else held
            growth = replace(growth, validation=_with_season(history, guide, held, mean))
    if growth and (trees := fit_trees(history, catalog, learned, objective, growth)):
        trees = with_taking(trees, history, catalog, whole) if in_two_steps else trees
        scorers[XGBOOST] = Scorer(XGBOOST, objective, trees)
    if POPULARITY in scorers:
        # Equal scores are placed by popularity, so the base rate would be that rule again.
        del scorers["base_rate"]
    return scorers


def _rules(
    history: History, catalog: pd.DataFrame, sample: pd.DataFrame, choices: Choices
) -> dict[str, Scorer]:
    rules: dict[str, Predictor | None] = {
        LAST_PERIOD: fit_last_period(history, catalog, sample),
        BEST_INPUT: fit_best_input(history, catalog[catalog["feature"] == choices.best_input], sample),
    }
    if history.task.label.per:
        rules |= fit_of_lists(history, catalog, sample)
    return {
        name: Scorer(name, CHANCE if history.is_binary else MEAN, each)
        for name, each in rules.items()
        if each
    }


def _of_buying(history: History, catalog: pd.DataFrame, sample: pd.DataFrame) -> dict[str, Scorer]:
    """As they could have been fitted when the sample's last window closed."""
    cutoff = sample["label_end"].max()
    if (
        not history.task.is_about_buying
        or (plain := fit_buying(history, catalog, cutoff, _MAX_BUYERS)) is None
    ):
        return {}
    models = {PARETO: plain, BLEND: with_trees(plain, history, catalog, cutoff)}
    return {name: Scorer(name, AMOUNT, each) for name, each in models.items() if each}


def _with_season(history: History, guide: Scorer, sample: pd.DataFrame, mean: float) -> pd.DataFrame:
    """Give each week its own level, so that the trees learn who buys and not what date it is."""
    frame = history.inputs(sample, guide.inputs)
    if guide.objective == CHANCE:
        return sample.assign(offset=logit(mean) + weekly_shifts(sample, guide.margin(frame)))
    label, weight, weeks = (sample[name].to_numpy() for name in ("label", "weight", "week"))
    # A noisy week is drawn towards the rest.
    shifts = {
        week: shift / (1 + variance / _SEASON_SIZE**2)
        for week, (shift, variance) in fit_ratios(label, weight, guide.score(frame), weeks).items()
    }
    return sample.assign(offset=np.log(max(mean, 1e-9)) + sample["week"].map(shifts).fillna(0))


def _thin(sample: pd.DataFrame, outcome: pd.Series) -> pd.DataFrame:
    """Keep every row of the rarer class and a reweighted draw of the other, which says little per row."""
    is_common = (outcome == (outcome.mean() > 0.5)).to_numpy()
    rate = max(_COMMON_PER_RARE * (~is_common).sum(), _MIN_COMMON) / is_common.sum()
    if rate >= 1:
        return sample
    is_kept = ~is_common | (np.random.default_rng(0).random(len(sample)) < rate)
    return sample.assign(weight=sample["weight"] / np.where(is_common, rate, 1))[is_kept]


def _chance_losses(sample: pd.DataFrame, margin: np.ndarray) -> np.ndarray:
    """With each week at its own level, so that only the telling apart of customers counts."""
    margin = margin + fit_intercept(sample, margin)
    return log_losses(sample["label"].to_numpy(), expit(margin + weekly_shifts(sample, margin)))


def _losses(scorer: Scorer, history: History, sample: pd.DataFrame, frame: pd.DataFrame) -> np.ndarray:
    label = sample["label"].to_numpy()
    if scorer.objective == CHANCE:
        return _chance_losses(sample, scorer.margin(frame))
    score = scorer.replay(history, sample)
    if scorer.objective == LIFETIME:
        hazard = np.log(2) / score
        return hazard * label - sample["is_observed"].to_numpy() * np.log(hazard)
    return np.abs(label - score) if scorer.objective == MEDIAN else np.square(label - score)
