"""An 80% interval for one customer's outcome, from how held-out outcomes lay around scores of about the same size."""

from dataclasses import dataclass

import numpy as np

_TAILS = [0.1, 0.9]
_MAX_BINS, _MIN_BIN_ROWS = 20, 50


@dataclass(frozen=True)
class Spread:
    """At each of the `scores`, the ends of the interval: as multiples of the score, or else as differences from it."""

    scores: list[float]
    low: list[float]
    high: list[float]
    is_multiple: bool

    @classmethod
    def fit(cls, score: np.ndarray, label: np.ndarray) -> "Spread | None":
        if len(score) < _MIN_BIN_ROWS:
            return None
        is_multiple = bool(score.min() > 0 and np.quantile(label, 0.02) >= 0)
        errors = label / score if is_multiple else label - score
        count = min(_MAX_BINS, len(score) // _MIN_BIN_ROWS)
        # Equal scores share a bin.
        bins = np.searchsorted(np.quantile(score, np.arange(1, count) / count), score)
        rows = [
            [np.median(score[bins == each]), *np.quantile(errors[bins == each], _TAILS)]
            for each in np.unique(bins)
        ]
        scores, low, high = np.array(rows).T.tolist()
        return cls(scores, low, high, is_multiple)

    def ends(self, score: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        low, high = (np.interp(score, self.scores, each) for each in (self.low, self.high))
        return (score * low, score * high) if self.is_multiple else (score + low, score + high)
