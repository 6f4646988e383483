"""Targeting tiers: a threshold chosen for recall, then sevenths by rank above it."""

import math

import numpy as np
import pandas as pd

TIERS = ["Extremely Likely", "Very Likely", "Likely", "Unlikely"]
# How many sevenths of the rows at or above the threshold are in each of the first tiers or a higher one.
_SEVENTHS = [1, 3, 7]


def threshold_for_recall(sample: pd.DataFrame, score: np.ndarray, recall: float) -> float:
    """The highest score at or above which that share of the positives lies."""
    is_positive = sample["label"].to_numpy() == 1
    weights = sample["weight"].to_numpy()[is_positive]
    return float(-np.quantile(-score[is_positive], recall, weights=weights, method="inverted_cdf"))


def tier_ends(likely_count: int, row_count: int) -> list[int]:
    """For each of `TIERS`, how many rows are in it or a higher one, when `likely_count` reach the threshold.

    Of 20 rows with 14 likely, the top 2 are Extremely Likely and the next 4 Very Likely: [2, 6, 14, 20].
    """
    return [*(math.ceil(sevenths * likely_count / 7) for sevenths in _SEVENTHS), row_count]


def assign(score: np.ndarray, threshold: float) -> np.ndarray:
    """The tiers of one population. Of equal scores, the one given first ranks higher."""
    rows_ahead = np.argsort(np.argsort(-score, kind="stable"))
    ends = tier_ends(int((score >= threshold).sum()), len(score))
    return np.array(TIERS)[np.searchsorted(ends, rows_ahead, side="right")]
