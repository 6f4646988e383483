"""An 80% interval for one customer's outcome, from how held-out outcomes lay around scores of about the same size."""

from dataclasses import dataclass

import numpy as np

_TAILS = [0.1, 0.9]
# As a share of the average score, so that a score of 0 has an interval too.
_FLOOR = 0.001
_MAX_BINS, _MIN_BIN_ROWS = 20, 50


@dataclass(frozen=True)
class Spread:
    """At each of the `scores`, the ends of the interval: as multiples of the score plus `floor`, or with no floor as
    differences from it. Multiples carry over to a longer horizon, but need scores that are not negative.
    """

    scores: list[float]
    low: list[float]
    high: list[float]
    floor: float | None
    is_whole: bool

    @classmethod
    def fit(cls, score: np.ndarray, label: np.ndarray) -> "Spread | None":
        if len(score) < _MIN_BIN_ROWS:
            return None
        floor = float(_FLOOR * score.mean()) if score.min() >= 0 and score.any() else None
        errors = label / (score + floor) if floor else label - score
        count = min(_MAX_BINS, len(score) // _MIN_BIN_ROWS)
        # Equal scores share a bin.
        bins = np.searchsorted(np.quantile(score, np.arange(1, count) / count), score)
        rows = [
            [np.median(score[bins == each]), *np.quantile(errors[bins == each], _TAILS)]
            for each in np.unique(bins)
        ]
        scores, low, high = np.array(rows).T.tolist()
        return cls(scores, low, high, floor, bool((label % 1 == 0).all()))

    def ends(self, score: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        low, high = (np.interp(score, self.scores, each) for each in (self.low, self.high))
        if self.floor is None:
            low, high = score + low, score + high
        else:
            low, high = (each * (np.maximum(score, 0) + self.floor) for each in (low, high))
        # A low end of 0.6 orders would shut out the likeliest count.
        return np.floor(low) if self.is_whole else low, high
