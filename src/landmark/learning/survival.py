"""When the outcome comes, by hazards that vary with time and agree with the score.

Time is cut into spans, each with a hazard of its own. Those within the horizon are scaled to give just the score's
chance, so a better than even chance always means a median within the horizon. The last span is the last that enough
rows were followed through, and nothing is guessed beyond it.
"""

from dataclasses import dataclass
from itertools import count, pairwise

import numpy as np
import pandas as pd
from sklearn.linear_model import PoissonRegressor

from landmark.learning.metrics import Resampler

# In horizons. After these each span ends half as late again as the one before.
_WITHIN = [0, 1 / 8, 1 / 4, 1 / 2, 3 / 4, 1]
_GROWTH = 1.5
_MIN_OUTCOMES, _MIN_FOLLOWED = 5, 20
_MAX_ROWS = 100_000
_PRIOR = 10.0
_STEPS = 10
THIRDS = ("fast", "middle", "slow")


@dataclass(frozen=True)
class Hazards:
    """Each span's logarithm of a hazard is a line in two terms: the score's own, and a model's of the whole lifetime."""

    edges: list[float]
    lines: list[list[float]]
    lowest: list[float]
    highest: list[float]

    @classmethod
    def fit(
        cls, followed: pd.DataFrame, chance: np.ndarray, lifetime: np.ndarray, horizon_days: float
    ) -> "Hazards":
        """`followed` is a sample of `History.followed`. `chance` is that of the outcome within the horizon."""
        rows = np.sort(np.random.default_rng(0).permutation(len(followed))[:_MAX_ROWS])
        terms = _terms(chance, lifetime)[rows]
        time, is_observed = (followed[name].to_numpy()[rows] for name in ("label", "is_observed"))
        later = (_GROWTH**power for power in count(1))
        edges, lines = [0.0], []
        for start, end in pairwise(horizon_days * each for part in (_WITHIN, later) for each in part):
            at_risk = time >= start
            outcomes = (is_observed & (time < end))[at_risk]
            if start >= horizon_days and (
                outcomes.sum() < _MIN_OUTCOMES or (time >= end).sum() < _MIN_FOLLOWED
            ):
                break
            edges.append(end)
            lines.append(
                _fit_span(terms[at_risk], np.minimum(time[at_risk], end) - start, outcomes, end - start)
            )
        return cls(edges, lines, terms.min(axis=0).tolist(), terms.max(axis=0).tolist())

    def cumulative(self, chance: np.ndarray, lifetime: np.ndarray) -> np.ndarray:
        """The hazard summed up to each edge. The chance of the outcome by then is 1 - exp(-that)."""
        terms = _terms(chance, lifetime)
        lines, seen = np.array(self.lines), np.clip(terms, self.lowest, self.highest)
        spans = np.exp(lines[:, 0] + terms[:, :1] + seen[:, :1] * lines[:, 1] + seen[:, 1:] * lines[:, 2])
        within = spans[:, : len(_WITHIN) - 1]
        within *= np.exp(terms[:, :1]) / within.sum(axis=1, keepdims=True)
        return np.pad(spans.cumsum(axis=1), [(0, 0), (1, 0)])

    def median(self, chance: np.ndarray, lifetime: np.ndarray) -> np.ndarray:
        """In days, or NaN where it lies past the last edge."""
        total, edges = self.cumulative(chance, lifetime), np.array(self.edges)
        span = np.minimum((total < np.log(2)).sum(axis=1), len(edges) - 1)
        before, after = (np.take_along_axis(total, each[:, None], 1)[:, 0] for each in (span - 1, span))
        days = edges[span - 1] + np.diff(edges)[span - 1] * (np.log(2) - before) / np.maximum(
            after - before, 1e-12
        )
        return np.where(after >= np.log(2), days, np.nan)


def shares_by_median(followed: pd.DataFrame, median: np.ndarray) -> dict[str, np.ndarray]:
    """For each third of the rows that were given a median, the share whose outcome came by then. It should be a half.

    Rows are censored, so this is Kaplan and Meier's estimate, on a clock that reads 1 at each row's own median.
    """
    is_told = ~np.isnan(median)
    if is_told.sum() < 3 * _MIN_FOLLOWED:
        return {}
    followed, median = followed[is_told], median[is_told]
    resampler, clock = Resampler(followed), followed["label"].to_numpy() / median
    is_observed, third = (
        followed["is_observed"].to_numpy(),
        np.argsort(np.argsort(median, kind="stable")) * 3 // len(median),
    )
    shares = {}
    for number, name in enumerate(THIRDS):
        is_own, lasting = third == number, 1.0
        if (is_own & (clock >= 1)).sum() < _MIN_FOLLOWED:
            continue
        for start, end in pairwise(np.linspace(0, 1, _STEPS + 1)):
            # A row that is censored within a step was at risk for half of it.
            at_risk = is_own * (clock >= start) * np.where(~is_observed & (clock < end), 0.5, 1)
            lasting *= 1 - resampler.total(at_risk * is_observed * (clock < end)) / np.maximum(
                resampler.total(at_risk), 1e-9
            )
        shares[f"by_median_{name}"] = 1 - np.asarray(lasting)
    return shares


def _terms(chance: np.ndarray, lifetime: np.ndarray) -> np.ndarray:
    return np.column_stack([np.log(-np.log1p(-np.clip(chance, 1e-9, 1 - 1e-9))), -np.log(lifetime)])


def _fit_span(terms: np.ndarray, exposure: np.ndarray, outcomes: np.ndarray, length: float) -> list[float]:
    """How the span's hazard departs from being in proportion to the score's."""
    expected = np.maximum(exposure / length, 0.01) * np.exp(terms[:, 0])
    if outcomes.sum() < _MIN_OUTCOMES:
        return [float(np.log((outcomes.sum() + 0.5) / (expected.sum() + 1))), 0.0, 0.0]
    regression = PoissonRegressor(alpha=_PRIOR / expected.sum(), solver="newton-cholesky")
    centre = terms.mean(axis=0)
    slopes = regression.fit(terms - centre, outcomes / expected, expected).coef_
    return np.round([regression.intercept_ - slopes @ centre, *slopes], 8).tolist()
