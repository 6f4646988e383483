"""The built-in features of a customer. Each family is switched on by the data that feeds it.

Names, formulas and descriptions are all part of `feature_version`, and stored models know their inputs by
name, so an entry cannot be reworded freely.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from landmark.plan.columns import RESERVED_COLUMNS, Derived, Family, Feature, column_names
from landmark.plan.features import AttributeFeature, EventFeature

_PURCHASE_WINDOWS = [7, 14, 28, 56, 91, 182, 364]
_HALF_LIVES = [14, 45, 150]
# The role of an event type, the family of its features, and their windows. Its value is summed over the second.
_BY_TYPE: list[tuple[str, Family, list[int | str]]] = [
    ("usage", "usage", [7, 30, 180]),
    ("billing", "billing", [30, 180, "all"]),
    ("experience", "experience", [30, 180]),
    ("action", "actions", [30, 180]),
]
# Other features start with these, so an event type of the same name needs another.
_PREFIXES = ("purchase", "return", "activity", "line", "item", "category", "customer", "episode")


def library(
    roles: Mapping[str, list[str]], event_types: Sequence[str], attributes: Sequence[str]
) -> list[Feature]:
    """The features for the event types and attributes that the data has."""
    present = {role: [each for each in types if each in event_types] for role, types in roles.items()}
    present["usage"] = [each for each in event_types if not any(each in types for types in roles.values())]
    purchases, usage = present["purchase"], present["usage"]
    own_doing = [each for each in event_types if each not in roles["action"] + roles["holdout"]]

    features: list[Feature] = []
    if purchases:
        features += _purchases(_Maker("purchases", purchases))
    if purchases and present["return"]:
        features += _returns(_Maker("purchases", present["return"]))
    if usage:
        features += _usage(_Maker("usage", usage))
    if usage or purchases:
        features += _trajectory(_Maker("trajectory", usage or purchases))
    if own_doing:
        features += _Maker("relationship", own_doing).agg("tenure", "tenure", "days since first seen")

    names = column_names(event_types, _PREFIXES)
    for role, family, days in _BY_TYPE:
        for event_type in present[role]:
            features += _of_type(_Maker(family, [event_type]), names[event_type], days)
    if {"ticket_opened", "ticket_resolved"} <= set(present["experience"]):
        unresolved = "greatest(ticket_opened_count_180d - ticket_resolved_count_180d, 0)"
        features += _Maker("experience", []).formula(
            "tickets_unresolved", unresolved, "unresolved tickets", 180
        )

    taken = {*(feature.name for feature in features), *RESERVED_COLUMNS}
    for attribute, name in column_names(attributes, taken).items():
        features += _of_attribute(attribute, name)
    return features


@dataclass(frozen=True)
class _Maker:
    """Makes the features of one family from one set of event types."""

    family: Family
    events: list[str]

    def agg(self, name: str, agg: str, description: str, days: Any = None) -> list[Feature]:
        written = {"event": self.events, "agg": agg, "days": days, "family": self.family}
        return EventFeature.model_validate(written | {"description": description}).columns(name)

    def formula(self, name: str, formula: str, description: str, days: int | None = None) -> list[Feature]:
        return [Derived(name=name, family=self.family, description=description, days=days, formula=formula)]


def _purchases(make: _Maker) -> list[Feature]:
    windows = _PURCHASE_WINDOWS
    return [
        *make.agg("purchase_recency", "recency", "days since the last order"),
        *make.agg("purchase_previous_recency", "previous_recency", "days since the order before last"),
        *make.agg("purchase_tenure", "tenure", "days since the first order"),
        *make.agg("purchase_orders", "orders", "orders", [*windows, "all"]),
        *make.agg("purchase_days", "active_days", "days with an order", [*windows, 322, 392, "all"]),
        *make.agg("purchase_weeks", "active_weeks", "weeks with an order", [56, 182, 364]),
        *make.agg("purchase_spend", "sum", "spend", [7, 28, 91, 364, "all"]),
        *make.agg("purchase_lines", "count", "order lines", [91, "all"]),
        *make.agg("purchase_gap_mean", "gap_mean", "average days between orders", [182, "all"]),
        *make.agg("purchase_gap_stddev", "gap_stddev", "spread of the days between orders", [182, "all"]),
        *make.formula(
            "purchase_last_gap",
            "purchase_previous_recency - purchase_recency",
            "days between the last two orders",
        ),
        *make.formula(
            "purchase_overdue",
            "purchase_recency / nullif(purchase_gap_mean_all, 0)",
            "time since the last order, in multiples of the usual wait",
        ),
        *make.formula(
            "purchase_irregularity",
            "purchase_gap_stddev_all / nullif(purchase_gap_mean_all, 0)",
            "irregularity of orders",
        ),
        *make.formula(
            "purchase_frequency",
            "30 * purchase_days_all / (purchase_tenure + 30)",
            "order days a month to date",
        ),
        *make.formula(
            "purchase_order_value",
            "purchase_spend_all / nullif(purchase_orders_all, 0)",
            "average order value",
        ),
        *make.formula(
            "purchase_order_lines",
            "purchase_lines_all / nullif(purchase_orders_all, 0)",
            "average lines in an order",
        ),
        *make.formula(
            "purchase_days_year_ago",
            "case when purchase_tenure > 322 then purchase_days_364d - purchase_days_322d end",
            "days with an order in the coming six weeks of last year",
            364,
        ),
        *(feature for half_life in _HALF_LIVES for feature in _decayed_rate(make, half_life)),
    ]


def _decayed_rate(make: _Maker, half_life: int) -> list[Feature]:
    """Weighs the order days between each two windows by the age of their midpoint."""
    windows = [days for days in _PURCHASE_WINDOWS if days <= 7 * half_life]
    terms = []
    for start, end in zip([0, *windows], windows, strict=False):
        weight = round(0.5 ** ((start + end) / 2 / half_life), 4)
        newer = f" - purchase_days_{start}d" if start else ""
        terms.append(f"{weight} * (purchase_days_{end}d{newer})")
    description = f"recent orders, with their weight halved every {half_life} days"
    return make.formula(f"purchase_rate_{half_life}d", " + ".join(terms), description, windows[-1])


def _returns(make: _Maker) -> list[Feature]:
    return [
        *make.agg("return_count", "count", "returns", [91, "all"]),
        *make.agg("return_value", "sum", "value of returns", [91, "all"]),
        *make.agg("return_recency", "recency", "days since the last return"),
        *make.formula(
            "purchase_net_spend_91d",
            "purchase_spend_91d - abs(return_value_91d)",
            "spend net of returns in the last 91 days",
            91,
        ),
        *make.formula(
            "purchase_net_spend_all",
            "purchase_spend_all - abs(return_value_all)",
            "spend net of returns to date",
        ),
    ]


def _usage(make: _Maker) -> list[Feature]:
    return [
        *make.agg("activity_days", "active_days", "active days", [7, 30, 180]),
        *make.agg("activity_sessions", "sessions", "sessions", [1, 7, 30]),
        *make.agg("activity_recency", "recency", "days since the last activity"),
    ]


def _trajectory(make: _Maker) -> list[Feature]:
    # The count in each of the last four weeks, newest first.
    weeks = [
        "activity_count_7d",
        "(activity_count_14d - activity_count_7d)",
        "(activity_count_21d - activity_count_14d)",
        "(activity_count_28d - activity_count_21d)",
    ]
    squares = " + ".join(f"{week} * {week}" for week in weeks)
    return [
        *make.agg("activity_count", "count", "activity", [7, 14, 21, 28]),
        *make.formula(
            "activity_change", f"{weeks[0]} - {weeks[1]}", "change in activity on the week before", 14
        ),
        *make.formula(
            "activity_momentum",
            "(activity_count_7d + 1) / (activity_count_28d / 4 + 1)",
            "last week's activity against the month's",
            28,
        ),
        *make.formula(
            "activity_trend",
            "(3 * {} + {} - {} - 3 * {}) / 10".format(*weeks),
            "weekly trend in activity",
            28,
        ),
        *make.formula(
            "activity_variance",
            f"({squares}) / 4 - activity_count_28d * activity_count_28d / 16",
            "variance of weekly activity",
            28,
        ),
    ]


def _of_type(make: _Maker, name: str, days: list[int | str]) -> list[Feature]:
    words = make.events[0].replace("_", " ")
    return [
        *make.agg(f"{name}_count", "count", f"{words} events", days),
        *make.agg(f"{name}_value", "sum", f"{words} value", days[1]),
        *make.agg(f"{name}_recency", "recency", f"days since the last {words}"),
    ]


def _of_attribute(attribute: str, name: str) -> list[Feature]:
    words = attribute.replace("_", " ")
    if name.endswith(("_date", "_at")):
        return AttributeFeature(attribute=attribute, type="date", description=f"days until {words}").columns(
            name
        )
    return AttributeFeature(attribute=attribute, description=words).columns(name)
