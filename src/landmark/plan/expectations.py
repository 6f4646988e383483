"""The user's own Great Expectations, by the table that they look at."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import ConfigDict, model_validator

from landmark.plan.base import Declaration, Problem, Text, key


class Expectation(Declaration):
    """One of Great Expectations' checks. Any further keys are its arguments, such as `column`."""

    model_config = ConfigDict(extra="allow")

    type: str = key(..., "Its name, such as `expect_column_values_to_not_be_null`.")
    severity: Literal["warning", "error"] = key("warning", "An error stops publication. A warning does not.")
    task: Text | None = key(None, "For an expectation of scores: the one task that it is for.", unset="all")

    @classmethod
    def expand(cls, written: Any) -> Any:
        if not isinstance(written, Mapping) or not isinstance(written.get("type"), str):
            raise Problem(" needs a type, as in {type: expect_column_values_to_not_be_null, column: value}.")
        return written

    @property
    def arguments(self) -> dict[str, Any]:
        return dict(self.model_extra or {})


class Expectations(Declaration):
    """Lists of expectations, each run on the newest rows of one table."""

    events: list[Expectation] = key([], "Expectations of the events.")
    attributes: list[Expectation] = key([], "Expectations of the attributes.")
    episodes: list[Expectation] = key([], "Expectations of the episodes.")
    features: list[Expectation] = key([], "Expectations of the features of the customers being scored.")
    scores: list[Expectation] = key([], "Expectations of each task's new scores.")

    @model_validator(mode="after")
    def _only_scores_have_tasks(self) -> Self:
        for suite, expectations in self:
            if suite != "scores" and any(each.task is not None for each in expectations):
                raise Problem(f".{suite} is shared by all tasks. Only an expectation of scores takes a task.")
        return self

    def of(self, suite: str, task: str | None = None) -> list[Expectation]:
        return [each for each in getattr(self, suite) if each.task in (None, task)]
