"""Targeting tiers: as many rows from the top as should hold the share `recall` of the outcomes, then sevenths of those.

Scores are chances, so their sum is the outcomes to expect. A cut by that sum moves with the season, as no fixed score would.
"""

import math

import numpy as np

TIERS = ["Extremely Likely", "Very Likely", "Likely", "Unlikely"]
# How many sevenths of the likely rows are in each of the first tiers or a higher one.
_SEVENTHS = [1, 3, 7]
_FEW_OUTCOMES = 10


def threshold_for_recall(score: np.ndarray, recall: float) -> float:
    """The highest score at or above which that share of the scores' sum lies. Of .5, .3 and .2, for 0.8, it is .3."""
    ranked = np.sort(score)[::-1]
    expected = ranked.cumsum()
    return float(ranked[np.searchsorted(expected, recall * expected[-1] * (1 - 1e-12))])


def tier_ends(score: np.ndarray, recall: float, if_few: float | None = None) -> list[int]:
    """For each of `TIERS`, how many rows are in it or a higher one.

    Of 20 rows with 14 likely, the top 2 are Extremely Likely and the next 4 Very Likely: [2, 6, 14, 20].
    `if_few` is the threshold for rows among which too few outcomes are expected to take a share of.
    """
    is_few = if_few is not None and score.sum() < _FEW_OUTCOMES
    likely_count = int((score >= (if_few if is_few else threshold_for_recall(score, recall))).sum())
    ends = [math.ceil(sevenths * likely_count / 7) for sevenths in _SEVENTHS]
    # Equal scores share a tier, so each end moves to the nearest place where the score falls.
    falls = np.append(0, np.unique(-score, return_counts=True)[1].cumsum())
    return [*(int(falls[np.abs(falls - end).argmin()]) for end in ends), len(score)]


def assign(score: np.ndarray, recall: float) -> np.ndarray:
    """The tier of each row of one population, as its place in `TIERS`."""
    rows_ahead = np.searchsorted(np.sort(-score), -score)
    return np.searchsorted(tier_ends(score, recall), rows_ahead, side="right")
