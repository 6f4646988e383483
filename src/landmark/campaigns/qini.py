"""The Qini curve: how many extra outcomes come from contacting only the top of a ranking."""

from dataclasses import dataclass

import numpy as np

STEPS = 20
SHARES = np.linspace(0, 1, STEPS + 1)
_RESAMPLES = 400


@dataclass(frozen=True)
class Qini:
    """`gains` are the extra outcomes at each of SHARES, for as many customers as were in the experiment.

    `coefficient` is the mean gap between that curve and random targeting, per customer, with a 95% interval.
    """

    gains: np.ndarray
    coefficient: float
    lower: float
    upper: float
    customer_count: int

    @property
    def random_gains(self) -> np.ndarray:
        return SHARES * self.gains[-1]


def qini(rank: np.ndarray, outcome: np.ndarray, is_treated: np.ndarray, holdout_share: np.ndarray) -> Qini:
    """Evaluate a ranking, one row per customer. `rank` is in [0, 1), and the lowest is contacted first."""
    cell = 2 * (rank * STEPS).astype(int) + is_treated
    weight = 1 / np.where(is_treated, 1 - holdout_share, holdout_share)
    random = np.random.default_rng(0)
    resampled = [
        _coefficient(_gains(cell, outcome, weight * random.poisson(1, len(cell)))) for _ in range(_RESAMPLES)
    ]
    lower, upper = np.quantile(resampled, [0.025, 0.975])
    gains = _gains(cell, outcome, weight)
    return Qini(len(cell) * gains, _coefficient(gains), float(lower), float(upper), len(cell))


def _gains(cell: np.ndarray, outcome: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Per customer: the share contacted, times the difference between the arms within that share."""
    totals, sizes = (
        np.bincount(cell, values, 2 * STEPS).reshape(STEPS, 2).cumsum(axis=0)
        for values in (weight * outcome, weight)
    )
    rates = totals / np.where(sizes > 0, sizes, np.nan)
    return SHARES * np.append(0, np.nan_to_num(rates[:, 1] - rates[:, 0]))


def _coefficient(gains: np.ndarray) -> float:
    return float(np.mean((gains - SHARES * gains[-1])[1:]))
