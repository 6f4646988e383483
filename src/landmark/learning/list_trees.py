"""Trees for a task with `per`, in two steps: whether a customer takes any candidate, and if so which.

Most lists of a shop with occasional buyers have no outcome at all. Trees that are grown on those too spend their splits
on who comes back, which changes no list's order.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from landmark.learning.calibration import fit_intercept
from landmark.learning.data import History
from landmark.learning.splits import evidence
from landmark.learning.trees import CHANCE, Growth, Trees, fit_trees
from landmark.plan.labels import MIN_TO_LEARN

_ROUNDS = 60


@dataclass(frozen=True)
class ListTrees(Trees):
    """Its own trees give a candidate's chance if any is taken, and `taking` the chance of that. The score is their product.

    `intercepts` centre the trees alone, and the linear model alone.
    """

    taking: Trees
    intercepts: list[float]

    def margin(self, frame: pd.DataFrame) -> np.ndarray:
        intercept = np.interp(self.growth.linear_share, [0, 1], self.intercepts)
        return logit(expit(super().margin(frame) + intercept) * expit(self.taking.margin(frame)))

    def contributions(self, frame: pd.DataFrame) -> np.ndarray:
        parts = super().contributions(frame).copy()
        names = [each.name for each in self.inputs]
        parts[:, [names.index(each.name) for each in self.taking.inputs]] += self.taking.contributions(frame)
        return parts

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {"taking": self.taking.to_dict(), "intercepts": self.intercepts}

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "ListTrees":
        own, taking = Trees.from_dict(stored), Trees.from_dict(stored["taking"])
        return cls(**vars(own), taking=taking, intercepts=stored["intercepts"])


def of_takers(sample: pd.DataFrame) -> pd.DataFrame:
    """The lists in which something was taken."""
    return sample[sample.groupby("list")["label"].transform("max") == 1]


def has_two_steps(sample: pd.DataFrame) -> bool:
    """Whether each step has enough to learn from."""
    return min(evidence(_lists(sample)), evidence(of_takers(sample))) >= MIN_TO_LEARN


def with_taking(trees: Trees, history: History, catalog: pd.DataFrame, sample: pd.DataFrame) -> Trees:
    """`trees` were grown on the sample's takers. The first step reads only what all of a list's rows share."""
    is_shared = (catalog["relation"] == "landmark__features") & catalog["feature"].isin(
        [each.name for each in trees.inputs]
    )
    taking = fit_trees(history, catalog[is_shared], _lists(sample), CHANCE, Growth(rounds=_ROUNDS))
    if taking is None:
        return trees
    takers = of_takers(sample)
    frame = history.inputs(takers, [each.name for each in trees.inputs])
    ends = (replace(trees, growth=replace(trees.growth, linear_share=share)) for share in (0, 1))
    intercepts = [fit_intercept(takers, each.margin(frame)) for each in ends]
    return ListTrees(**vars(trees), taking=taking, intercepts=intercepts)


def _lists(sample: pd.DataFrame) -> pd.DataFrame:
    """A row for each list, whose label says if anything in it was taken."""
    return sample.assign(label=sample.groupby("list")["label"].transform("max")).drop_duplicates("list")
