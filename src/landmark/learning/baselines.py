"""The simple predictors that XGBoost has to beat."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from landmark.learning import bgnbd
from landmark.learning.data import History
from landmark.learning.encoding import Input, encode
from landmark.learning.linear import signed_log

_RFM = ["purchase_recency", "purchase_orders_all", "purchase_spend_all"]
_MAX_BUYERS = 5_000


@dataclass(frozen=True)
class Baseline:
    """A logistic regression on its inputs' logarithms or on BG/NBD's log-odds. With no input, a constant."""

    inputs: list[Input] = field(default_factory=list)
    medians: list[float] = field(default_factory=list)
    weights: list[float] = field(default_factory=list)
    bg_nbd: list[float] | None = None
    horizon_days: float = 0

    def margin(self, frame: pd.DataFrame) -> np.ndarray:
        return self._margin(encode(frame, self.inputs))

    def contributions(self, frame: pd.DataFrame) -> np.ndarray:
        """How far each input moves the margin from where its median would leave it."""
        matrix = encode(frame, self.inputs)
        margin, parts = self._margin(matrix), np.empty(matrix.shape)
        for position, median in enumerate(self.medians):
            typical = matrix.copy()
            typical[:, position] = median
            parts[:, position] = margin - self._margin(typical)
        return parts

    def terms(self, matrix: np.ndarray) -> np.ndarray:
        values = signed_log(matrix)
        if self.bg_nbd is not None:
            values = bgnbd.log_odds(self.bg_nbd, matrix, self.horizon_days)[:, None]
        return np.hstack([np.nan_to_num(values), np.isnan(values)])

    def _margin(self, matrix: np.ndarray) -> np.ndarray:
        # Not a matrix product, whose rounding depends on the size of the batch.
        return (self.terms(matrix) * self.weights).sum(axis=1)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Baseline":
        return cls(**stored | {"inputs": [Input(**each) for each in stored["inputs"]]})


def fit_baselines(history: History, catalog: pd.DataFrame, sample: pd.DataFrame) -> dict[str, Baseline]:
    """Those that the task's inputs allow, simplest first. None of them tells one candidate from another."""
    if history.task.label.per:
        return {"base_rate": Baseline()}
    frame = history.inputs(
        sample, list(catalog["feature"].loc[lambda names: names.isin(_RFM + bgnbd.INPUTS)])
    )
    present = set(frame.columns[frame.notna().any()])
    descriptions = catalog.set_index("feature")["description"]
    label = history.task.label
    wanted = {"recency": _RFM[:1], "rfm_logistic": [name for name in _RFM if name in present]}
    if label.is_purchase:
        wanted["bg_nbd"] = bgnbd.INPUTS

    weight = sample["weight"].to_numpy()
    baselines = {"base_rate": Baseline()}
    for name, columns in wanted.items():
        if not columns or not present.issuperset(columns):
            continue
        inputs = [Input(column, descriptions[column]) for column in columns]
        matrix = encode(frame, inputs)
        baseline = Baseline(inputs, np.nan_to_num(np.nanmedian(matrix, axis=0)).tolist())
        if name == "bg_nbd":
            # A sample's rows were drawn by their outcomes, and count an old customer many times.
            newest = history.newest(sample["as_of"].max()).sort_values("customer")[:_MAX_BUYERS]
            parameters = bgnbd.fit(
                encode(history.inputs(newest, columns), inputs), newest["weight"].to_numpy()
            )
            baseline = replace(baseline, bg_nbd=parameters, horizon_days=label.horizon_days)
        regression = LogisticRegression(solver="newton-cholesky")
        regression.fit(baseline.terms(matrix), sample["label"], weight / weight.mean())
        baselines[name] = replace(baseline, weights=regression.coef_[0].round(8).tolist())
    return baselines
