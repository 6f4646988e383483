"""Gradient-boosted trees. Fitting uses one thread, since sums taken in another order could change a split."""

import json
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd
import xgboost as xgb

from landmark.learning.data import History
from landmark.learning.encoding import Input, encode, learn_inputs

# The objectives: a probability, a number of any sign, a skewed amount, a median, and a censored time.
CHANCE, MEAN, AMOUNT = "binary:logistic", "reg:squarederror", "reg:tweedie"
MEDIAN, LIFETIME = "reg:absoluteerror", "survival:aft"

_PARAMETERS = {
    "tree_method": "hist",
    "max_bin": 64,
    "max_depth": 3,
    "eta": 0.1,
    "min_child_weight": 5,
    "lambda": 20,
    "colsample_bynode": 0.3,
    "max_cat_threshold": 16,
    "nthread": 1,
    "seed": 0,
}
_MAX_ROUNDS = 300
_PATIENCE = 15


@dataclass(frozen=True)
class Trees:
    inputs: list[Input]
    booster: xgb.Booster

    @property
    def rounds(self) -> int:
        return self.booster.num_boosted_rounds()

    def margin(self, frame: pd.DataFrame) -> np.ndarray:
        """The prediction before the objective's link: log-odds, a logarithm or the value itself."""
        matrix = encode(frame, self.inputs)
        return self.booster.inplace_predict(matrix, predict_type="margin").astype(float)

    def contributions(self, frame: pd.DataFrame) -> np.ndarray:
        """Each input's part in each margin, by the paths taken: far cheaper than Shapley values."""
        matrix = _matrix(xgb.DMatrix, frame, self.inputs)
        return self.booster.predict(matrix, pred_contribs=True, approx_contribs=True)[:, :-1]

    def to_dict(self) -> dict[str, Any]:
        booster = json.loads(self.booster.save_raw("json"))
        return {"inputs": [asdict(each) for each in self.inputs], "booster": booster}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Trees":
        booster = xgb.Booster({"nthread": 1}, model_file=bytearray(json.dumps(stored["booster"]).encode()))
        return cls([Input(**each) for each in stored["inputs"]], booster)


def fit_trees(
    history: History,
    catalog: pd.DataFrame,
    sample: pd.DataFrame,
    objective: str,
    until: int | pd.DataFrame,
) -> Trees | None:
    """Boost for a number of rounds, or until a validation sample stops improving. None if no input varies.

    A sample's `offset` column, if any, is the part of the margin that the trees need not explain.
    """
    frame = history.inputs(sample, list(catalog["feature"]))
    inputs = learn_inputs(frame, catalog)
    if not inputs:
        return None
    parameters = _PARAMETERS | {"objective": objective}
    if objective == LIFETIME:
        parameters["aft_loss_distribution"] = "extreme"
        parameters["base_score"] = float(sample["label"].sum() / max(sample["is_observed"].sum(), 1)) + 1e-3
    kind = xgb.DMatrix if objective == LIFETIME else xgb.QuantileDMatrix
    extra = {} if kind is xgb.DMatrix else {"max_bin": _PARAMETERS["max_bin"]}
    train = _matrix(kind, frame, inputs, **_targets(sample), **extra)
    if isinstance(until, int):
        return Trees(inputs, xgb.train(parameters, train, until))
    held = _matrix(xgb.DMatrix, history.inputs(until, list(frame)), inputs, **_targets(until))
    stop = xgb.callback.EarlyStopping(rounds=_PATIENCE, save_best=True)
    booster = xgb.train(
        parameters, train, _MAX_ROUNDS, evals=[(held, "held")], callbacks=[stop], verbose_eval=False
    )
    return Trees(inputs, booster)


def _matrix(kind: type[xgb.DMatrix], frame: pd.DataFrame, inputs: list[Input], **options: Any) -> xgb.DMatrix:
    types = ["q" if each.categories is None else "c" for each in inputs]
    return kind(encode(frame, inputs), feature_types=types, enable_categorical=True, nthread=1, **options)


def _targets(sample: pd.DataFrame) -> dict[str, np.ndarray]:
    label, weight = sample["label"].to_numpy(), sample["weight"].to_numpy()
    targets = {"weight": weight / weight.min()}
    if "offset" in sample:
        targets["base_margin"] = sample["offset"].to_numpy()
    if "is_observed" not in sample:
        return targets | {"label": label}
    lower = np.maximum(label, 0.01)
    return targets | {
        "label_lower_bound": lower,
        "label_upper_bound": np.where(sample["is_observed"], lower, np.inf),
    }
