"""The Pareto/NBD model of repeat buying (Schmittlein, Morrison and Colombo, 1987), with Gamma-Gamma for amounts.

Each customer buys at a steady rate of their own until they leave for good, which may happen at any moment. A
*summary* has a row for each customer: days with a purchase, days since the last, and days since the first.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, exprel, gammaln, logsumexp

_NODES, _NODE_WEIGHTS = np.polynomial.legendre.leggauss(24)
_NODES, _NODE_WEIGHTS = (_NODES + 1) / 2, _NODE_WEIGHTS / 2
# A time of leaving that is e to this power less likely than the likeliest adds nothing.
_NEGLIGIBLE = 25


def in_weeks(summary: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Repeat purchases, and the weeks from the first purchase to the last and to now."""
    purchase_days, recency, tenure = np.maximum(summary.astype(float), 0).T
    return np.maximum(purchase_days - 1, 0), np.maximum(tenure - recency, 0) / 7, tenure / 7


def alike(summary: np.ndarray, weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows that differ by a day or more, and the share of the customers that each stands for."""
    rows, group = np.unique(summary.round(), axis=0, return_inverse=True)
    return rows, np.bincount(group, weight) / weight.sum()


@dataclass(frozen=True)
class ParetoNBD:
    """Weekly rates of buying are Gamma(r, alpha) among customers, and those of leaving Gamma(s, beta)."""

    r: float
    alpha: float
    s: float
    beta: float

    @classmethod
    def fit(cls, summary: np.ndarray, weight: np.ndarray) -> "ParetoNBD":
        """By maximum likelihood."""
        rows, share = alike(summary, weight)
        repeats, last, age = in_weeks(rows)

        def loss(logarithms: np.ndarray) -> float:
            model = cls(*np.exp(logarithms))
            r, alpha, s, beta = model.r, model.alpha, model.s, model.beta
            alive = (
                gammaln(r + repeats) - gammaln(r) + r * np.log(alpha) - (r + repeats) * np.log(alpha + age)
            )
            likelihood = (
                alive - s * np.log1p(age / beta) + np.logaddexp(0, model._log_odds_gone(repeats, last, age))
            )
            return float(1e-6 * np.square(logarithms - start).sum() - share @ likelihood)

        start = np.log([1, (share @ age + 1) / (share @ repeats + 0.1), 0.5, 50])
        best = minimize(loss, start, method="L-BFGS-B", bounds=[(-8, 9)] * 4, options={"ftol": 1e-10})
        return cls(*np.exp(best.x).tolist())

    def alive(self, summary: np.ndarray) -> np.ndarray:
        """The chance of not having left. Like all that follows, it is NaN for someone who has never bought."""
        return expit(-self._log_odds_gone(*in_weeks(summary)))

    def purchases(self, summary: np.ndarray, from_day: float, until_day: float) -> np.ndarray:
        """The expected days with a purchase in a window."""
        repeats, _, age = in_weeks(summary)

        def weeks_alive(days: float) -> np.ndarray:
            growth = np.log1p(days / 7 / (self.beta + age))
            return (self.beta + age) * growth * exprel((1 - self.s) * growth)

        rate = (self.r + repeats) / (self.alpha + age)
        return self.alive(summary) * rate * (weeks_alive(until_day) - weeks_alive(from_day))

    def chance(self, summary: np.ndarray, from_day: float, until_day: float) -> np.ndarray:
        """Of at least one purchase in a window: of still being there at each time when it might come."""
        repeats, _, age = (each[:, None] for each in in_weeks(summary))
        if_staying = -np.expm1(
            -(self.r + repeats) * np.log1p((until_day - from_day) / 7 / (self.alpha + age))
        )
        wait = (self.alpha + age) * np.expm1(-np.log1p(-if_staying * _NODES) / (self.r + repeats))
        stays = (1 + (from_day / 7 + wait) / (self.beta + age)) ** -self.s
        return self.alive(summary) * (if_staying * stays * _NODE_WEIGHTS).sum(axis=1)

    def _log_odds_gone(self, repeats: np.ndarray, last: np.ndarray, age: np.ndarray) -> np.ndarray:
        """By quadrature over the time of leaving, since the closed form overflows for frequent buyers."""
        shape, last, age = self.r + repeats[:, None], last[:, None], age[:, None]
        end = np.minimum(age, last + (self.alpha + last) * np.expm1(np.minimum(_NEGLIGIBLE / shape, 50)))
        origin = min(self.alpha, self.beta)
        span = np.maximum(np.log((origin + end) / (origin + last)), 1e-12)
        shifted = (origin + last) * np.exp(span * _NODES)
        left = shifted - origin
        density = shape * np.log((self.alpha + age) / (self.alpha + left)) + self.s * np.log(
            (self.beta + age) / (self.beta + left)
        )
        return logsumexp(
            density + np.log(self.s * span * _NODE_WEIGHTS * shifted / (self.beta + left)), axis=1
        )


@dataclass(frozen=True)
class GammaGamma:
    """Amounts are Gamma(p, rate) for a customer, and those rates Gamma(q, gamma) (Fader, Hardie and Lee, 2005)."""

    p: float
    q: float
    gamma: float

    @classmethod
    def fit(cls, count: np.ndarray, total: np.ndarray, weight: np.ndarray) -> "GammaGamma":
        """From each customer's purchases and their total. A q of 1 or less would have no mean, and is ruled out."""
        is_positive = total > 0
        count, total, share = (
            count[is_positive],
            total[is_positive],
            weight[is_positive] / weight[is_positive].sum(),
        )

        def loss(logarithms: np.ndarray) -> float:
            p, q, gamma = np.exp(logarithms)
            likelihood = (
                gammaln(p * count + q) - gammaln(p * count) - gammaln(q) + q * np.log(gamma / (gamma + total))
            )
            return float(-share @ (likelihood + p * count * np.log(total / (gamma + total))))

        start = np.log([3, 4, np.median(total / count)])
        bounds = [(-3, 6), (np.log(1.2), 6), (start[2] - 12, start[2] + 12)]
        return cls(
            *np.exp(
                minimize(loss, start, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-11}).x
            ).tolist()
        )

    def mean(self, count: np.ndarray, total: np.ndarray) -> np.ndarray:
        """A customer's expected amount: their own average, drawn towards everyone's while they have few purchases."""
        return self.p * (self.gamma + np.maximum(total, 0)) / (self.p * count + self.q - 1)
