import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from landmark.learning import bgnbd
from landmark.learning.metrics import Resampler, deciles, interval
from landmark.learning.tiers import TIERS, assign


def sample(size, seed=0):
    random = np.random.default_rng(seed)
    score = random.beta(1, 4, size).round(2).clip(0.01, 0.99)
    label = (random.random(size) < score).astype(float)
    return pd.DataFrame(
        {"customer": range(size), "score": score, "label": label, "weight": random.integers(1, 4, size)}
    )


@pytest.mark.parametrize("seed", range(3))
def test_metrics_equal_scikit_learns_with_ties_and_weights(seed):
    rows = sample(500, seed)
    estimates = Resampler(rows).probability_metrics(rows["score"].to_numpy(), rows["score"].to_numpy() >= 0.2)
    for name, oracle, prediction in [
        ("roc_auc", metrics.roc_auc_score, rows["score"]),
        ("pr_auc", metrics.average_precision_score, rows["score"]),
        ("brier", metrics.brier_score_loss, rows["score"]),
        ("log_loss", metrics.log_loss, rows["score"]),
        ("precision", metrics.precision_score, rows["score"] >= 0.2),
        ("recall", metrics.recall_score, rows["score"] >= 0.2),
    ]:
        assert estimates[name][0] == pytest.approx(
            oracle(rows["label"], prediction, sample_weight=rows["weight"])
        )


def test_ece_lift_and_gain_use_ten_equal_bins():
    rows = sample(1000).assign(weight=1.0, score=lambda rows: rows["score"] + rows.index * 1e-9)
    bins = rows.groupby(pd.qcut(-rows["score"], 10))[["label", "score"]].mean()
    estimates = Resampler(rows).rank_metrics(rows["score"].to_numpy())
    assert estimates["ece"][0] == pytest.approx((bins["label"] - bins["score"]).abs().mean())
    assert estimates["lift"][0] == pytest.approx(bins["label"].iloc[0] / rows["label"].mean())
    assert list(deciles(rows, rows["score"].to_numpy())["actual"]) == pytest.approx(list(bins["label"]))


def test_repeating_a_customers_rows_does_not_narrow_the_interval():
    def width(rows):
        bounds = interval(Resampler(rows).rank_metrics(rows["score"].to_numpy())["roc_auc"])
        return bounds["upper"] - bounds["lower"]

    rows = sample(600)
    spread = np.std(
        [
            metrics.roc_auc_score(each["label"], each["score"], sample_weight=each["weight"])
            for each in (sample(600, seed) for seed in range(60))
        ]
    )
    assert width(rows) == pytest.approx(3.92 * spread, rel=0.3)
    assert width(pd.concat([rows] * 9)) == pytest.approx(width(rows))


def test_one_class_gives_no_auc():
    rows = sample(50).assign(label=0.0)
    assert interval(Resampler(rows).rank_metrics(rows["score"].to_numpy())["roc_auc"])["value"] is None


def test_concordance_counts_only_pairs_whose_order_is_known():
    rows = pd.DataFrame(
        {"customer": range(4), "weight": 1, "label": [1, 2, 3, 4], "is_observed": [True, False, True, False]}
    )
    assert Resampler(rows).concordance(np.array([2, 1, 5, 5]))[0] == pytest.approx((0 + 1 + 1 + 0.5) / 4)


def test_tiers_split_by_rank():
    tiers = assign(np.array([0.1, 0.3, 0.9, 0.5, 0.5, 0.5, 0.4, 0.8]), 0.95)
    assert [TIERS[each] for each in tiers] == [
        "Unlikely",
        "Likely",
        "Extremely Likely",
        *["Likely"] * 4,
        "Very Likely",
    ]


def test_bg_nbd_recovers_the_process_that_it_assumes():
    random = np.random.default_rng(0)
    size, weeks = 1999, 52
    gaps = random.exponential(1 / random.gamma(1.5, 1 / 8, (size, 1)), (size, 80))
    lifetimes = random.geometric(random.beta(1, 5, (size, 1)))
    times = np.where(np.arange(80) < lifetimes, gaps.cumsum(axis=1), np.inf)
    last = np.where(times < weeks, times, 0).max(axis=1)
    summary = np.column_stack([1 + (times < weeks).sum(axis=1), 7 * (weeks - last), np.full(size, 7 * weeks)])
    parameters = bgnbd.fit(summary, np.ones(size))
    assert parameters[:2] == pytest.approx([1.5, 8], rel=0.25)
    chance = 1 / (1 + np.exp(-bgnbd.log_odds(parameters, summary, 42)))
    assert chance.mean() == pytest.approx(
        ((times >= weeks) & (times < weeks + 6)).any(axis=1).mean(), abs=0.02
    )
