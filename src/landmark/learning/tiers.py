"""Targeting tiers: a threshold chosen for recall, then sevenths by rank above it."""

import numpy as np
import pandas as pd

TIERS = ["Extremely Likely", "Very Likely", "Likely", "Unlikely"]


def threshold_for_recall(sample: pd.DataFrame, score: np.ndarray, recall: float) -> float:
    """The highest score at or above which that share of the positives lies."""
    is_positive = sample["label"].to_numpy() == 1
    weights = sample["weight"].to_numpy()[is_positive]
    return float(-np.quantile(-score[is_positive], recall, weights=weights, method="inverted_cdf"))


def assign(score: np.ndarray, threshold: float) -> np.ndarray:
    """The tiers of one population. Of equal scores, the one given first ranks higher."""
    rank = np.argsort(np.argsort(-score, kind="stable"))
    likely = (score >= threshold).sum()
    return np.select([7 * rank < likely, 7 * rank < 3 * likely, rank < likely], TIERS[:3], TIERS[3])
