"""Who a task is about, and which of them a campaign may contact."""

from typing import Any, Self

from pydantic import model_validator

from landmark.plan.base import Declaration, Positive, Problem, Word, Words, key
from landmark.plan.selections import AttributeValues


class Targeting(Declaration):
    """Conditions that a customer must all meet, on what was known at the snapshot."""

    has: Words = key([], "The customer has an event of one of these types.")
    within_days: Positive | None = key(
        None, "That event, or any without `has`, is at most this many days old.", unset="ever"
    )
    lacks: Words = key([], "The customer has no event of any of these types.")
    lacks_within_days: Positive | None = key(None, "Only events this recent count for `lacks`.", unset="ever")
    attributes: AttributeValues = key(
        {}, "Attributes, each with the values of which the customer has one, in any letter case."
    )

    @model_validator(mode="after")
    def _says_what_is_lacked(self) -> Self:
        if self.lacks_within_days and "lacks" not in self.model_fields_set:
            raise Problem(" has lacks_within_days. Name the event type in `lacks`.")
        return self

    def as_dict(self) -> dict[str, Any]:
        return {
            "events": [],
            "episode": None,
            "has": self.has,
            "within_days": self.within_days,
            "lacks": self.lacks,
            "lacks_within_days": self.lacks_within_days,
            "attributes": self.attributes,
        }


class Population(Targeting):
    """Who is modelled and scored: those who meet every condition, on what was known at the snapshot."""

    event: Words = key([], "With `every: event`: each arriving event of these types is a row.")
    episode: Word | None = key(None, "Each open episode of this type is a row.")

    def as_dict(self) -> dict[str, Any]:
        return super().as_dict() | {"events": self.event, "episode": self.episode}
