"""Judges a task with `per` by each customer's list: the candidates of one snapshot, best first."""

import numpy as np
import pandas as pd

from landmark.learning.metrics import Resampler

LENGTH = 10
MAP, RECALL = "map_at_10", "recall_at_10"


def places(sample: pd.DataFrame, score: np.ndarray) -> np.ndarray:
    """Each row's rank in its list, from 1. As in `landmark__new_scores`, the more popular of equals comes first."""
    lists = sample["list"].to_numpy()
    order = np.lexsort((-sample["popularity"].to_numpy(), -score, lists))
    ranks = np.empty(len(order), int)
    ranks[order] = np.arange(len(order)) - np.searchsorted(lists[order], lists[order]) + 1
    return ranks


def list_metrics(resampler: Resampler, score: np.ndarray) -> dict[str, np.ndarray]:
    """Means over the lists of customers who took something. What was no candidate counts as a miss.

    A customer takes three things, of which two are in places 1 and 4. Recall is 2/3, and average precision is
    (1/1 + 2/4) / 3. `coverage` is the share of all that was taken that was a candidate.
    """
    sample, label = resampler.sample, resampler.label
    place, lists = places(sample, score), pd.factorize(sample["list"])[0]
    is_first, missed = place == 1, sample["missed_count"].to_numpy()
    taken = np.bincount(lists, label)[lists] + missed

    hit = label * (place <= LENGTH)
    order = np.lexsort((place, lists))
    hits_so_far = np.empty(len(hit))
    hits_so_far[order] = pd.Series(hit[order]).groupby(lists[order]).cumsum()

    takers = is_first & (taken > 0)
    return {
        MAP: resampler.ratio(hit * hits_so_far / place / np.clip(taken, 1, LENGTH), takers),
        RECALL: resampler.ratio(hit / np.maximum(taken, 1), takers),
        "precision_at_1": resampler.ratio(label * is_first, takers),
        "coverage": resampler.ratio(label, taken * is_first),
    }
