"""A ridge logistic regression that smooths the trees' steps when its log-odds are blended with theirs."""

from dataclasses import astuple, dataclass

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

_MAX_ROWS = 150_000
_INVERSE_PENALTY = 0.003


@dataclass(frozen=True)
class Linear:
    """Per input: the range and mean of its logarithm in training, and the weights of that and of its absence."""

    lowest: list[float]
    highest: list[float]
    means: list[float]
    weights: list[float]
    missing_shares: list[float]
    missing_weights: list[float]

    def contributions(self, matrix: np.ndarray) -> np.ndarray:
        """Each input's part in the log-odds. Values beyond those seen count as the nearest that was."""
        # In single precision and in place, since this is much of the cost of scoring.
        lowest, highest, means, weights, shares, missing_weights = np.array(astuple(self), np.float32)
        parts = np.copysign(np.log(1 + np.abs(matrix)), matrix)
        np.clip(parts, lowest, highest, out=parts)
        parts -= means
        parts *= weights
        np.copyto(parts, missing_weights, where=np.isnan(matrix))
        parts -= shares * missing_weights
        return parts


def fit_linear(matrix: np.ndarray, is_number: np.ndarray, sample: pd.DataFrame) -> Linear:
    """Categories are left to the trees. The sample's `offset` is fitted beside the inputs, then set aside."""
    rows = np.sort(np.random.default_rng(0).permutation(len(sample))[:_MAX_ROWS])
    sample, values = sample.iloc[rows], signed_log(matrix[rows])
    is_missing = np.isnan(values)
    means = np.nansum(values, axis=0) / np.maximum((~is_missing).sum(axis=0), 1)
    values = np.where(is_missing, means, values)
    terms = np.hstack([(values - means) * is_number, is_missing - is_missing.mean(axis=0)])
    spread = terms.std(axis=0)
    varies = spread > 1e-9
    # A rare flag would swamp the rest if it were scaled up like the others.
    scale = np.maximum(spread[varies], 0.1)
    season = 10 * (sample["offset"] - sample["offset"].mean())
    regression = LogisticRegression(C=_INVERSE_PENALTY, solver="newton-cholesky", tol=1e-3)
    regression.fit(
        np.column_stack([terms[:, varies] / scale, season]),
        sample["label"],
        sample["weight"] / sample["weight"].min(),
    )
    weights = np.zeros(len(spread))
    weights[varies] = (regression.coef_[0, :-1] / scale).round(6)
    of_values, of_absence = np.split(weights, 2)
    columns = (values.min(axis=0), values.max(axis=0), means, of_values, is_missing.mean(axis=0), of_absence)
    return Linear(*(each.tolist() for each in columns))


def signed_log(matrix: np.ndarray) -> np.ndarray:
    return np.copysign(np.log1p(np.abs(matrix, dtype=float)), matrix)
