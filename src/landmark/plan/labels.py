"""The outcome that a task predicts, and the window in which it counts."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import PrivateAttr, model_validator

from landmark.plan.base import (
    Count,
    CountOrZero,
    Declaration,
    Positive,
    Problem,
    Scalar,
    Words,
    ZeroOrMore,
    check_number,
    key,
    spelled,
    words,
)
from landmark.plan.selections import Selection, Where

DAYS_IN_A_MONTH = 30.4375
# The fewest outcomes of each kind that a model is fitted on, and that it is judged on.
MIN_TO_LEARN = 20
MIN_TO_JUDGE = 5
# The least history from which purchases are forecast without labels.
MIN_DAYS_OF_ORDERS = 84


class Indeterminate(Declaration):
    """Events that make a row without an outcome neither good nor bad. Types alone stand for `{event: ...}`."""

    null_means: ClassVar[dict[str, Any]] = {"event": []}

    event: Words = key([], "Their types.", unset="the label's own, if there is a `where`")
    where: Where = key({}, "Columns of those events, each with the values or the range that it must have.")

    @classmethod
    def expand(cls, written: Any) -> Any:
        return written if isinstance(written, Mapping) else {"event": written}


def _absent(value: Any) -> bool | list[str]:
    if value in ("true", "false"):
        raise Problem(" must be true or false without quotes, or an event type.")
    return value if isinstance(value, bool) else words(value)


def _whole_months(value: Any) -> int:
    if check_number(value) % 1:
        raise Problem(" must be a whole number. Use horizon_days for part of a month.")
    return int(value)


class Label(Declaration):
    """What is predicted. It needs one outcome (`event`, `absent` or `episode_ends`) and one horizon."""

    event: Words = key([], "The label is 1 if an event of one of these types happens in the window.")
    where: Where = key({}, "Columns of those events, each with the values or the range that it must have.")
    absent: Annotated[bool | list[str], spelled(_absent, Scalar | list[Scalar])] = key(
        False, "The label is 1 if no event of these types happens. `true` takes the types from `event`."
    )
    episode_ends: bool = key(False, "The label is 1 if the row's episode ends in the window.")
    grace_days: CountOrZero = key(
        1,
        "With `episode_ends`: an episode that starts within this many days of an end is a renewal, and that end no churn.",
    )
    indeterminate: Annotated[
        Indeterminate, spelled(Indeterminate.model_validate, Scalar | list[Scalar] | Indeterminate)
    ] = key(Indeterminate(), "Events that make a row without an outcome neither good nor bad.", unset="none")
    agg: Literal["sum", "mean", "count", "orders"] | None = key(
        None,
        "Predict a number: the `sum` or `mean` of the events' `value`, the `count` of their rows, or their `orders`, "
        "in which the lines that share an `order_id` are one.",
    )
    match: Literal["customer", "line"] = key(
        "customer",
        "With `every: event`, whether an outcome belongs to one purchase line or to all of the customer's.",
        unset="`line` for returns, and else `customer`",
    )
    per: Literal["category", "item_id"] | None = key(
        None, "Predict the event for each value of this column, and rank the values for each customer."
    )
    only_new: bool = key(False, "With `per`: only values that the customer has never had such an event with.")
    gap_days: ZeroOrMore = key(0, "The wait between the snapshot and the start of the window.")
    follow_up: Positive | None = key(
        None,
        "For `predict: [survival]`, how long a row is followed. At least the horizon.",
        alias="follow_up_days",
        unset="without end for episodes, and else four horizons",
    )
    hours: Positive | None = key(None, "The window's length in hours.", alias="horizon_hours")
    days: Positive | None = key(None, "The window's length in days.", alias="horizon_days")
    months: Annotated[int, spelled(_whole_months, Count)] | None = key(
        None, "The window's length in calendar months.", alias="horizon_months"
    )

    _is_purchase: bool = PrivateAttr(False)

    @model_validator(mode="after")
    def _has_one_outcome_and_horizon(self) -> Self:
        names_types_twice = not isinstance(self.absent, bool) and self.event
        if bool(self.events) == self.episode_ends or names_types_twice:
            raise Problem(" needs one outcome: `event: <type>`, `absent: <type>` or `episode_ends: true`.")
        if self.agg and (self.absent or self.episode_ends):
            raise Problem(".agg measures events. Use it with `event`, not with `absent` or `episode_ends`.")
        if "grace_days" in self.model_fields_set and not self.episode_ends:
            raise Problem(".grace_days is about renewals. Use it with `episode_ends: true`, or remove it.")
        if self.only_new and not self.per:
            raise Problem(".only_new goes with `per: category` or `per: item_id`. Add one, or remove it.")
        if self.per and (self.absent or self.episode_ends or self.agg or self.unclear_outcomes.events):
            raise Problem(
                ".per ranks the chances of an `event`. Remove absent, episode_ends, agg and indeterminate."
            )
        if sum(length is not None for length in (self.hours, self.days, self.months)) != 1:
            raise Problem(" needs exactly one of horizon_hours, horizon_days, horizon_months.")
        if self.follow_up and self.follow_up < self.horizon_days:
            raise Problem(".follow_up_days is shorter than the horizon. Make it at least as long.")
        return self

    def among(self, roles: Mapping[str, list[str]], decides_on_events: bool) -> Self:
        """This label in a project whose event types have the given roles."""
        is_return = decides_on_events and any(each in roles["return"] for each in self.events)
        is_matched = is_return and "match" not in self.model_fields_set
        label = self.model_copy(update={"match": "line"} if is_matched else {})
        label._is_purchase = bool(self.events) and all(each in roles["purchase"] for each in self.events)
        return label

    @property
    def events(self) -> list[str]:
        """The outcome's event types, whether it is their presence or their absence that counts."""
        return self.event if isinstance(self.absent, bool) else self.absent

    @property
    def outcomes(self) -> Selection:
        return Selection.of(self.events, self.where)

    @property
    def unclear_outcomes(self) -> Selection:
        """The events that make a row indeterminate."""
        unclear = self.indeterminate
        only_narrows = "where" in unclear.model_fields_set and "event" not in unclear.model_fields_set
        return Selection.of(self.events if only_narrows else unclear.event, unclear.where)

    @property
    def is_absent(self) -> bool:
        return self.absent is not False

    @property
    def is_purchase(self) -> bool:
        """Whether every outcome is a purchase, which is what the purchase baselines can predict."""
        return self._is_purchase

    @property
    def horizon_days(self) -> float:
        """The window's length, however it was declared. Months are of average length."""
        if self.hours:
            return self.hours / 24
        return self.days or self.horizon_months * DAYS_IN_A_MONTH

    @property
    def horizon_months(self) -> int:
        """0 unless the window is counted in calendar months."""
        return self.months or 0

    def as_dict(self) -> dict[str, Any]:
        return asdict(self.outcomes) | {
            "is_absent": self.is_absent,
            "is_purchase": self.is_purchase,
            "ends_episode": self.episode_ends,
            "match": self.match,
            "per": self.per,
            "only_new": self.only_new,
            "indeterminate": asdict(self.unclear_outcomes),
            "agg": self.agg,
            "gap_days": self.gap_days,
            "horizon_days": self.horizon_days,
            "horizon_months": self.horizon_months,
        }
