"""The past of a task's own outcome, as features. Tasks that ask about the same events share them."""

import re
from dataclasses import dataclass

from landmark.plan.columns import Family, Feature
from landmark.plan.features import EventFeature
from landmark.plan.tasks import Task
from landmark.plan.versions import digest
from landmark.plan.wording import described

# What the name of such a feature starts with. A task's model may use only its own.
PATTERN = r"outcome_[a-z0-9_]*_[0-9a-f]{6}_"

_FAMILIES: dict[str, Family] = {
    "purchase": "purchases",
    "return": "purchases",
    "billing": "billing",
    "experience": "experience",
    "action": "actions",
    "holdout": "actions",
}
_WORDS = {"sum": "value of", "mean": "average value of", "count": "events:", "orders": "orders:"}


@dataclass(frozen=True)
class OutcomeHistory:
    """The names of its features. `total` and `last_period` are a number's own aggregate, to date and over one horizon."""

    prefix: str
    total: str | None = None
    last_period: str | None = None

    @classmethod
    def of(cls, task: Task) -> "OutcomeHistory | None":
        """None for an episode's end, and for a line's return, whose histories are those of episodes and lines."""
        label = task.label
        if label.episode_ends or label.match == "line":
            return None
        if label.per:
            return cls("pair")
        if label.is_purchase and task.is_binary and not label.where:
            return cls("purchase")
        slug = re.sub("[^a-z0-9]+", "_", label.events[0])[:20]
        prefix = f"outcome_{slug}_{digest(sorted(label.events), repr(label.outcomes.where))[:6]}"
        if task.is_binary:
            return cls(prefix)
        window = f"{_period_days(task)}d".replace(".", "_")
        return cls(prefix, f"{prefix}_{label.agg}_all", f"{prefix}_{label.agg}_{window}")

    @property
    def recency(self) -> str:
        return f"{self.prefix}_recency"

    @property
    def summary(self) -> list[str]:
        """Days with such an event, days since the last, and days since the first."""
        return [f"{self.prefix}_days_all", self.recency, f"{self.prefix}_tenure"]


def outcome_features(task: Task, roles: dict[str, list[str]]) -> list[Feature]:
    """None where the built-in features of purchases, or of pairs, are that history already."""
    history, label = OutcomeHistory.of(task), task.label
    if history is None or history.prefix in ("purchase", "pair"):
        return []
    family = next((each for role, each in _FAMILIES.items() if label.events[0] in roles[role]), "usage")
    subject = " or ".join(label.events).replace("_", " ") + "".join(map(described, label.outcomes.where))

    def make(name: str, agg: str, description: str, days: list[float | str] | None = None) -> list[Feature]:
        written = {"event": label.events, "where": label.where, "agg": agg, "days": days, "family": family}
        return EventFeature.model_validate(written | {"description": description}).columns(
            f"{history.prefix}_{name}"
        )

    agg = label.agg or "count"
    return [
        *make("recency", "recency", f"days since the last {subject}"),
        *make("tenure", "tenure", f"days since the first {subject}"),
        *make("days", "active_days", f"days with {subject}", [28, 91, "all"]),
        *make(agg, agg, f"{_WORDS[agg]} {subject}", [_period_days(task), "all"]),
    ]


def _period_days(task: Task) -> float:
    days = task.label.horizon_days
    return round(days) if days >= 2 or days == 1 else round(days, 4)
