"""Proposes the tasks that the rows can support, with horizons that suit how often these customers buy."""

from dataclasses import dataclass
from typing import Any

from landmark.errors import Refusal
from landmark.plan.inspections import TypedInputs
from landmark.plan.labels import MIN_DAYS_OF_ORDERS, MIN_TO_JUDGE, MIN_TO_LEARN
from landmark.starting.draft import Noted

_ENOUGH = MIN_TO_LEARN + MIN_TO_JUDGE
# A history of this many horizons has room to learn, to choose and to test.
_HORIZONS = 4
_MOST_CATEGORIES = 1000

_FACTS = """
    with usable as (
        select *, coalesce(customer_id, {visitor}) as person from {{events}} as events where exclusion_reason is null
    ),
    waits as (
        select person, day - lag(day) over (partition by person order by day) as days
        from (select distinct person, cast(event_time as date) as day from usable where event_type = 'purchase') as orders
    )
    select
        (select date_diff('day', quantile_disc(event_time, 0.001), quantile_disc(event_time, 0.999)) from usable) as days,
        (select count(distinct person) from waits) as buyers,
        (select count(distinct person) from waits where days is not null) as repeat_buyers,
        (select coalesce(median(days), 0) from waits) as usual_wait,
        (select coalesce(quantile_disc(days, 0.85), 0) from waits) as long_wait,
        (select count(distinct person) from usable) as people,
        (select count({value}) from usable where event_type in ('purchase', 'payment')) as amounts,
        (select count(distinct lower({category})) from usable where event_type = 'purchase') as categories,
        (select count(distinct {item_id}) from usable where event_type = 'purchase') as items,
        (select count({item_id}) from usable where event_type = 'refund') as returned_lines,
        (select count(*) from {{episodes}} as episodes where exclusion_reason is null) as subscriptions
"""


@dataclass(frozen=True)
class _Facts:
    """A wait is the days from one of a customer's order days to their next."""

    days: int
    buyers: int
    repeat_buyers: int
    usual_wait: float
    long_wait: float
    people: int
    amounts: int
    categories: int
    items: int
    returned_lines: int
    subscriptions: int

    def horizon(self, choices: list[int], at_least: float) -> int:
        """The first that is long enough, among those for which the history has room."""
        fitting = [each for each in choices if each * _HORIZONS <= self.days] or choices[:1]
        return next((each for each in fitting if each >= at_least), fitting[-1])


def propose_tasks(inputs: TypedInputs) -> dict[str, Any]:
    optional = {"visitor": "visitor_id", "value": "value", "category": "category", "item_id": "item_id"}
    columns = {key: name if inputs.has_events_column(name) else "null" for key, name in optional.items()}
    facts = _Facts(**inputs.warehouse.rows(_FACTS.format(**columns))[0])
    tasks: dict[str, Any] = {}
    if facts.subscriptions:
        tasks |= _of_subscriptions(facts, "payment" in inputs.event_types)
    if facts.buyers:
        tasks |= _of_purchases(facts) | _of_products(facts)
    if not tasks:
        raise Refusal(
            f"no row is a purchase: the events are {', '.join(sorted(inputs.event_types)[:20])}. Say which is with "
            """--set event_type="{purchase: <a SQL condition>, activity: true}"."""
        )
    return tasks


def _of_subscriptions(facts: _Facts, has_payments: bool) -> dict[str, Any]:
    monthly = {"every": "month", "score_every": "week", "population": {"episode": "subscription"}}
    tasks = {
        "churn": Noted(
            monthly | {"label": {"episode_ends": True, "horizon_months": 1}}, "A month is the usual term."
        )
    }
    if has_payments and facts.amounts:
        days = facts.horizon([90, 180, 365], 365)
        payers = monthly | {"population": {"has": "payment", "within_days": 365}}
        label = {"event": "payment", "agg": "sum", "horizon_days": days}
        tasks[f"value_{days}d"] = Noted(
            payers | {"label": label}, "This is the longest horizon that the history can teach."
        )
    return tasks


def _of_purchases(facts: _Facts) -> dict[str, Any]:
    buyers = {"has": "purchase"}
    population: dict[str, Any]
    if facts.people > 2 * facts.buyers:
        soon, population, why = (
            7,
            {"within_days": 28},
            "Most visitors have never bought, so everyone who came lately is scored.",
        )
    else:
        soon, population = facts.horizon([7, 30, 60], facts.usual_wait / 3), buyers
        why = f"{facts.repeat_buyers:,} of {facts.buyers:,} buyers have come back, usually after {facts.usual_wait:.0f} days."
    tasks = {
        f"purchase_{soon}d": Noted(
            {"population": population, "label": {"event": "purchase", "horizon_days": soon}}, why
        )
    }

    is_off = facts.repeat_buyers < _ENOUGH or facts.days < MIN_DAYS_OF_ORDERS
    later = f"Switch this on once there are {MIN_DAYS_OF_ORDERS} days of orders, and {_ENOUGH} buyers who have come back."
    quiet = facts.horizon([30, 60, 90, 180], facts.long_wait)
    inactive = {
        "population": buyers | {"within_days": 2 * quiet},
        "label": {"absent": "purchase", "horizon_days": quiet},
    }
    why = f"Of repeat orders, 85% come within {facts.long_wait:.0f} days of the one before."
    tasks[f"inactive_{quiet}d"] = Noted(inactive, later if is_off else why, is_off)
    value = {
        "population": buyers,
        "label": {"event": "purchase", "agg": "sum" if facts.amounts else "orders", "horizon_days": 365},
    }
    why = (
        "Lifetime value, before refunds." if facts.amounts else "No amount was found, so this counts orders."
    )
    tasks["value_365d" if facts.amounts else "orders_365d"] = Noted(value, later if is_off else why, is_off)
    return tasks


def _of_products(facts: _Facts) -> dict[str, Any]:
    def next_bought(per: str) -> dict[str, Any]:
        return {
            "population": {"has": "purchase", "within_days": 365},
            "label": {"event": "purchase", "per": per, "horizon_days": 28},
        }

    if facts.repeat_buyers < _ENOUGH or facts.days < 28 * _HORIZONS:
        return {}
    tasks, slow = {}, "It makes a build several times as long."
    if 1 < facts.categories <= _MOST_CATEGORIES:
        tasks["next_category"] = Noted(next_bought("category"), f"There are {facts.categories:,} categories.")
    if facts.items > 1:
        tasks["next_product"] = Noted(
            next_bought("item_id"), f"Switch this on to rank {facts.items:,} products. {slow}", is_off=True
        )
    if facts.returned_lines >= _ENOUGH:
        returns = {
            "every": "event",
            "population": {"event": "purchase"},
            "label": {"event": "refund", "horizon_days": 30},
        }
        tasks["return_risk"] = Noted(returns, f"Switch this on to score each order line. {slow}", is_off=True)
    return tasks
