"""A task: when decisions are made, for whom, and what is predicted at each."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, PrivateAttr, WithJsonSchema, model_validator

from landmark.plan.base import (
    Count,
    Declaration,
    Moment,
    Positive,
    Problem,
    Text,
    Texts,
    Unversioned,
    Words,
    as_list,
    key,
    moment_text,
    spelled,
)
from landmark.plan.columns import Family
from landmark.plan.grids import DAY_US, HOURS_PATTERN, Grid, grid
from landmark.plan.labels import Label
from landmark.plan.populations import Population, Targeting
from landmark.plan.roles import EventRoles

Head = Literal["days_until", "value", "survival"]


def _schedule(*words: str) -> Any:
    hours = {"type": "string", "pattern": f"^{HOURS_PATTERN}$", "x-kind": "`N hours`"}
    return WithJsonSchema({"anyOf": [hours, {"type": "string", "enum": ["day", "week", "month", *words]}]})


def _grid_name(value: Any) -> str:
    grid(value)
    return value


def _every(value: Any) -> str:
    return value if value in ("event", "episode") else _grid_name(value)


class Task(Declaration):
    """One thing to predict. Only `label` is required."""

    null_means: ClassVar[dict[str, Any]] = {"predict": []}
    never_null = ("population", "targeting")

    description: Annotated[Text | None, Unversioned] = key(
        None, "The question that it answers, for the report.", unset="worded from the declaration"
    )
    every: Annotated[str, BeforeValidator(_every), _schedule("event", "episode")] = key(
        "week",
        "When a snapshot is taken: on a grid, or once as each event or episode arrives. "
        "Weeks start on Monday at 00:00 UTC, and months on the 1st.",
        unset="`week`; with `label.per`, `month`, scored every week",
    )
    score_every: Annotated[str, BeforeValidator(_grid_name), _schedule()] | None = key(
        None, "A finer grid for scoring. Only the snapshots of `every` train.", unset="as `every`"
    )
    starts_at: Moment | None = key(None, "The earliest snapshot.", alias="from", unset="the first arrival")
    population: Population = key(Population(), "Who is modelled and scored.", unset="anyone with an event")
    targeting: Targeting = key(Targeting(), "Which of them a campaign may draw.", unset="everyone")
    label: Label = key(..., "The outcome and its window, such as `{event: purchase, horizon_days: 7}`.")
    test_from: Moment | None = key(
        None, "The first snapshot of the untouched test period.", unset="about the last 8 mature weeks"
    )
    families: Annotated[list[Family], spelled(as_list, Family | list[Family])] = key(
        [], "The families of features that the model may use.", unset="all"
    )
    lookback_days: Positive | None = key(None, "Leave out features whose window is longer than this.")
    predict: Annotated[list[Head], spelled(as_list, Head | list[Head])] = key(
        [],
        "What to predict beside the score: the days until the outcome, its value, or the time to it "
        "past the horizon too.",
        unset="`[value]` for purchases",
    )
    recall: Positive = key(0.8, "The share of positives that the tiers above Unlikely should hold, up to 1.")
    train_on: Literal["all", "holdout"] = key(
        "all", "`holdout` learns only from customers whom a campaign held back, which gives untreated risk."
    )
    trusted_inputs: Texts = key([], "Fields, attributes or features that you vouch were known at the time.")
    segments: Annotated[Words, Unversioned] = key(
        [], "Attributes by whose values the test's results are reported."
    )
    top: Annotated[Count, Unversioned] = key(
        10, "With `label.per`: how many of each customer's best candidates are published."
    )
    candidates: Count = key(100, "With `label.per`: the most candidates that are scored for one customer.")

    _name: str = PrivateAttr("")

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        population, label = self.population, self.label
        if "tenure" in self.segments:
            raise Problem(".segments has 'tenure', by which every task is reported already. Remove it.")
        if self.score_every and self.decided != "grid":
            raise Problem(f" decides once for each {self.every}. Remove score_every.")
        if (self.decided == "event") != bool(population.event) or (population.event and population.episode):
            raise Problem(": `every: event` and `population: {event: <type>}` go together, with no episode.")
        if (self.decided == "episode" or label.episode_ends) and not population.episode:
            raise Problem(" is about episodes. Name their type in `population: {episode: <type>}`.")
        if label.match == "line" and self.decided != "event":
            raise Problem(".label.match is 'line', which only a task with `every: event` has. Remove match.")
        if self.predict and label.agg:
            raise Problem(" has a numeric label, which is all that it predicts. Remove predict or label.agg.")
        if self.recall > 1:
            raise Problem(".recall is a share. Give a number up to 1, such as 0.8.")
        return self

    @model_validator(mode="after")
    def _can_rank(self) -> Self:
        if not self.label.per:
            if unused := sorted(self.model_fields_set & {"top", "candidates"}):
                raise Problem(f".{unused[0]} goes with `per` in the label. Add that, or remove it.")
        elif self.decided != "grid" or self.population.episode:
            raise Problem(
                " has label.per, which ranks for customers on a schedule. Remove its event or episode."
            )
        elif self.predict:
            raise Problem(" has label.per, which gives a chance and a rank, and no more. Remove predict.")
        elif self.families and "product" not in self.families:
            raise Problem(" has label.per, whose features are in the family `product`. Add it to families.")
        elif self.top > self.candidates:
            raise Problem(f".top is above its {self.candidates} candidates. Lower top, or raise candidates.")
        return self

    @classmethod
    def declared(cls, name: str, written: Any, roles: EventRoles | None = None) -> Self:
        """One task on its own, as it would stand under `landmark_tasks`."""
        return cls.read(written, f"landmark_tasks.{name}").named(name, roles or EventRoles())

    def named(self, name: str, roles: EventRoles) -> Self:
        """This task with its name, and with the defaults that depend on the roles of its event types."""
        label = self.label.among(roles.types(), decides_on_events=self.decided == "event")
        update: dict[str, Any] = {"label": label}
        if (
            "predict" not in self.model_fields_set
            and label.is_purchase
            and not (label.is_absent or label.agg or label.per)
        ):
            update["predict"] = ["value"]
        # A customer has a row for each candidate, so few snapshots give plenty to learn from.
        if label.per and "every" not in self.model_fields_set:
            update |= {"every": "month", "score_every": self.score_every or "week"}
        task = self.model_copy(update=update)
        task._name = name
        return task

    @property
    def name(self) -> str:
        return self._name

    @property
    def place(self) -> str:
        return f"landmark_tasks.{self.name}"

    @property
    def kind(self) -> Literal["binary", "number"]:
        return "number" if self.label.agg else "binary"

    @property
    def is_binary(self) -> bool:
        return self.kind == "binary"

    @property
    def decided(self) -> str:
        """`grid`, `event` or `episode`."""
        return self.every if self.every in ("event", "episode") else "grid"

    @property
    def grids(self) -> list[Grid]:
        """The grid that trains, then the one that scores. A task that decides on arrivals has neither."""
        return [grid(self.every), grid(self.score_every or self.every)] if self.decided == "grid" else []

    @property
    def label_days(self) -> float:
        """From a snapshot to the end of its window."""
        return self.label.gap_days + self.label.horizon_days

    @property
    def follow_up_days(self) -> float | None:
        """How long a row is watched for its outcome. None is without end."""
        label = self.label
        if "survival" not in self.predict:
            return label.horizon_days
        return label.follow_up or (None if label.episode_ends else 4 * label.horizon_days)

    @property
    def is_about_buying(self) -> bool:
        """Whether a model of repeat buying can answer it from customers' pasts, with no label."""
        population, label = self.population, self.label
        if self.decided != "grid" or population.episode or label.per:
            return False
        if not label.is_purchase or label.agg == "mean":
            return False
        # What followed a snapshot is read from later ones, so whoever buys has to be in the next.
        step_days = 31 if self.grids[0].is_monthly else self.grids[0].step_us / DAY_US
        keeps_buyers = not population.within_days or (
            population.within_days >= step_days and set(label.events) <= set(population.has or label.events)
        )
        return keeps_buyers and not (population.lacks or population.attributes) and self.train_on == "all"

    @property
    def feeds(self) -> list[str]:
        """The event or episode types whose watermarks its labels wait for."""
        episode = self.population.episode
        outcomes = [episode] if episode and self.label.episode_ends else self.label.events
        return list(dict.fromkeys([*outcomes, *self.label.unclear_outcomes.events]))

    def as_dict(self) -> dict[str, Any]:
        """Every default filled in, for Jinja and for readers of `landmark__tasks.definition`."""
        return {
            "name": self.name,
            "kind": self.kind,
            "decided": self.decided,
            "every": self.every,
            "score_every": self.score_every,
            "grids": [asdict(each) for each in self.grids],
            "from": moment_text(self.starts_at),
            "test_from": moment_text(self.test_from),
            "population": self.population.as_dict(),
            "targeting": self.targeting.as_dict(),
            "label": self.label.as_dict() | {"follow_up_days": self.follow_up_days},
            "families": self.families or None,
            "lookback_days": self.lookback_days,
            "trusted_inputs": self.trusted_inputs,
            "predict": self.predict,
            "recall": self.recall,
            "train_on": self.train_on,
        }

    def to_json(self) -> str:
        """What `landmark__tasks.definition` holds: `as_dict`, and the keys that `from_json` reads back."""
        declared = self.model_dump(mode="json", by_alias=True, exclude_unset=True)
        return json.dumps(self.as_dict() | {"declared": declared}, sort_keys=True)

    @classmethod
    def from_json(cls, definition: str) -> Self:
        stored: Mapping[str, Any] = json.loads(definition)
        label = stored["label"]
        # All else that the roles decide is among the declared keys by now.
        roles = {"purchase": label["events"] if label["is_purchase"] else [], "return": []}
        return cls.declared(stored["name"], stored["declared"], EventRoles.model_validate(roles))
