"""Makes log-odds agree with outcomes. The slope is kept apart from the level, which moves with the season."""

import numpy as np
import pandas as pd
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from landmark.learning.splits import evidence

# One block's slope is partly its season's, so it counts for half at most, and less with few of the rarer class.
_MAX_TRUST, _SLOPE_PRIOR_ROWS = 0.5, 100
# Prior precisions of a shift: one that only keeps it finite, and one that keeps a thin week's near zero.
_VAGUE, _FIRM = 0.5, 8.0

Errors = dict[int, tuple[float, float]]


def fit_shifts(
    label: np.ndarray, weight: np.ndarray, log_odds: np.ndarray, groups: np.ndarray, prior: float = _VAGUE
) -> Errors:
    """Per group, the shift of log-odds at which predicted equals actual, and its variance."""
    group, names = pd.factorize(groups)
    weight = weight / np.mean(weight)
    shift, precisions = np.zeros(len(names)), []
    for _ in range(25):
        chance = expit(log_odds + shift[group])
        precisions.append(np.bincount(group, weight * chance * (1 - chance)) + prior)
        slope = np.bincount(group, weight * (label - chance)) - prior * shift
        step = np.clip(slope / precisions[-1], -1, 1)
        shift += step
        if (np.abs(step) < 1e-3).all():
            break
    # Taken at the fitted shift alone, the variance would favour the weeks that happened to have more outcomes.
    variance = 1 / np.sqrt(precisions[0] * precisions[-1])
    return dict(zip(names.tolist(), zip(shift.tolist(), variance.tolist(), strict=True), strict=True))


def weekly_errors(sample: pd.DataFrame, log_odds: np.ndarray, prior: float = _VAGUE) -> Errors:
    label, weight, weeks = (sample[name].to_numpy() for name in ("label", "weight", "week"))
    return fit_shifts(label, weight, log_odds, weeks, prior)


def weekly_shifts(sample: pd.DataFrame, log_odds: np.ndarray) -> np.ndarray:
    """For each row, the shift of its own week: hindsight, for setting the season aside while learning."""
    shifts = {week: shift for week, (shift, _) in weekly_errors(sample, log_odds, _FIRM).items()}
    return sample["week"].map(shifts).to_numpy()


def fit_intercept(sample: pd.DataFrame, log_odds: np.ndarray) -> float:
    """What to add to the log-odds for the mean chance to equal the rate of outcomes."""
    label, weight = sample["label"].to_numpy(), sample["weight"].to_numpy()
    guess = logit(np.clip(np.average(label, weights=weight), 1e-6, 1 - 1e-6)) - log_odds.mean()
    return float(guess + fit_shifts(label, weight, log_odds + guess, np.zeros(len(label), int))[0][0])


def fit_slope(sample: pd.DataFrame, log_odds: np.ndarray) -> float:
    """Platt scaling on held-out rows, within weeks, drawn towards 1."""
    if np.ptp(log_odds) == 0:
        return 1.0
    regression = LogisticRegression(C=100, solver="newton-cholesky")
    terms = np.column_stack([log_odds, weekly_shifts(sample, log_odds + fit_intercept(sample, log_odds))])
    regression.fit(terms, sample["label"], sample["weight"] / sample["weight"].mean())
    trust = _MAX_TRUST * evidence(sample) / (evidence(sample) + _SLOPE_PRIOR_ROWS)
    return round(float(1 + trust * (max(regression.coef_[0, 0], 0) - 1)), 8)


def fit_ratios(label: np.ndarray, weight: np.ndarray, score: np.ndarray, groups: np.ndarray) -> Errors:
    """Per group, the logarithm of the actual total over the predicted, and its variance. Both totals must be positive."""
    group, names = pd.factorize(groups)
    # One outcome's worth is added to each, which keeps a group with none finite.
    prior = np.sum(weight * label**2) / max(np.sum(weight * np.abs(label)), 1e-9) * weight.mean() / 10
    actual, predicted = (np.bincount(group, weight * each) + prior for each in (label, score))
    is_usable = (actual > 0) & (predicted > 0)
    ratio = np.where(is_usable, actual, 1) / np.where(is_usable, predicted, 1)
    scatter = np.bincount(group, np.square(weight * (label - ratio[group] * score))) + prior**2
    return {
        name: (float(np.log(ratio[place])), float(scatter[place] / actual[place] ** 2))
        for place, name in enumerate(names.tolist())
        if is_usable[place]
    }
