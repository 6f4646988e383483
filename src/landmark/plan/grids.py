"""The regular moments at which a task takes its snapshots."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from landmark.plan.base import Problem, unknown_choice

HOUR_US = 3_600_000_000
DAY_US = 24 * HOUR_US

_HOURS = {"day": 24, "week": 168, "month": 24}
HOURS_PATTERN = r"([1-9]\d*) hours?"


def micros(days: float) -> int:
    return round(days * DAY_US)


@dataclass(frozen=True)
class Grid:
    """A monthly grid is a daily one that keeps the first of each month."""

    step_us: int
    is_monthly: bool


def grid(every: object) -> Grid:
    if hours := re.fullmatch(HOURS_PATTERN, str(every)):
        return Grid(int(hours[1]) * HOUR_US, is_monthly=False)
    if str(every) in _HOURS:
        return Grid(_HOURS[str(every)] * HOUR_US, is_monthly=every == "month")
    if every in ("N hours", "event", "episode"):
        raise Problem(f" is '{every}'. Give a period, such as `6 hours`, `day`, `week` or `month`.")
    raise Problem(unknown_choice(every, ["N hours", *_HOURS, "event", "episode"]))


@dataclass(frozen=True)
class Period:
    """The longest step that has every snapshot on a boundary, so that rounding down to it changes no result.

    It is regular where all tasks share one grid of that step.
    """

    step_us: int
    is_regular: bool


def period(grids_by_task: Sequence[Sequence[Grid]]) -> Period:
    """A task without a grid decides at any instant, which leaves nothing to round."""
    if not all(grids_by_task):
        return Period(1, is_regular=False)
    grids = [each for of_task in grids_by_task for each in of_task]
    steps = {each.step_us for each in grids}
    step = next(step for step in (min(steps), DAY_US, HOUR_US) if all(other % step == 0 for other in steps))
    return Period(step, is_regular=len(steps) == 1 and not any(each.is_monthly for each in grids))
