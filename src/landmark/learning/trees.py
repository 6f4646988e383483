"""Gradient-boosted trees. Fitting uses one thread, since sums taken in another order could change a split."""

import json
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import xgboost as xgb

from landmark.learning.data import History
from landmark.learning.encoding import Input, encode, learn_inputs
from landmark.learning.linear import Linear, fit_linear

# The objectives: a probability, a number of any sign, a skewed amount, a median, and a censored time.
CHANCE, MEAN, AMOUNT = "binary:logistic", "reg:squarederror", "reg:tweedie"
MEDIAN, LIFETIME = "reg:absoluteerror", "survival:aft"

_BINS = 64
_PARAMETERS = {
    "tree_method": "hist",
    "max_bin": _BINS,
    "eta": 0.1,
    "min_child_weight": 5,
    "lambda": 20,
    "colsample_bynode": 0.3,
    "max_cat_threshold": 16,
    "nthread": 1,
    "seed": 0,
}
_MIN_DAYS = 0.01
_PATIENCE = 15
_SKETCH_ROWS, _SKETCH_CELLS = 4_000, 600_000
# Small enough to stay in the processor's cache, and to add nothing to the peak of memory.
_CELLS_AT_ONCE = 2_000_000
DEEP, _DEEP_ROWS, _DEEP_GAIN = 5, 50_000, 0.002


@dataclass(frozen=True)
class Growth:
    """How to boost. Given a `validation` sample, it may stop sooner and may pick deeper trees."""

    rounds: int = 200
    depth: int = 3
    linear_share: float = 0.0
    validation: pd.DataFrame | None = None


@dataclass(frozen=True)
class Trees:
    """For a probability, a share of the log-odds may come from a linear model of the same inputs."""

    inputs: list[Input]
    booster: xgb.Booster
    linear: Linear | None
    growth: Growth

    def margin(self, frame: pd.DataFrame) -> np.ndarray:
        """The prediction before the objective's link: log-odds, a logarithm or the value itself."""
        step = _CELLS_AT_ONCE // len(self.inputs)
        starts = range(0, len(frame) or 1, step)
        return np.concatenate(
            [self._margin(encode(frame[start : start + step], self.inputs)) for start in starts]
        )

    def _margin(self, matrix: np.ndarray) -> np.ndarray:
        margin = self.booster.inplace_predict(matrix, predict_type="margin").astype(float)
        if self.linear is None or not (share := self.growth.linear_share):
            return margin
        return (1 - share) * margin + share * self.linear.contributions(matrix).sum(axis=1, dtype=float)

    def contributions(self, frame: pd.DataFrame) -> np.ndarray:
        """Each input's part in each margin, by the paths taken: far cheaper than Shapley values."""
        matrix = encode(frame, self.inputs)
        rows = xgb.DMatrix(matrix, **_options(self.inputs))
        parts = self.booster.predict(rows, pred_contribs=True, approx_contribs=True)[:, :-1]
        if self.linear is None or not (share := self.growth.linear_share):
            return parts
        return (1 - share) * parts + share * self.linear.contributions(matrix)

    def to_dict(self) -> dict[str, Any]:
        return {
            "inputs": [asdict(each) for each in self.inputs],
            "booster": json.loads(self.booster.save_raw("json")),
            "linear": self.linear and asdict(self.linear),
            "growth": asdict(self.growth),
        }

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Trees":
        booster = xgb.Booster({"nthread": 1}, model_file=bytearray(json.dumps(stored["booster"]).encode()))
        linear = stored["linear"] and Linear(**stored["linear"])
        return cls([Input(**each) for each in stored["inputs"]], booster, linear, Growth(**stored["growth"]))


def fit_trees(
    history: History, catalog: pd.DataFrame, sample: pd.DataFrame, objective: str, growth: Growth
) -> Trees | None:
    """None if no input varies. A sample's `offset` is the part of the margin that trees need not explain."""
    frame = history.inputs(sample, list(catalog["feature"]))
    inputs = learn_inputs(frame, catalog)
    if not inputs:
        return None
    matrix, parameters = encode(frame, inputs), _PARAMETERS | {"objective": objective}
    if objective == LIFETIME:
        mean_days = sample["label"].sum() / max(sample["is_observed"].sum(), 1)
        parameters |= {"aft_loss_distribution": "extreme", "base_score": max(float(mean_days), _MIN_DAYS)}
    bins = xgb.QuantileDMatrix(_sketch(matrix), max_bin=_BINS, **_options(inputs))
    train = xgb.QuantileDMatrix(matrix, ref=bins, max_bin=_BINS, **_options(inputs), **_targets(sample))
    if (held := growth.validation) is None:
        booster = xgb.train(parameters | {"max_depth": growth.depth}, train, growth.rounds)
    else:
        rows = xgb.DMatrix(
            encode(history.inputs(held, list(frame)), inputs), **_options(inputs), **_targets(held)
        )
        booster, depth = _search(parameters, train, rows, growth)
        growth = replace(growth, rounds=booster.num_boosted_rounds(), depth=depth, validation=None)
    is_number = np.array([each.categories is None for each in inputs])
    linear = fit_linear(matrix, is_number, sample) if growth.linear_share else None
    return Trees(inputs, booster, linear, growth)


def _sketch(matrix: np.ndarray) -> np.ndarray:
    """Values to cut bins from: a few thousand rows and the extremes. Sketching all rows costs more than boosting."""
    rows = matrix[:: len(matrix) // _SKETCH_ROWS + 1]
    if (step := rows.size // _SKETCH_CELLS) > 1:
        # Evenly spaced values of a sorted column have its quantiles.
        rows = np.sort(rows, axis=0)[::step]
    return np.vstack([rows, np.nanmin(matrix, 0), np.nanmax(matrix, 0)])


def _search(
    parameters: dict[str, Any], train: xgb.DMatrix, held: xgb.DMatrix, growth: Growth
) -> tuple[xgb.Booster, int]:
    """Boost until the held-out loss stops falling. Deeper trees need many rows, and must clearly do better."""

    def boost(depth: int) -> xgb.Booster:
        stop = xgb.callback.EarlyStopping(rounds=_PATIENCE, save_best=True)
        settings = parameters | {"max_depth": depth}
        return xgb.train(
            settings, train, growth.rounds, evals=[(held, "held")], callbacks=[stop], verbose_eval=False
        )

    shallow = boost(growth.depth)
    may_deepen = growth.depth < DEEP and train.num_row() >= _DEEP_ROWS
    if may_deepen and (deep := boost(DEEP)).best_score < shallow.best_score * (1 - _DEEP_GAIN):
        return deep, DEEP
    return shallow, growth.depth


def _options(inputs: list[Input]) -> dict[str, Any]:
    types = ["q" if each.categories is None else "c" for each in inputs]
    return {"feature_types": types, "enable_categorical": True, "nthread": 1}


def _targets(sample: pd.DataFrame) -> dict[str, Any]:
    label, weight = sample["label"].to_numpy(), sample["weight"].to_numpy()
    targets = {"weight": weight / weight.min()}
    if "offset" in sample:
        targets["base_margin"] = sample["offset"].to_numpy()
    if "is_observed" not in sample:
        return targets | {"label": label}
    lower = np.maximum(label, _MIN_DAYS)
    return targets | {
        "label_lower_bound": lower,
        "label_upper_bound": np.where(sample["is_observed"], lower, np.inf),
    }
