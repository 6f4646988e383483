"""The columns of a task with `per`, whose row is a pair: a customer and a candidate.

Their formulas read the relations of `landmark__pair_features`: `candidates`, `popularity`, `peers`, and the
ledger's totals for the `pair` and for the `customer`.
"""

from dataclasses import dataclass
from typing import Any

from landmark.plan.columns import Derived
from landmark.plan.grids import period
from landmark.plan.ledger import Total
from landmark.plan.settings import Settings

# The inputs of the rules that a model has to beat.
OWN_COUNT, POPULAR_SHARE, PEER_SHARE = "pair_weight", "candidate_share_28d", "pair_peer_share"

_TOTALS = [
    *(Total(f"days_{days}d", (1,), "count", days) for days in (28, 91, 364)),
    Total("days_all", (1,), "count", None),
    Total("recency", (1,), "latest", None),
    Total("tenure", (1,), "earliest", None),
]
_GAP = "(pair.tenure - pair.recency) / nullif(pair.days_all - 1, 0)"

# Name, window, formula and description. Stored models know these by name, so a name must keep its meaning.
_OF_THE_PAIR = [
    *(
        (f"pair_days_{days}d", days, f"coalesce(pair.days_{days}d, 0)", f"days on which they {{did}} it, of the last {days}")
        for days in (28, 91, 364)
    ),
    ("pair_days_all", None, "coalesce(pair.days_all, 0)", "days on which they {did} it"),
    ("pair_recency", None, "pair.recency", "days since they last {did} it"),
    ("pair_tenure", None, "pair.tenure", "days since they first {did} it"),
    ("pair_gap", None, _GAP, "usual days between the times they {did} it"),
    ("pair_overdue", None, f"pair.recency / nullif({_GAP}, 0)", "wait since they last {did} it, in usual gaps"),
    (OWN_COUNT, None, "coalesce(candidates.weight, 0)", "times they {did} it, older ones counting less"),
    ("pair_recent_weight", None, "coalesce(candidates.recent_weight, 0)", "times they {did} it lately"),
    ("pair_share_91d", 91, "pair.days_91d / nullif(customer.days_91d, 0)", "share of their visits in 91 days that had it"),
    ("pair_share_all", None, "pair.days_all / nullif(customer.days_all, 0)", "share of their visits that had it"),
    ("pair_absence", None, "pair.recency - customer.recency", "days from when they last {did} it to their last visit"),
]  # fmt: skip
# These depend on other customers too.
_OF_THE_CROWD = [
    ("pair_affinity", None, "coalesce(candidates.affinity, 0)", "how well it goes with what they {did}"),
    ("pair_affinity_place", None, "candidates.related_place", "its place among all that goes with what they {did}"),
    (PEER_SHARE, None, "peers.peer_share", "percent of similar customers who {did} it"),
    (
        "pair_peer_lift",
        None,
        "peers.peer_share / (1 + cast(100 * popularity.customers_364d as double) / nullif(popularity.active_364d, 0))",
        "its popularity among similar customers against all",
    ),
    *(
        (
            f"candidate_share_{days}d",
            days,
            f"cast(100 * popularity.customers_{days}d as double) / nullif(popularity.active_{days}d, 0)",
            f"percent of the last {days} days' customers who {{did}} it",
        )
        for days in (7, 28, 91, 364)
    ),
    (
        "candidate_trend",
        91,
        "cast(popularity.customers_28d * popularity.active_91d as double)"
        " / nullif(popularity.customers_91d * popularity.active_28d, 0)",
        "its popularity in the last 28 days against the last 91",
    ),
    (
        "candidate_season",
        364,
        "cast(popularity.customers_year_ago as double) / nullif(popularity.customers_364d, 0)",
        "share of its customers who {did} it at this time last year",
    ),
    (
        "candidate_repeats",
        None,
        "cast(popularity.day_count as double) / popularity.customers_all",
        "times that its average customer {did} it",
    ),
    ("candidate_recency", None, "popularity.idle_days", "days since anybody {did} it"),
]  # fmt: skip


@dataclass(frozen=True, kw_only=True)
class OfPair(Derived):
    """A column of `landmark__pair_features`. One that `is_shared` reads other customers' events too."""

    is_shared: bool


@dataclass(frozen=True)
class PairPlan:
    """What `landmark__pair_features` computes: nothing, unless a task has `per`."""

    settings: Settings

    @property
    def features(self) -> list[OfPair]:
        labels = [task.label for task in self.settings.tasks.values() if task.label.per]
        did = "bought" if all(label.is_purchase for label in labels) else "chose"
        return [
            OfPair(
                name=name,
                family="product",
                days=days,
                formula=formula,
                description=words.format(did=did),
                is_shared=rows is _OF_THE_CROWD,
            )
            for rows in ((_OF_THE_PAIR, _OF_THE_CROWD) if labels else ())
            for name, days, formula, words in rows
        ]

    def as_dict(self) -> dict[str, Any]:
        grids = [task.grids for task in self.settings.tasks.values() if task.label.per]
        if not grids:
            return {}
        return {
            "totals": _TOTALS,
            "period": period(grids),
            "formulas": {each.name: each.formula for each in self.features},
            "own": [each.name for each in self.features if not each.is_shared],
        }
