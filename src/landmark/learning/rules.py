"""The one-line rules that an analyst would try: the label's own value in the last period, and the best single input.

To say what is bought next, they would also try what is popular, what the customer has bought most, and what their peers buy.
"""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from landmark.learning.data import History
from landmark.learning.encoding import Input, encode, learn_inputs
from landmark.learning.linear import signed_log
from landmark.learning.metrics import auc
from landmark.plan.pair_features import OWN_COUNT, PEER_SHARE, POPULAR_SHARE

LAST_PERIOD, BEST_INPUT = "last_period", "best_input"
POPULARITY, OWN_COUNTS, PEERS = "popularity", "own_counts", "similar_customers"
_OF_LISTS = {POPULARITY: POPULAR_SHARE, OWN_COUNTS: OWN_COUNT, PEERS: PEER_SHARE}
_SHORTLIST = 100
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
    without, with_one = logit(_means(is_recent.astype(int), 2, sample))
    return Rule([recent], float(without), float(with_one), typical=float(logit(mean)))


def fit_best_input(history: History, catalog: pd.DataFrame, sample: pd.DataFrame) -> Rule | None:
    """Of the rules in one input each, that which ranks the sample best, or for a number has the least squared error."""
    sample = sample.sample(min(len(sample), _MAX_ROWS), random_state=0)
    frame = history.inputs(sample, list(catalog["feature"]))
    label, weight = sample["label"].to_numpy(), sample["weight"].to_numpy()

    def judged(each: Input) -> tuple[float, Rule]:
        values = each.encode(frame).astype(float)
        rule = _fit(each, values, sample, history.is_binary)
        margin = rule._of(values)
        loss = 1 - auc(label, margin, weight) if history.is_binary else weight @ np.square(label - margin)
        # Akaike's penalty, or an input with many categories would win by its noise.
        penalty = np.exp(2 * len(rule.by_category or [0]) / len(label))
        return float(loss * penalty), replace(rule, typical=float(np.median(margin)))

    rules = [judged(each) for each in _shortlist(learn_inputs(frame, catalog), frame, label)]
    return min(rules, key=lambda pair: pair[0])[1] if rules else None


def _shortlist(inputs: list[Input], frame: pd.DataFrame, label: np.ndarray) -> list[Input]:
    """All of them or, of hundreds, every category and the numbers whose size or absence goes most with the label."""
    if len(inputs) <= 2 * _SHORTLIST:
        return inputs
    matrix, centred = encode(frame, inputs), (label - label.mean()).astype(np.float32)
    is_missing = np.isnan(matrix)
    matrix[is_missing] = 0

    def correlations(terms: np.ndarray) -> np.ndarray:
        return np.abs(np.einsum("i,ij->j", centred, terms)) / (terms.std(axis=0) + 1e-9)

    logs = signed_log(matrix)
    strength = np.max([correlations(each) for each in (matrix, logs, is_missing.astype(np.float32))], axis=0)
    least = np.sort(strength)[-_SHORTLIST]
    return [
        each
        for each, own in zip(inputs, strength, strict=True)
        if own >= least or each.categories is not None
    ]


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


def _fit(each: Input, values: np.ndarray, sample: pd.DataFrame, is_chance: bool) -> Rule:
    link = logit if is_chance else np.asarray
    is_known = ~np.isnan(values)
    if_missing, if_known = link(_means(is_known.astype(int), 2, sample))
    rule = Rule(
        [each],
        float(if_missing),
        is_log=is_chance,
        lowest=None if is_chance or sample["label"].min() < 0 else 0.0,
    )
    if each.categories is not None:
        means = _means(values[is_known].astype(int), len(each.categories) + 1, sample[is_known], sample)
        return replace(rule, by_category=link(means).round(8).tolist())

    label, weight = (sample[name].to_numpy()[is_known] for name in ("label", "weight"))
    term = signed_log(values[is_known]) if is_chance else values[is_known]
    centre, spread = np.average(term, weights=weight), term.std() or 1.0
    terms, line = np.array([np.ones(len(term)), (term - centre) / spread]), np.array([if_known, 0.0])
    ridge = np.eye(2) * weight.mean() * (0.1 if is_chance else 1e-6)
    for _ in range(8 if is_chance else 1):  # Newton's method, of which a least-squares fit takes one step.
        fitted = expit(line @ terms) if is_chance else line @ terms
        curvature = weight * fitted * (1 - fitted) if is_chance else weight
        step = np.linalg.solve((terms * curvature) @ terms.T + ridge, terms @ (weight * (label - fitted)))
        line += step / max(np.abs(step).max(), 1) if is_chance else step
    slope = line[1] / spread
    return replace(rule, intercept=round(float(line[0] - slope * centre), 8), slope=float(f"{slope:.8g}"))


def _means(
    group: np.ndarray, count: int, sample: pd.DataFrame, whole: pd.DataFrame | None = None
) -> np.ndarray:
    """Each group's mean label, drawn towards that of the `whole`."""
    whole = sample if whole is None else whole
    prior, mean = _PRIOR_ROWS * whole["weight"].min(), np.average(whole["label"], weights=whole["weight"])
    weight = sample["weight"].to_numpy()
    return (np.bincount(group, weight * sample["label"], count) + prior * mean) / (
        np.bincount(group, weight, count) + prior
    )
