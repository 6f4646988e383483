"""What a task may predict beside its label: days until the outcome, its value, and survival."""

from dataclasses import replace

import pandas as pd

from landmark.learning.candidates import Choices, choose, objective_for
from landmark.learning.data import History
from landmark.learning.splits import Split
from landmark.learning.trees import LIFETIME, MEDIAN
from landmark.plan.labels import MIN_TO_JUDGE, MIN_TO_LEARN

_TARGETS = {"days_until": "duration", "value": "outcome_value"}


def head_sample(history: History, head: str, cutoff: pd.Timestamp) -> pd.DataFrame:
    """A head's rows at a cut-off, with its target as `label`. Days and value are learned given an outcome."""
    if head == "survival":
        return history.followed(cutoff)
    sample = history.labelled(cutoff).dropna(subset=["duration", _TARGETS[head]])
    return sample.assign(label=sample[_TARGETS[head]])


def choose_heads(history: History, catalog: pd.DataFrame, split: Split) -> dict[str, Choices]:
    """Choices for each head that the task asks for and has the outcomes to learn."""
    heads: dict[str, Choices] = {}
    for head in history.task.predict:
        known = head_sample(history, head, split.cutoff)
        if split.is_by_customer:
            is_held = known["customer"].isin(split.validation["customer"])
            train, validation = known[~is_held], known[is_held]
        else:
            train = head_sample(history, head, split.train_cutoff)
            validation = known[known["as_of"] >= split.train_cutoff]
        objective = {"days_until": MEDIAN, "survival": LIFETIME}.get(head) or objective_for(known)
        if _outcomes(train) >= MIN_TO_LEARN and _outcomes(validation) >= MIN_TO_JUDGE:
            heads[head] = choose(
                history, catalog, replace(split, train=train, validation=validation), objective
            )[0]
        elif _outcomes(known):
            heads[head] = Choices(objective, "constant")
    return heads


def _outcomes(sample: pd.DataFrame) -> int:
    return int(sample["is_observed"].sum()) if "is_observed" in sample else len(sample)
