"""Makes log-odds agree with outcomes. The slope is kept apart from the level, which moves with the season."""

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from landmark.learning.splits import evidence

# A fitted slope counts as much as leaving it at 1 once validation has this many of the rarer class.
_SLOPE_PRIOR_ROWS = 100
_SHIFT_PRIOR_PRECISION = 0.5

Errors = dict[int, tuple[float, float]]


def fit_shifts(label: np.ndarray, weight: np.ndarray, log_odds: np.ndarray, groups: np.ndarray) -> Errors:
    """Per group, the shift of log-odds at which predicted equals actual, and its variance."""
    group, names = pd.factorize(groups)
    weight = weight / np.mean(weight)
    shift = np.zeros(len(names))
    for _ in range(25):
        chance = expit(log_odds + shift[group])
        precision = np.bincount(group, weight * chance * (1 - chance)) + _SHIFT_PRIOR_PRECISION
        slope = np.bincount(group, weight * (label - chance)) - _SHIFT_PRIOR_PRECISION * shift
        step = np.clip(slope / precision, -1, 1)
        shift += step
        if (np.abs(step) < 1e-3).all():
            break
    return dict(zip(names.tolist(), zip(shift.tolist(), (1 / precision).tolist(), strict=True), strict=True))


def weekly_errors(sample: pd.DataFrame, log_odds: np.ndarray) -> Errors:
    return fit_shifts(
        sample["label"].to_numpy(), sample["weight"].to_numpy(), log_odds, sample["week"].to_numpy()
    )


def weekly_shifts(sample: pd.DataFrame, log_odds: np.ndarray) -> np.ndarray:
    """For each row, the shift of its own week: hindsight, for setting the season aside while learning."""
    shifts = {week: shift for week, (shift, _) in weekly_errors(sample, log_odds).items()}
    return sample["week"].map(shifts).to_numpy()


def fit_slope(sample: pd.DataFrame, log_odds: np.ndarray) -> float:
    """Platt scaling on held-out rows, within weeks, drawn towards 1 when outcomes are few."""
    if np.ptp(log_odds) == 0:
        return 1.0
    regression = LogisticRegression(C=100, solver="newton-cholesky")
    terms = np.column_stack([log_odds, weekly_shifts(sample, log_odds)])
    regression.fit(terms, sample["label"], sample["weight"] / sample["weight"].mean())
    trust = evidence(sample) / (evidence(sample) + _SLOPE_PRIOR_ROWS)
    return round(float(1 + trust * (max(regression.coef_[0, 0], 0) - 1)), 8)
