"""Weighted metrics, with intervals that resample customers, since one customer's rows are not independent.

An *estimate* is an array: the value on the rows as they are, then its value in each resample. Estimates from
one `Resampler` are paired, so their difference is an estimate too.
"""

import numpy as np
import pandas as pd

_RESAMPLES = 200
# Customers are drawn in random groups and ranks are binned, so a resample's cost does not grow with rows.
_GROUPS = 256
_BINS = 256
_MAX_COMPARED = 2_000


class Resampler:
    def __init__(self, sample: pd.DataFrame) -> None:
        self.sample = sample
        self.label, self.weight = sample["label"].to_numpy(), sample["weight"].to_numpy()
        self.group, groups = pd.factorize(sample["customer"].to_numpy() % _GROUPS, sort=True)
        size = len(groups)
        draws = np.random.default_rng(0).multinomial(size, np.full(size, 1 / size), _RESAMPLES)
        self.draws = np.vstack([np.ones(size), draws])

    def total(self, values: np.ndarray | float) -> np.ndarray:
        return self.draws @ np.bincount(self.group, self.weight * values)

    def mean(self, values: np.ndarray) -> np.ndarray:
        return self.ratio(values, 1)

    def ratio(self, numerator: np.ndarray, denominator: np.ndarray | float) -> np.ndarray:
        return _ratio(self.total(numerator), self.total(denominator))

    def probability_metrics(self, score: np.ndarray, is_likely: np.ndarray) -> dict[str, np.ndarray]:
        return self.rank_metrics(score) | {
            "brier": self.mean(np.square(self.label - score)),
            "log_loss": self.mean(log_losses(self.label, score)),
            "precision": self.ratio(self.label * is_likely, is_likely),
            "recall": self.ratio(self.label * is_likely, self.label),
        }

    def number_metrics(self, score: np.ndarray) -> dict[str, np.ndarray]:
        squared = self.mean(np.square(self.label - score))
        variance = self.mean(np.square(self.label)) - np.square(self.mean(self.label))
        mae = self.mean(np.abs(self.label - score))
        bias = _ratio(self.total(score - self.label), np.abs(self.total(self.label)))
        return {"mae": mae, "rmse": np.sqrt(squared), "r2": 1 - _ratio(squared, variance), "bias": bias}

    def rank_metrics(self, score: np.ndarray) -> dict[str, np.ndarray]:
        """Exact on the rows as they are; the resamples' spread comes from binned ranks."""
        rank, tallies = _tally(self.label, score, self.weight)
        exact = _rank_metrics(*(each[None] for each in tallies))
        size = min(_BINS, rank.max() + 1)
        cell = self.group * size + rank * size // (rank.max() + 1)
        binned = (
            np.bincount(cell, self.weight * values, self.draws.shape[1] * size).reshape(-1, size)
            for values in (1, self.label, score)
        )
        coarse = _rank_metrics(*(self.draws @ each for each in binned))
        return {name: np.maximum(exact[name] + (each - each[0]), 0) for name, each in coarse.items()}

    def concordance(self, days: np.ndarray) -> np.ndarray:
        """Harrell's: of pairs in which one outcome is known to have come first, the share predicted so."""
        first = _spaced(np.flatnonzero(self.sample["is_observed"]))
        later = _spaced(np.arange(len(days)))
        is_censored = ~self.sample["is_observed"].to_numpy()[later]
        gap = self.label[later] - self.label[first, None]
        is_ordered = (gap > 0) | ((gap == 0) & is_censored)
        agreement = is_ordered * (1 + np.sign(days[later] - days[first, None])) / 2
        left, right = (self.draws[:, self.group[rows]] * self.weight[rows] for rows in (first, later))
        return _ratio(((left @ agreement) * right).sum(axis=1), ((left @ is_ordered) * right).sum(axis=1))


def interval(estimate: np.ndarray) -> dict[str, float | None]:
    """The value and its 95% interval; None where the rows cannot give one."""
    resamples = estimate[1:][np.isfinite(estimate[1:])]
    if not np.isfinite(estimate[0]) or not len(resamples):
        return {"value": None, "lower": None, "upper": None}
    lower, upper = np.quantile(resamples, [0.025, 0.975])
    return {"value": float(estimate[0]), "lower": min(lower, estimate[0]), "upper": max(upper, estimate[0])}


def is_clearly_positive(estimate: np.ndarray) -> bool:
    return (interval(estimate)["lower"] or 0) > 0


def auc(label: np.ndarray, score: np.ndarray, weight: np.ndarray) -> float:
    """With no interval. It is a half where there is only one class."""
    rows, actual, _ = _tally(label, score, weight)[1]
    return float(np.nan_to_num(_roc_auc(rows[None], actual[None])[0], nan=0.5))


def log_losses(label: np.ndarray, score: np.ndarray) -> np.ndarray:
    return -np.log(np.maximum(np.where(label == 1, score, 1 - score), 1e-15))


def deciles(sample: pd.DataFrame, score: np.ndarray) -> pd.DataFrame:
    """Ten bins of equal weight, highest scores first. Tied rows are spread evenly over the bins they span."""
    rows, actual, predicted = _tally(sample["label"].to_numpy(), score, sample["weight"].to_numpy())[1]
    tenth = rows.sum() / 10
    sums = _tenths(np.array([rows, rows]), np.array([actual, predicted]))
    return pd.DataFrame({"row_count": round(tenth), "actual": sums[0] / tenth, "predicted": sums[1] / tenth})


def _tally(label: np.ndarray, score: np.ndarray, weight: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
    """Each row's rank from the top, and per rank the sums of weights, labels and scores."""
    rank = np.unique(-score, return_inverse=True)[1]
    return rank, [np.bincount(rank, weight * values) for values in (1, label, score)]


def _rank_metrics(rows: np.ndarray, actual: np.ndarray, predicted: np.ndarray) -> dict[str, np.ndarray]:
    found, positives = actual.cumsum(axis=1), actual.sum(axis=1)
    precision = np.nan_to_num(_ratio(found, rows.cumsum(axis=1)))
    errors = _tenths(rows, actual - predicted)
    gain = _ratio(_tenths(rows, actual)[:, 0], positives)
    return {
        "roc_auc": _roc_auc(rows, actual),
        "pr_auc": _ratio((actual * precision).sum(axis=1), positives),
        "ece": np.abs(errors).sum(axis=1) / rows.sum(axis=1),
        "lift": 10 * gain,
        "gain": gain,
    }


def _roc_auc(rows: np.ndarray, actual: np.ndarray) -> np.ndarray:
    ordered_pairs = ((rows - actual) * (actual.cumsum(axis=1) - actual / 2)).sum(axis=1)
    return _ratio(ordered_pairs, actual.sum(axis=1) * (rows - actual).sum(axis=1))


def _tenths(rows: np.ndarray, amounts: np.ndarray) -> np.ndarray:
    """The amount in each tenth of the rows. Resamples are laid end to end for one interpolation."""
    totals = rows.sum(axis=1, keepdims=True)
    edges = totals.cumsum(axis=0) - totals + totals * np.arange(11) / 10
    return np.diff(np.interp(edges, np.append(0, rows.cumsum()), np.append(0, amounts.cumsum())))


def _ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    return numerator / np.where(denominator > 0, denominator, np.nan)


def _spaced(rows: np.ndarray) -> np.ndarray:
    return rows[:: len(rows) // _MAX_COMPARED + 1]
