"""A ridge logistic regression that smooths the trees' steps when its log-odds are blended with theirs."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

_MAX_ROWS = 150_000
_INVERSE_PENALTY = 0.003
_FEW_TERMS = 300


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
        lowest, highest, means, weights, shares, missing_weights = np.array(
            [*vars(self).values()], np.float32
        )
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
    missing_shares = is_missing.mean(axis=0)
    values[is_missing] = 0
    means = values.sum(axis=0) / np.maximum(len(values) - is_missing.sum(axis=0), 1)
    np.copyto(values, means, where=is_missing)
    lowest, highest = values.min(axis=0), values.max(axis=0)
    values -= means
    spread = np.sqrt(
        np.append(
            np.einsum("ij,ij->j", values, values) / len(values) * is_number,
            missing_shares * (1 - missing_shares),
        )
    )
    varies = spread > 1e-9
    is_term, is_flag = np.split(varies, 2)
    season = 10 * (sample["offset"] - sample["offset"].mean())
    flags = is_missing.compress(is_flag, axis=1) - missing_shares[is_flag]
    terms = np.column_stack([values.compress(is_term, axis=1), flags, season])
    # A rare flag would swamp the rest if it were scaled up like the others.
    scale = np.maximum(spread[varies], 0.1)
    terms[:, :-1] /= scale
    # Both seek the same weights, but a Newton step costs the square of the terms.
    solver, tolerance = ("newton-cholesky", 1e-3) if terms.shape[1] <= _FEW_TERMS else ("lbfgs", 1e-4)
    regression = LogisticRegression(C=_INVERSE_PENALTY, solver=solver, tol=tolerance, max_iter=500)
    regression.fit(terms, sample["label"], sample["weight"] / sample["weight"].min())
    weights = np.zeros(len(spread))
    weights[varies] = (regression.coef_[0, :-1] / scale).round(6)
    of_values, of_absence = np.split(weights, 2)
    columns = (lowest, highest, means, of_values, missing_shares, of_absence)
    return Linear(*(each.tolist() for each in columns))


def signed_log(matrix: np.ndarray) -> np.ndarray:
    values = np.abs(matrix, dtype=float)
    return np.copysign(np.log1p(values, out=values), matrix, out=values)
