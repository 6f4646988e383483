"""The columns of `landmark__customers`: which of each task's results it shows, and under what names."""

import re
from collections import Counter
from collections.abc import Sequence

from landmark.plan.columns import column_names
from landmark.plan.tasks import Task

# With the longest result's name, a column stays within Postgres's 63 characters.
_LONGEST_PREFIX = 44
_HEADS = {"days_until": "days_until", "value": "expected_value", "survival": "survival_days"}


def customer_columns(tasks: Sequence[Task]) -> list[dict[str, str]]:
    """They follow from the declarations alone, so the table keeps its shape while a task waits for data."""
    prefixes = _prefixes([task.name for task in tasks])
    return [
        {"task": task.name, "result": result, "name": f"{prefixes[task.name]}_{result}"}
        for task in tasks
        for result in _results(task)
    ]


def _results(task: Task) -> list[str]:
    has_episodes = task.decided != "grid" or bool(task.population.episode)
    return [
        *(["first", "list"] if task.label.per else []),
        *(["episode_id"] if has_episodes else []),
        "score",
        *(["tier"] if task.is_binary else ["score_low", "score_high"]),
        *(_HEADS[head] for head in task.predict),
        *(["probability_alive"] if task.is_about_buying else []),
        "reason",
        *(["eligible"] if task.targeting.model_fields_set else []),
        "as_of",
    ]


def _prefixes(names: list[str]) -> dict[str, str]:
    """A task's name in snake case, with a suffix only where two would be alike or one cannot start a name."""
    plain = {name: re.sub("[^a-z0-9]+", "_", name.lower()).strip("_")[:_LONGEST_PREFIX] for name in names}
    counts = Counter(plain.values())
    unclear = [name for name, each in plain.items() if counts[each] > 1 or not each[:1].isalpha()]
    return plain | {name: _shortened(each) for name, each in column_names(unclear, ()).items()}


def _shortened(name: str) -> str:
    start, _, suffix = name.rpartition("_")
    return name if len(name) <= _LONGEST_PREFIX else f"{start[: _LONGEST_PREFIX - len(suffix) - 1]}_{suffix}"
