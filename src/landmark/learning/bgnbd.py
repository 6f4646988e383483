"""The BG/NBD model of repeat buying (Fader, Hardie and Lee, 2005), in weeks."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import betaln, expit, gammaln, logit

from landmark.learning.pareto import alike, in_weeks

# The columns of a summary.
INPUTS = ["purchase_days_all", "purchase_recency", "purchase_tenure"]


def fit(summary: np.ndarray, weight: np.ndarray) -> list[float]:
    """The parameters r, alpha, a and b, by maximum likelihood on the buyers, who should have one row each."""
    is_buyer = ~np.isnan(summary).any(axis=1)
    rows, share = alike(summary[is_buyer], weight[is_buyer])
    repeats, last, age = in_weeks(rows)

    def loss(logarithms: np.ndarray) -> float:
        r, alpha, a, b = parameters = np.exp(logarithms)
        alive = gammaln(r + repeats) - gammaln(r) + r * np.log(alpha) - (r + repeats) * np.log(alpha + age)
        alive += betaln(a, b + repeats) - betaln(a, b)
        likelihood = alive + np.logaddexp(0, _log_odds_gone(list(parameters), repeats, last, age))
        return float(1e-6 * np.square(logarithms).sum() - np.sum(share * likelihood))

    best = minimize(loss, np.zeros(4), method="L-BFGS-B", bounds=[(-8, 8)] * 4, options={"ftol": 1e-9})
    return np.exp(best.x).tolist()


def log_odds(parameters: list[float], summary: np.ndarray, horizon_days: float) -> np.ndarray:
    """Of at least one purchase within the horizon; NaN for someone who has never bought."""
    r, alpha, _, _ = parameters
    repeats, last, age = in_weeks(summary)
    buys_if_alive = -np.expm1(-(r + repeats) * np.log1p(horizon_days / 7 / (alpha + age)))
    return logit(
        np.clip(expit(-_log_odds_gone(parameters, repeats, last, age)) * buys_if_alive, 1e-4, 1 - 1e-4)
    )


def _log_odds_gone(
    parameters: list[float], repeats: np.ndarray, last: np.ndarray, age: np.ndarray
) -> np.ndarray:
    r, alpha, a, b = parameters
    odds = np.log(a / (b + np.maximum(repeats - 1, 0))) + (r + repeats) * np.log(
        (alpha + age) / (alpha + last)
    )
    return np.where(repeats > 0, odds, -np.inf)
