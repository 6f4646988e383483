"""The metrics of ranked lists."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from landmark.learning.lists import list_metrics, places
from landmark.learning.metrics import Resampler
from landmark.learning.rules import POPULARITY, fit_best_input, fit_of_lists
from landmark.plan.pair_features import POPULAR_SHARE


def measured(rows):
    rows = rows.assign(customer=rows["list"], weight=1.0)
    return {name: each[0] for name, each in list_metrics(Resampler(rows), rows["score"].to_numpy()).items()}


def test_what_was_no_candidate_is_a_miss_and_who_took_nothing_does_not_count():
    buyer = pd.DataFrame({"list": 0, "score": [5, 4, 3, 2, 1], "label": [1.0, 0, 0, 1, 0], "missed_count": 1})
    rows = pd.concat([buyer, buyer.assign(list=1, label=0.0, missed_count=0)]).assign(popularity=0)
    assert measured(rows) == pytest.approx(
        {"map_at_10": 0.5, "recall_at_10": 2 / 3, "precision_at_1": 1, "coverage": 2 / 3}
    )


def test_of_equal_scores_the_more_popular_comes_first():
    rows = pd.DataFrame({"list": [7, 3, 7, 7], "popularity": [1, 0, 2, 9]})
    assert list(places(rows, np.array([0.5, 0.1, 0.5, 0.4]))) == [2, 1, 1, 3]


@pytest.mark.parametrize("seed", range(5))
def test_shuffled_lists_of_any_length_agree_with_a_plain_loop(seed):
    random = np.random.default_rng(seed)
    rows = pd.DataFrame({"list": random.integers(0, 60, 1200) ** 2 // 70, "score": random.random(1200)})
    rows["label"] = (random.random(1200) < rows["score"] * (rows["list"] % 4) / 3).astype(float)
    rows = rows.assign(popularity=0, missed_count=rows["list"] % 3)
    precisions, recalls = [], []
    for _, own in rows.groupby("list"):
        hits = np.flatnonzero(own.sort_values("score", ascending=False)["label"][:10])
        if taken := own["label"].sum() + own["missed_count"].iloc[0]:
            precisions.append(sum(n / (place + 1) for n, place in enumerate(hits, 1)) / min(taken, 10))
            recalls.append(len(hits) / taken)
    assert measured(rows)["map_at_10"] == pytest.approx(np.mean(precisions))
    assert measured(rows)["recall_at_10"] == pytest.approx(np.mean(recalls))


def test_popularity_ranks_by_popularity_where_rare_candidates_are_the_likelier():
    share = np.tile([0.1, 1, 5, 20], 200)
    rows = pd.DataFrame({POPULAR_SHARE: share, "label": (np.arange(800) % 8 == 0) * 1.0, "weight": 1.0})
    history = SimpleNamespace(is_binary=True, inputs=lambda sample, names: sample[names])
    catalog = pd.DataFrame(
        [{"feature": POPULAR_SHARE, "description": "", "data_type": "number", "ceiling": np.inf}]
    )
    assert fit_best_input(history, catalog, rows).slope < 0
    assert (np.diff(fit_of_lists(history, catalog, rows)[POPULARITY].margin(rows[:4])) > 0).all()
