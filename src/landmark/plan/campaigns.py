"""A campaign turns one task's scores into an audience, and holds a random part of it back."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self

from pydantic import model_validator

from landmark.errors import Refusal
from landmark.plan.base import (
    Count,
    Declaration,
    Name,
    Number,
    Positive,
    Problem,
    Text,
    Words,
    ZeroOrMore,
    key,
)
from landmark.plan.selections import SPELLINGS, AttributeValues
from landmark.plan.tasks import Task

Goal = Literal["raise", "lower"]


class Suppress(Declaration):
    """Who is left out of a campaign, on what is known at the build."""

    never_null = ("attributes",)

    attributes: AttributeValues = key({}, "Attributes and values, any of which leaves a customer out.")
    events: Words = key([], "Event types, any of which leaves a customer out.")
    within_days: Positive | None = key(None, "Only events this recent do.", unset="ever")

    @model_validator(mode="after")
    def _names_events(self) -> Self:
        if self.within_days and not self.events:
            raise Problem(" has within_days. Name the event types in `events`.")
        return self


class FrequencyCap(Declaration):
    """Leaves out customers who have had enough contacts lately, from any campaign. Give both keys."""

    contacts: Count | None = key(None, "How many contacts are enough.")
    days: Positive | None = key(None, "How many days back they are counted.")

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if (self.contacts is None) != (self.days is None):
            raise Problem(" needs both contacts and days, such as {contacts: 2, days: 28}.")
        return self


@dataclass(frozen=True)
class CampaignRule:
    """One value of an attribute that gives consent or suppresses, or one event type that suppresses.

    `answer` is set where the rule's values all spell yes, or all no. The task's `targeting` is a rule too, for rows
    whose date is in doubt.
    """

    campaign_id: str
    rule: Literal["consent", "suppress_attribute", "suppress_event", "targeting"]
    subject: str
    value: str | None = None
    within_days: float | None = None
    answer: bool | None = None


class Campaign(Declaration):
    """An audience that is drawn from one task's scores. Campaigns draw in the order declared."""

    never_null = ("aim_at", "consent", "suppress", "top", "frequency_cap")

    task: Text = key(..., "The task whose scores are used.")
    goal: Goal | None = key(
        None,
        "What a contact should do to the task's label. Required unless the task is about purchases or churn.",
        unset="`raise` for purchases, `lower` for churn",
    )
    aim_at: Name | None = key(
        None,
        "For a task with `label.per`: the category or item whose likeliest buyers are drawn.",
        unset="each customer's likeliest",
    )
    rank_by: Literal["score", "uplift", "random"] = key(
        "score", "Who comes first: the highest score, those whom a contact moves most, or anyone."
    )
    min_score: Number | None = key(None, "Keep scores of at least this.")
    max_score: Number | None = key(None, "Keep scores below this.")
    top: Count | None = key(None, "The most customers in one audience, holdout included.")
    budget: Positive | None = key(None, "The most that one audience may cost. The holdout costs nothing.")
    cost_per_contact: Positive | None = key(None, "What one contact costs. It goes with `budget`.")
    holdout: ZeroOrMore = key(0.1, "The share that is held back to measure the effect, below 1.")
    consent: AttributeValues = key(
        {}, "Attributes and the values that each must have. A missing or conflicting value is no consent."
    )
    suppress: Suppress = key(Suppress(), "Who is left out.", unset="nobody")
    frequency_cap: FrequencyCap = key(
        FrequencyCap(), "How often one customer may be contacted.", unset="none"
    )

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.holdout >= 1:
            raise Problem(".holdout is a share. Give a number below 1, such as 0.1.")
        if self.rank_by == "uplift" and not self.holdout:
            raise Problem(" ranks by uplift, which is learned from a holdout. Give a holdout above 0.")
        if (self.budget is None) != (self.cost_per_contact is None):
            raise Problem(": budget and cost_per_contact go together. Give both or neither.")
        if self.min_score is not None and self.max_score is not None and self.min_score >= self.max_score:
            raise Problem(" leaves no score between min_score and max_score. Make min_score the lower.")
        return self

    def check_against(self, task: Task, place: str) -> None:
        if self.aim_at and not task.label.per:
            raise Refusal(f"{place}.aim_at needs a task with `per` in its label, and {task.name} has none.")
        if not self.goal_for(task):
            raise Refusal(
                f"{place} needs `goal: raise` or `goal: lower`: "
                f"what a contact should do to the label of {task.name}."
            )
        for name, score in [("min_score", self.min_score), ("max_score", self.max_score)]:
            if score is not None and task.is_binary and not 0 <= score <= 1:
                raise Refusal(f"{place}.{name} is '{score}'. Give a number, from 0 to 1 for a probability.")

    def goal_for(self, task: Task) -> Goal | None:
        if self.goal:
            return self.goal
        if task.label.is_absent or task.label.episode_ends:
            return "lower"
        return "raise" if task.label.is_purchase else None

    @property
    def max_contacts(self) -> int | None:
        if not (self.budget and self.cost_per_contact):
            return None
        # Rounded first, since 0.3 / 0.1 is just under 3 in floating point.
        return int(round(self.budget / self.cost_per_contact, 6))

    def rules(self, name: str, task: Task) -> list[CampaignRule]:
        suppress = self.suppress
        return [
            *_attribute_rules(name, "consent", self.consent),
            *_attribute_rules(name, "suppress_attribute", suppress.attributes),
            *_attribute_rules(name, "targeting", task.targeting.attributes),
            *(
                CampaignRule(name, "suppress_event", each, None, suppress.within_days)
                for each in suppress.events
            ),
        ]

    def row(self, name: str, priority: int, task: Task) -> dict[str, Any]:
        """Its row of `landmark__campaigns`."""
        return {
            "campaign_id": name,
            "priority": priority,
            "task": task.name,
            "decided": task.decided,
            "kind": task.kind,
            "per": task.label.per,
            "written_aim": self.aim_at and self.aim_at.strip(),
            "goal": self.goal_for(task),
            "rank_by": self.rank_by,
            "min_score": self.min_score,
            "max_score": self.max_score,
            "max_customers": self.top,
            "max_contacts": self.max_contacts,
            "holdout_share": self.holdout,
            "cap_contacts": self.frequency_cap.contacts,
            "cap_days": self.frequency_cap.days,
        }


def _attribute_rules(name: str, rule: Any, attributes: Mapping[str, list[str]]) -> Iterator[CampaignRule]:
    for subject, values in attributes.items():
        answer = next((answer for answer, words in SPELLINGS.items() if set(values) <= set(words)), None)
        if answer is not None and max(map(len, values)) > 1:
            values = SPELLINGS[answer]
        elif answer is not None:
            # A letter or a digit alone may be a grade or a count, so it takes only the words.
            values, answer = [*values, *(word for word in SPELLINGS[answer] if len(word) > 1)], None
        yield from (
            CampaignRule(name, rule, subject, value, answer=answer) for value in dict.fromkeys(values)
        )
