"""A predictor with its calibration: what turns inputs into a probability or a number."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from landmark.learning.baselines import Baseline
from landmark.learning.buying import Buying
from landmark.learning.calibration import Errors, fit_intercept, fit_ratios, fit_shifts
from landmark.learning.data import History, is_standing, week_of, week_start
from landmark.learning.list_trees import ListTrees
from landmark.learning.rules import Rule
from landmark.learning.season import forecast_level
from landmark.learning.trees import AMOUNT, CHANCE, LIFETIME, MEDIAN, Trees

_FRESH_WEEKS = 8

Predictor = Trees | Baseline | Rule | Buying
# Each is known, when stored, by the first of these keys that it has.
_STORED_WITH: dict[str, Any] = {
    "taking": ListTrees,
    "booster": Trees,
    "weights": Baseline,
    "if_missing": Rule,
    "visits": Buying,
}


@dataclass(frozen=True)
class Scorer:
    """`errors` holds its error in each week learned from; they come `label_days` late."""

    name: str
    objective: str
    predictor: Predictor
    slope: float = 1.0
    intercept: float = 0.0
    label_days: float = 0.0
    errors: Errors = field(default_factory=dict)

    @property
    def inputs(self) -> list[str]:
        return [each.name for each in self.predictor.inputs]

    def margin(self, frame: pd.DataFrame) -> np.ndarray:
        return self.slope * self.predictor.margin(frame) + self.intercept

    def score(self, frame: pd.DataFrame, level: float | np.ndarray = 0.0) -> np.ndarray:
        return self._linked(self.margin(frame), level)

    def _linked(self, margin: np.ndarray, level: float | np.ndarray = 0.0) -> np.ndarray:
        if self.objective == CHANCE:
            return expit(margin + level)
        return np.exp(margin + level) if self.objective in (AMOUNT, LIFETIME) else margin * np.exp(level)

    def centred(self, history: History, sample: pd.DataFrame, has_level: bool = True) -> "Scorer":
        """With the intercept that makes it right on average for the sample.

        A number's level is a factor, so one whose outcomes mostly cancel out has none.
        """
        margin = self.slope * self.predictor.margin(history.inputs(sample, self.inputs))
        intercept = _intercept(self.objective, sample, margin)
        scorer = replace(self, intercept=intercept, label_days=history.label_days)
        label, weight, weeks = (sample[name].to_numpy() for name in ("label", "weight", "week"))
        if not has_level or not self.inputs or label.sum() <= np.abs(label).sum() / 2:
            return scorer
        return replace(scorer, errors=self._errors(label, weight, margin + intercept, weeks))

    def _errors(self, label: np.ndarray, weight: np.ndarray, margin: np.ndarray, weeks: np.ndarray) -> Errors:
        if self.objective == CHANCE:
            return fit_shifts(label, weight, margin, weeks)
        return fit_ratios(label, weight, self._linked(margin), weeks)

    def level_rows_from(self, as_of: pd.Timestamp) -> pd.Timestamp:
        """The oldest snapshot whose label the level at `as_of` reads."""
        return week_start(max([self._newest_mature_week(as_of) - _FRESH_WEEKS, *self.errors]))

    def levels(self, history: History, moments: list[pd.Timestamp]) -> list[float]:
        """The seasonal correction at each moment, from labels as they stood then."""
        if not self.errors:
            return [0.0] * len(moments)
        recent = history.versions.iloc[
            history.versions["as_of"].searchsorted(self.level_rows_from(min(moments))) :
        ]
        recent = recent[recent["label"].notna() & (recent["label_available_at"] <= max(moments))]
        margin = self.margin(history.inputs(recent, self.inputs)) if len(recent) else np.empty(0)
        label, weight, weeks = (recent[name].to_numpy() for name in ("label", "weight", "week"))
        levels = []
        for as_of in moments:
            newest = self._newest_mature_week(as_of)
            errors = {week: error for week, error in self.errors.items() if week <= newest}
            fresh = is_standing(recent, as_of) & (weeks >= week_of(self.level_rows_from(as_of)))
            if fresh.any():
                errors |= self._errors(label[fresh], weight[fresh], margin[fresh], weeks[fresh])
            levels.append(forecast_level(errors, week_of(as_of), self.label_days))
        return levels

    def replay(self, history: History, sample: pd.DataFrame) -> np.ndarray:
        """Score past rows as service would have, with the level that each week began with."""
        _, firsts, week = np.unique(sample["week"], return_index=True, return_inverse=True)
        levels = np.array(self.levels(history, list(sample["as_of"].iloc[firsts])))
        return self.score(history.inputs(sample, self.inputs), levels[week])

    def _newest_mature_week(self, as_of: pd.Timestamp) -> int:
        return week_of(as_of - pd.Timedelta(days=self.label_days))

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"predictor": self.predictor.to_dict()}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Scorer":
        predictor = next(kind for key, kind in _STORED_WITH.items() if key in stored["predictor"]).from_dict(
            stored["predictor"]
        )
        errors = {int(week): tuple(error) for week, error in stored["errors"].items()}
        return cls(**stored | {"predictor": predictor, "errors": errors})


def _intercept(objective: str, sample: pd.DataFrame, margin: np.ndarray) -> float:
    label, weight = sample["label"].to_numpy(), sample["weight"].to_numpy()
    if objective == CHANCE:
        return fit_intercept(sample, margin)
    if objective == AMOUNT:
        return float(np.log(max(np.sum(weight * label), 1e-9) / np.sum(weight * np.exp(margin))))
    if objective == LIFETIME:
        # The median of an exponential lifetime at which as many outcomes are expected as were seen.
        exposure = np.sum(weight * np.maximum(label, 0.01) * np.exp(-margin))
        return float(np.log(np.log(2) * exposure / max(weight[sample["is_observed"]].sum(), 1)))
    if objective == MEDIAN:
        return float(np.quantile(label - margin, 0.5, weights=weight, method="inverted_cdf"))
    return float(np.average(label - margin, weights=weight))
