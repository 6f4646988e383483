"""The one-line rules that an analyst would try: the label's own value in the last period, and the best single input.

To say what is bought next, they would also try what is popular, what the customer has bought most, and what their peers buy.
"""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from landmark.learning.data import History
from landmark.learning.encoding import Input, learn_inputs
from landmark.learning.linear import signed_log
from landmark.learning.metrics import auc
from landmark.plan.pair_features import OWN_COUNT, PEER_SHARE, POPULAR_SHARE

LAST_PERIOD, BEST_INPUT = "last_period", "best_input"
POPULARITY, OWN_COUNTS, PEERS = "popularity", "own_counts", "similar_customers"
_OF_LISTS = {POPULARITY: POPULAR_SHARE, OWN_COUNTS: OWN_COUNT, PEERS: PEER_SHARE}
_MAX_ROWS = 20_000
_LEAST_SLOPE = 0.001
# A category's own figure counts as much as everyone's once it has this many rows.
_PRIOR_ROWS = 10


@dataclass(frozen=True)
class Rule:
    """A straight line in one input, or a figure for each of its categories. A probability's is in log-odds and logarithms."""

    inputs: list[Input]
    if_missing: float
    intercept: float = 0.0
    slope: float = 0.0
    is_log: bool = False
    by_category: list[float] | None = None
    lowest: float | None = None
    typical: float = 0.0

    def margin(self, frame: pd.DataFrame) -> np.ndarray:
        return self._of(self.inputs[0].encode(frame).astype(float))

    def contributions(self, frame: pd.DataFrame) -> np.ndarray:
        return (self.margin(frame) - self.typical)[:, None]

    def _of(self, values: np.ndarray) -> np.ndarray:
        known = np.nan_to_num(values)
        if self.by_category:
            margin = np.array(self.by_category)[known.astype(int)]
        else:
            margin = self.intercept + self.slope * (signed_log(known) if self.is_log else known)
        margin = np.where(np.isnan(values), self.if_missing, margin)
        return margin if self.lowest is None else np.maximum(margin, self.lowest)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Rule":
        return cls(**stored | {"inputs": [Input(**each) for each in stored["inputs"]]})


def fit_last_period(history: History, catalog: pd.DataFrame, sample: pd.DataFrame) -> Rule | None:
    """A number is carried forward as it is. Of a yes or a no, the chance that follows each is learned."""
    past = history.outcome_history
    name = past and (past.recency if history.is_binary else past.last_period)
    if not name or name not in set(catalog["feature"]):
        return None
    description = catalog.set_index("feature")["description"][name]
    mean = float(np.average(sample["label"], weights=sample["weight"]))
    if not history.is_binary:
        is_mean = history.task.label.agg == "mean"
        return Rule([Input(name, description)], mean * is_mean, slope=1.0, typical=mean)
    # Past its ceiling a recency is missing, which leaves two cases.
    recent = Input(name, description, ceiling=history.task.label.horizon_days)
    is_recent = ~np.isnan(recent.encode(history.inputs(sample, [name])))
    without, with_one = logit(_Outcomes.of(sample).means(is_recent.astype(int), 2))
    return Rule([recent], float(without), float(with_one), typical=float(logit(mean)))


def fit_best_input(history: History, catalog: pd.DataFrame, sample: pd.DataFrame) -> Rule | None:
    """Of the rules in one input each, that which ranks the sample best, or for a number has the least squared error."""
    sample = sample.sample(min(len(sample), _MAX_ROWS), random_state=0)
    frame = history.inputs(sample, list(catalog["feature"]))
    outcomes = _Outcomes.of(sample)

    def judged(each: Input) -> tuple[float, Rule]:
        values, by_value = outcomes.by(each.encode(frame))
        rule = _fit(each, values, by_value, history.is_binary)
        margin = rule._of(values)
        if history.is_binary:
            loss = 1 - auc(by_value.label, margin, by_value.weight)
        else:
            loss = by_value.scatter + by_value.weight @ np.square(by_value.label - margin)
        # Akaike's penalty, or an input with many categories would win by its noise.
        return float(loss * np.exp(2 * len(rule.by_category or [0]) / len(sample))), rule

    if not (rules := [judged(each) for each in learn_inputs(frame, catalog)]):
        return None
    best = min(rules, key=lambda pair: pair[0])[1]
    return replace(best, typical=float(np.median(best.margin(frame))))


def fit_of_lists(history: History, catalog: pd.DataFrame, sample: pd.DataFrame) -> dict[str, Rule]:
    """Each ranks by its input, highest first, whatever the fit says.

    Among candidates a rare item is mostly the customer's own, so a free line could put the least popular first.
    """
    fitted = {
        name: fit_best_input(history, catalog[catalog["feature"] == feature], sample)
        for name, feature in _OF_LISTS.items()
    }
    return {
        name: replace(rule, slope=max(rule.slope, _LEAST_SLOPE), if_missing=rule.intercept)
        for name, rule in fitted.items()
        if rule
    }


@dataclass(frozen=True)
class _Outcomes:
    """Groups of a sample's rows, each with its size, weight and mean label. `scatter` is the squared error within them."""

    count: np.ndarray
    weight: np.ndarray
    label: np.ndarray
    scatter: float
    least_weight: float
    least_label: float

    @classmethod
    def of(cls, sample: pd.DataFrame) -> "_Outcomes":
        label, weight = sample["label"].to_numpy(float), sample["weight"].to_numpy()
        return cls(np.ones(len(label)), weight, label, 0.0, weight.min(), label.min())

    def by(self, values: np.ndarray) -> tuple[np.ndarray, "_Outcomes"]:
        """The distinct values, and a group for each. Most inputs have few, which makes a thousand rules cheap to fit."""
        group, distinct = pd.factorize(values, use_na_sentinel=False)
        count, weight = np.bincount(group), np.bincount(group, self.weight)
        label = np.bincount(group, self.weight * self.label) / weight
        scatter = self.weight @ np.square(self.label - label[group])
        return distinct.astype(float), replace(self, count=count, weight=weight, label=label, scatter=scatter)

    def means(self, group: np.ndarray, count: int) -> np.ndarray:
        """The mean label of the first `count` groups, drawn towards that of the whole."""
        prior, totals = _PRIOR_ROWS * self.least_weight, self.weight * self.label
        drawn = np.bincount(group, totals, count) + prior * totals.sum() / self.weight.sum()
        return (drawn / (np.bincount(group, self.weight, count) + prior))[:count]


def _fit(each: Input, values: np.ndarray, outcomes: _Outcomes, is_chance: bool) -> Rule:
    link = logit if is_chance else np.asarray
    is_known = ~np.isnan(values)
    if_missing, if_known = link(outcomes.means(is_known.astype(int), 2))
    lowest = None if is_chance or outcomes.least_label < 0 else 0.0
    rule = Rule([each], float(if_missing), is_log=is_chance, lowest=lowest)
    if each.categories is not None:
        size = len(each.categories) + 1
        means = outcomes.means(np.where(is_known, values, size).astype(int), size)
        return replace(rule, by_category=link(means).round(8).tolist())

    count, weight, label = outcomes.count[is_known], outcomes.weight[is_known], outcomes.label[is_known]
    term = signed_log(values[is_known]) if is_chance else values[is_known]
    centre, varies = np.average(term, weights=weight), len(term) > 1
    spread = np.sqrt(np.cov(term, fweights=count, ddof=0)) if varies else 1
    terms, line = np.array([np.ones(len(term)), (term - centre) / spread]), np.array([if_known, 0.0])
    ridge = np.eye(2) * weight.sum() / count.sum() * (0.1 if is_chance else 1e-6)
    for _ in range(8 if is_chance else 1):  # Newton's method, of which a least-squares fit takes one step.
        fitted = expit(line @ terms) if is_chance else line @ terms
        curvature = weight * fitted * (1 - fitted) if is_chance else weight
        step = np.linalg.solve((terms * curvature) @ terms.T + ridge, terms @ (weight * (label - fitted)))
        line += step / max(np.abs(step).max(), 1) if is_chance else step
        if np.abs(step).max() < 1e-9:
            break
    slope = line[1] / spread if varies else 0.0
    return replace(rule, intercept=round(float(line[0] - slope * centre), 8), slope=float(f"{slope:.8g}"))
