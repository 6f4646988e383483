"""A predictor with its calibration: what turns inputs into a probability or a number."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from landmark.learning.baselines import Baseline
from landmark.learning.calibration import fit_shifts
from landmark.learning.data import History, week_of, week_start
from landmark.learning.season import forecast_level
from landmark.learning.trees import AMOUNT, CHANCE, LIFETIME, MEDIAN, Trees

_FRESH_WEEKS = 8


@dataclass(frozen=True)
class Scorer:
    """`errors` holds a probability's error in each week it learned from, and `label_days` how late they come."""

    name: str
    objective: str
    predictor: Trees | Baseline
    slope: float = 1.0
    intercept: float = 0.0
    label_days: float = 0.0
    errors: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=["shift", "variance"]))

    @property
    def inputs(self) -> list[str]:
        return [each.name for each in self.predictor.inputs]

    def margin(self, frame: pd.DataFrame) -> np.ndarray:
        return self.slope * self.predictor.margin(frame) + self.intercept

    def score(self, frame: pd.DataFrame, level: float = 0.0) -> np.ndarray:
        margin = self.margin(frame)
        if self.objective == CHANCE:
            return expit(margin + level)
        return np.exp(margin) if self.objective in (AMOUNT, LIFETIME) else margin

    def centred(self, history: History, sample: pd.DataFrame, slope: float = 1.0) -> "Scorer":
        """With this slope, and the intercept that makes it right on average for the sample."""
        margin = slope * self.predictor.margin(history.inputs(sample, self.inputs))
        intercept = _intercept(self.objective, sample, margin)
        scorer = replace(self, slope=slope, intercept=intercept, label_days=history.label_days)
        if self.objective != CHANCE:
            return scorer
        return replace(scorer, errors=fit_shifts(sample, margin + intercept, sample["week"].to_numpy()))

    def level_rows_from(self, as_of: pd.Timestamp) -> pd.Timestamp:
        """The oldest snapshot whose label `level` reads."""
        newest_mature = week_of(as_of - pd.Timedelta(days=self.label_days))
        return week_start(max([newest_mature - _FRESH_WEEKS, *self.errors.index[-1:]]))

    def level(self, history: History, as_of: pd.Timestamp) -> float:
        """The seasonal correction to the log-odds, from labels as they stood at `as_of`."""
        if self.objective != CHANCE:
            return 0.0
        fresh = history.labelled(as_of, since=self.level_rows_from(as_of))
        errors = self.errors[self.errors.index <= week_of(as_of - pd.Timedelta(days=self.label_days))]
        if not fresh.empty:
            margin = self.margin(history.inputs(fresh, self.inputs))
            errors = fit_shifts(fresh, margin, fresh["week"].to_numpy()).combine_first(errors)
        return forecast_level(errors, week_of(as_of))

    def replay(self, history: History, sample: pd.DataFrame) -> np.ndarray:
        """Score past rows as service would have, with the level that each week began with."""
        frame = history.inputs(sample, self.inputs)
        if self.objective != CHANCE:
            return self.score(frame)
        levels = {
            week: self.level(history, first) for week, first in sample.groupby("week")["as_of"].min().items()
        }
        return expit(self.margin(frame) + sample["week"].map(levels).to_numpy(float))

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"predictor": self.predictor.to_dict(), "errors": self.errors.to_dict("split")}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Scorer":
        predictor = (Trees if "booster" in stored["predictor"] else Baseline).from_dict(stored["predictor"])
        return cls(**stored | {"predictor": predictor, "errors": pd.DataFrame(**stored["errors"])})


def _intercept(objective: str, sample: pd.DataFrame, margin: np.ndarray) -> float:
    label, weight = sample["label"].to_numpy(), sample["weight"].to_numpy()
    if objective == CHANCE:
        guess = logit(np.clip(np.average(label, weights=weight), 1e-6, 1 - 1e-6)) - margin.mean()
        for _ in range(2):
            guess += fit_shifts(sample, margin + guess, np.zeros(len(sample)))["shift"].iloc[0]
        return float(guess)
    if objective == AMOUNT:
        return float(np.log(max(np.sum(weight * label), 1e-9) / np.sum(weight * np.exp(margin))))
    if objective == LIFETIME:
        # The median of an exponential lifetime at which as many outcomes are expected as were seen.
        exposure = np.sum(weight * np.maximum(label, 0.01) * np.exp(-margin))
        return float(np.log(np.log(2) * exposure / max(weight[sample["is_observed"]].sum(), 1)))
    if objective == MEDIAN:
        return float(np.quantile(label - margin, 0.5, weights=weight, method="inverted_cdf"))
    return float(np.average(label - margin, weights=weight))
