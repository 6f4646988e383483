"""The whole procedure as a build at one moment runs it, so that a backtest's fold is that build."""

from dataclasses import dataclass, replace

import pandas as pd

from landmark.learning.candidates import Choices, choose, objective_for, refit
from landmark.learning.data import History
from landmark.learning.scorer import Scorer
from landmark.learning.selection import select_inputs, without_date_markers
from landmark.learning.splits import Split, plan_split
from landmark.learning.trees import CHANCE


@dataclass(frozen=True)
class Procedure:
    """`validated` holds the candidates as fitted on the training block, from which the choices were made."""

    history: History
    catalog: pd.DataFrame
    split: Split
    choices: Choices
    validated: dict[str, Scorer]

    @classmethod
    def decide(cls, history: History, now: pd.Timestamp) -> "Procedure":
        catalog = select_inputs(history.catalog, history.task.families, history.task.lookback_days)
        split = plan_split(history, now)
        catalog = without_date_markers(history, catalog, split.development)
        objective = CHANCE if history.is_binary else objective_for(split.development)
        return cls(history, catalog, split, *choose(history, catalog, split, objective))

    def fit(self, sample: pd.DataFrame) -> dict[str, Scorer]:
        """Every candidate, refitted with the frozen choices."""
        return refit(self.history, self.catalog, sample, self.choices)

    def served(self, candidates: dict[str, Scorer]) -> Scorer:
        """The one that validation preferred, or the constant if that one could not be refitted."""
        return candidates.get(self.choices.served) or next(iter(candidates.values()))

    def restricted_to(self, catalog: pd.DataFrame) -> "Procedure":
        return replace(self, catalog=catalog)
