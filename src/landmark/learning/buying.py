"""Forecasts purchases over any window from each customer's past alone, so that no label has to have matured.

Pareto/NBD and Gamma-Gamma give the forecast. Trees then learn whom it has under- or overrated over a shorter span,
and share its total out accordingly.
"""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import logit

from landmark.learning.data import History, days
from landmark.learning.encoding import Input, encode
from landmark.learning.pareto import GammaGamma, ParetoNBD
from landmark.learning.trees import AMOUNT, Growth, Trees, fit_trees

PARETO, BLEND = "pareto_nbd", "pareto_xgboost"
MIN_REPEAT_BUYERS = 50

_MAX_CUSTOMERS = 25_000
_TREE_SHARE = 0.5
# As a share of the average score. Trees have seen few of the largest customers, whose own pasts say most.
_TREE_LIMIT = 0.25
_TREE_SPAN_SHARE = 1 / 4
_TREE_ORIGINS, _TREE_ROWS, _MIN_TREE_OUTCOMES = 10, 100_000, 200
_GROWTH = Growth(rounds=60)
_TINY = 1e-6


@dataclass(frozen=True)
class Buying:
    """Its margin is the logarithm of an amount, or with no `amounts` the log-odds of a purchase.

    `own` are the inputs of the summary, then the total. Someone who has never bought gets `newcomer`, for each day.
    """

    own: list[Input]
    medians: list[float]
    visits: ParetoNBD
    amounts: GammaGamma | None
    from_day: float
    until_day: float
    is_absent: bool = False
    newcomer: float = 0.0
    trees: Trees | None = None
    tree_scale: float = 1.0
    tree_limit: float = 0.0

    @property
    def inputs(self) -> list[Input]:
        names = {each.name for each in self.own}
        return self.own + [
            each for each in (self.trees.inputs if self.trees else []) if each.name not in names
        ]

    def over(self, days: float) -> "Buying":
        return replace(self, from_day=0, until_day=days)

    def alive(self, frame: pd.DataFrame) -> np.ndarray:
        return self.visits.alive(encode(frame, self.own[:3]))

    def margin(self, frame: pd.DataFrame) -> np.ndarray:
        margin = self._margin(encode(frame, self.own))
        if self.trees is None:
            return margin
        return np.log(
            _moved(np.exp(margin), self.tree_scale * np.exp(self.trees.margin(frame)), self.tree_limit)
        )

    def contributions(self, frame: pd.DataFrame) -> np.ndarray:
        """How far each of its own inputs moves the margin from where its median would leave it, and the trees' part."""
        matrix, names = encode(frame, self.own), [each.name for each in self.inputs]
        margin, parts = self._margin(matrix), np.zeros((len(frame), len(names)))
        for position, median in enumerate(self.medians):
            typical = matrix.copy()
            typical[:, position] = median
            parts[:, position] = margin - self._margin(typical)
        if self.trees:
            parts[:, [names.index(each.name) for each in self.trees.inputs]] += (
                _TREE_SHARE * self.trees.contributions(frame)
            )
        return parts

    def _margin(self, matrix: np.ndarray) -> np.ndarray:
        summary, newcomer = matrix[:, :3], self.newcomer * (self.until_day - self.from_day)
        if self.amounts is None:
            chance = np.nan_to_num(
                self.visits.chance(summary, self.from_day, self.until_day), nan=-np.expm1(-newcomer)
            )
            return logit(np.clip(chance, _TINY, 1 - _TINY)) * (-1 if self.is_absent else 1)
        each = self.amounts.mean(summary[:, 0].astype(float), np.nan_to_num(matrix[:, 3].astype(float)))
        expected = self.visits.purchases(summary, self.from_day, self.until_day) * each
        return np.log(np.maximum(np.nan_to_num(expected, nan=newcomer), _TINY))

    def to_dict(self) -> dict[str, Any]:
        return asdict(replace(self, trees=None)) | {"trees": self.trees and self.trees.to_dict()}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Buying":
        parts = {
            "own": [Input(**each) for each in stored["own"]],
            "visits": ParetoNBD(**stored["visits"]),
            "amounts": stored["amounts"] and GammaGamma(**stored["amounts"]),
            "trees": stored["trees"] and Trees.from_dict(stored["trees"]),
        }
        return cls(**stored | parts)


def fit_buying(
    history: History, catalog: pd.DataFrame, cutoff: pd.Timestamp, max_customers: int = _MAX_CUSTOMERS
) -> Buying | None:
    """From each customer's last snapshot by the cut-off. None without the inputs, or with too few repeat buyers.

    Someone who has left the population would be back had they bought, so they count as silent since. Otherwise a
    population of the recently active would show nobody leaving.
    """
    past, label = history.outcome_history, history.task.label
    names = [*past.summary, *filter(None, [past.total])] if past and label.agg != "mean" else []
    if not names or not set(names) <= set(catalog["feature"]):
        return None
    descriptions = catalog.set_index("feature")["description"]
    own = [Input(name, descriptions[name]) for name in names]
    rows = history.newest(cutoff).sort_values("customer")
    matrix = encode(history.inputs(rows, names), own).astype(float)
    matrix[:, 1:3] += days(rows["as_of"].max() - rows["as_of"]).to_numpy()[:, None]
    is_buyer = ~np.isnan(matrix).any(axis=1)
    matrix, weight = matrix[is_buyer][:max_customers], rows["weight"].to_numpy()[is_buyer][:max_customers]
    if (matrix[:, 0] > 1).sum() < MIN_REPEAT_BUYERS or (
        label.agg and (matrix[:, 3] > 0).sum() < MIN_REPEAT_BUYERS
    ):
        return None
    buying = Buying(
        own=own,
        medians=np.median(matrix, axis=0).tolist(),
        visits=ParetoNBD.fit(matrix[:, :3], weight),
        amounts=GammaGamma.fit(matrix[:, 0], matrix[:, 3], weight) if label.agg else None,
        from_day=label.gap_days,
        until_day=history.label_days,
        is_absent=label.is_absent,
    )
    return buying if is_buyer.all() else replace(buying, newcomer=_newcomer_rate(history, cutoff))


def with_trees(
    buying: Buying, history: History, catalog: pd.DataFrame, cutoff: pd.Timestamp
) -> Buying | None:
    """None for a probability, or where too little has followed any snapshot."""
    moments = history.moments(cutoff)
    span = min(history.task.label.horizon_days, _TREE_SPAN_SHARE * days_of_orders(history, cutoff))
    ends = moments.searchsorted(moments + pd.Timedelta(days=round(span) - 3))
    starts = np.flatnonzero((ends < len(moments)) & (ends > np.arange(len(moments))))
    if buying.amounts is None or not len(starts):
        return None

    parts = []
    for start in starts[:: -(len(starts) // _TREE_ORIGINS + 1)]:
        rows = what_followed(history, moments[start], moments[ends[start]])
        rows = rows.sample(min(len(rows), _TREE_ROWS // _TREE_ORIGINS), random_state=start)
        rows["label"] = rows["label"].clip(lower=0)
        margin = buying.over(days(moments[ends[start]] - moments[start])).margin(
            history.inputs(rows, [each.name for each in buying.own])
        )
        if rows[
            "label"
        ].any():  # Each snapshot has its own level, so that the trees learn who buys and not when.
            parts.append(rows.assign(offset=margin + np.log(rows["label"].sum() / np.exp(margin).sum())))
    sample = pd.concat(parts) if parts else None
    if sample is None or (sample["label"] > 0).sum() < _MIN_TREE_OUTCOMES:
        return None
    # In units of the mean, so that the trees are the same in any currency.
    unit = sample["label"].mean()
    sample = sample.assign(label=sample["label"] / unit, offset=sample["offset"] - np.log(unit))
    if (trees := fit_trees(history, catalog, sample, AMOUNT, _GROWTH)) is None:
        return None
    blend = replace(buying, trees=trees)
    frame = history.inputs(
        history.keys[history.keys["as_of"] == moments[-1]], [each.name for each in blend.inputs]
    )
    plain, factor = np.exp(buying.margin(frame)), np.exp(trees.margin(frame))
    limit = float(_TREE_LIMIT * plain.mean())
    shift = brentq(lambda each: _moved(plain, factor * np.exp(each), limit).sum() - plain.sum(), -30, 30)
    return replace(blend, tree_scale=float(np.exp(shift)), tree_limit=limit)


def _moved(plain: np.ndarray, factor: np.ndarray, limit: float) -> np.ndarray:
    return plain + np.clip(_TREE_SHARE * plain * (factor - 1), -limit, limit)


def what_followed(history: History, start: pd.Timestamp, end: pd.Timestamp) -> pd.DataFrame:
    """The rows of one snapshot, each labelled by how far its total to date had grown by a later one."""
    past = history.outcome_history
    assert past is not None
    name = past.total or past.summary[0]
    rows, later = history.keys[history.keys["as_of"] == start], history.newest(end, since=start)

    def totals(sample: pd.DataFrame) -> pd.Series:
        return history.inputs(sample, [name])[name].fillna(0).astype(float).set_axis(sample["customer"])

    growth = totals(later).reindex(rows["customer"]).to_numpy() - totals(rows).to_numpy()
    label = (growth > 0) != history.task.label.is_absent if history.is_binary else growth.round(4)
    return rows.drop(columns=["customer_id", "episode_id"]).assign(
        label=label.astype(float), label_end=end, is_indeterminate=False
    )


def days_of_orders(history: History, cutoff: pd.Timestamp) -> float:
    """From nearly the first order to the last snapshot by the cut-off. A stray early date is no history."""
    past, rows = history.outcome_history, history.newest(cutoff)
    assert past is not None
    tenure = history.inputs(rows, past.summary[2:]).iloc[:, 0].to_numpy(float) + days(
        rows["as_of"].max() - rows["as_of"]
    )
    return float(np.nan_to_num(tenure.quantile(0.995)))


def _newcomer_rate(history: History, cutoff: pd.Timestamp) -> float:
    """What followed, for each day, among those who had not bought halfway through the snapshots."""
    moments, past = history.moments(cutoff), history.outcome_history
    if past is None or len(moments) < 2:
        return 0.0
    start = moments[(len(moments) - 1) // 2]
    rows = what_followed(history, start, moments[-1])
    label = rows["label"][history.inputs(rows, [past.recency])[past.recency].isna().to_numpy()]
    mean = (1 - label if history.task.label.is_absent else label).clip(lower=0).sum() / (len(label) + 1)
    return float((-np.log1p(-mean) if history.is_binary else mean) / days(moments[-1] - start))
