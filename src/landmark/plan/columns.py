"""The columns of the two feature tables: what each is computed from, and the names that it may take."""

import hashlib
import re
from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass
from typing import Any, Literal

from landmark.plan.base import Declaration
from landmark.plan.selections import Selection

Family = Literal[
    "purchases",
    "usage",
    "relationship",
    "billing",
    "experience",
    "trajectory",
    "actions",
    "decision",
    "product",
    "custom",
]

# These stand beside the features in landmark__snapshots, or in the queries that build and read it.
RESERVED_COLUMNS = (
    *("task", "customer_id", "episode_id", "as_of", "eligible", "eligibility_version", "is_on_grid"),
    *("is_current", "feature_version", "feature_max_available_at", "label", "event_observed", "duration"),
    *("horizon_days", "label_end", "label_observed_through", "label_available_at", "label_version"),
    *("is_indeterminate", "outcome_value", "prior_campaign_id", "prior_action", "prior_action_time"),
    *("weight", "score", "tier", "model_id", "is_treated", "is_held_out", "published_level", "is_watched"),
    *("entity_id", "as_of_us", "known_us", "day_count"),
)


def column_names(texts: Iterable[str], taken: Collection[str]) -> dict[str, str]:
    """A column name for each text.

    One that is not a plain, free name gets a suffix that depends on the text alone, so that a new event type
    or attribute never renames the column of another.
    """
    names = {}
    for text in texts:
        slug = re.sub("^[^a-z]+|_+$", "", re.sub("[^a-z0-9]+", "_", text))[:40] or "x"
        suffix = hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()[:6]
        names[text] = slug if slug == text and slug not in taken else f"{slug}_{suffix}"
    return names


@dataclass(frozen=True)
class Declared:
    """The entry of `landmark_features` that a column comes from."""

    name: str
    declaration: Declaration


@dataclass(frozen=True, kw_only=True)
class Feature:
    """One column. `days` is the longest window that it reads, or None for all of history."""

    name: str
    family: Family
    description: str
    days: float | None = None
    declared: Declared | None = None

    @property
    def is_text(self) -> bool:
        return False

    def as_dict(self) -> dict[str, Any]:
        """For Jinja, which tells the kinds of feature apart by their keys."""
        shared = {
            "name": self.name,
            "family": self.family,
            "description": self.description,
            "days": self.days,
        }
        return shared | ({"is_declared": True, "declared_as": self.declared.name} if self.declared else {})


@dataclass(frozen=True, kw_only=True)
class Aggregated(Feature):
    """An aggregate of some events, which the ledger computes."""

    agg: str
    selection: Selection
    column: str

    def as_dict(self) -> dict[str, Any]:
        return super().as_dict() | asdict(self.selection) | {"agg": self.agg, "column": self.column}


@dataclass(frozen=True, kw_only=True)
class Dimension(Feature):
    """An attribute as it was known at the snapshot. A date becomes the days until it."""

    attribute: str
    type: Literal["text", "number", "date"]

    @property
    def is_text(self) -> bool:
        return self.type == "text"

    def as_dict(self) -> dict[str, Any]:
        return super().as_dict() | {"attribute": self.attribute, "type": self.type}


@dataclass(frozen=True, kw_only=True)
class Derived(Feature):
    """A SQL formula, the same on every engine, over other features or the columns of its model's query."""

    formula: str
    type: Literal["text", "number"] = "number"

    @property
    def is_text(self) -> bool:
        return self.type == "text"

    def as_dict(self) -> dict[str, Any]:
        return super().as_dict() | {"formula": self.formula} | ({"type": "text"} if self.is_text else {})


@dataclass(frozen=True, kw_only=True)
class Copied(Feature):
    """A column that the user supplies: an episode's own field, or one of a feature model."""

    column: str
    type: Literal["text", "number"]

    @property
    def is_text(self) -> bool:
        return self.type == "text"

    def as_dict(self) -> dict[str, Any]:
        return super().as_dict() | {"column": self.column, "type": self.type}
