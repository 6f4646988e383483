"""A trained model: how it predicts, and how it is stored."""

import json
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from landmark.learning.buying import Buying
from landmark.learning.data import History, TaskData
from landmark.learning.reasons import top_reasons
from landmark.learning.scorer import Scorer
from landmark.learning.spread import Spread
from landmark.learning.survival import Hazards
from landmark.learning.tables import PREDICTIONS

FORMAT_VERSION = 2
_TIMES = ("cutoff_at", "last_as_of", "test_from")
# Contributions take memory by rows times inputs, so a large batch is scored in parts.
_ROWS_AT_ONCE = 20_000


@dataclass(frozen=True)
class Model:
    """`is_absent` means that the score is the chance of no outcome, as in inactivity churn.

    `threshold` is the lowest score that was likely in validation. Each snapshot has its own, so it is used only for a
    handful of lines or episodes.
    """

    scorer: Scorer
    heads: dict[str, Scorer]
    threshold: float | None
    is_absent: bool
    cutoff_at: pd.Timestamp
    last_as_of: pd.Timestamp
    test_from: pd.Timestamp | None
    treated_share: float
    reference: dict[str, Any]
    spread: Spread | None = None
    buying: Buying | None = None
    hazards: Hazards | None = None

    @property
    def predictor(self) -> str:
        return self.scorer.name

    @property
    def inputs(self) -> list[str]:
        names = {name for scorer in (self.scorer, *self.heads.values()) for name in scorer.inputs}
        return sorted(names.union(each.name for each in (self.buying.own[:3] if self.buying else [])))

    def level_rows_from(self, as_of: pd.Timestamp) -> pd.Timestamp:
        return self.scorer.level_rows_from(pd.Timestamp(as_of))

    def level(self, data: TaskData, as_of: pd.Timestamp) -> float:
        """The seasonal correction at `as_of`. A sample of customers from `level_rows_from` on is enough."""
        return self.scorer.levels(History(data), [pd.Timestamp(as_of)])[0]

    def predict(self, batch: pa.RecordBatch | pa.Table | pd.DataFrame, level: float = 0.0) -> pa.Table:
        """Row for row; no row's prediction depends on the others. A missing input counts as NULL."""
        frame = batch if isinstance(batch, pd.DataFrame) else batch.to_pandas()
        parts = (frame.iloc[start : start + _ROWS_AT_ONCE] for start in range(0, len(frame), _ROWS_AT_ONCE))
        return pa.Table.from_batches([self._predict(part, level) for part in parts], PREDICTIONS)

    def head_predictions(self, frame: pd.DataFrame, score: np.ndarray) -> dict[str, np.ndarray]:
        heads = {name: head.score(frame) for name, head in self.heads.items()}
        unasked = np.full(len(frame), np.nan)
        longest, chance = self.scorer.label_days, 1 - score if self.is_absent else score
        median, exceeds = heads.get("survival", unasked), unasked
        if self.hazards:
            median = self.hazards.median(chance, median)
            exceeds = np.where(np.isnan(median), self.hazards.edges[-1], np.nan)
        return {
            "days_until": np.clip(heads.get("days_until", unasked), 0, longest),
            "expected_value": chance * heads.get("value", unasked),
            "survival_days": median,
            "survival_exceeds_days": exceeds,
        }

    def _predict(self, frame: pd.DataFrame, level: float) -> pa.RecordBatch:
        score = self.scorer.score(frame, level)
        unasked = np.full(len(frame), np.nan)
        low, high = self.spread.ends(score) if self.spread else (unasked, unasked)
        alive = self.buying.alive(frame) if self.buying else unasked
        columns = {"score": score, "score_low": low, "score_high": high, "probability_alive": alive}
        columns |= self.head_predictions(frame, score)
        arrays = {name: pa.array(values, from_pandas=True) for name, values in columns.items()}
        return pa.RecordBatch.from_pydict(
            arrays | top_reasons(self.scorer, frame, self.reference), PREDICTIONS
        )

    def to_json(self) -> str:
        scorers = {
            "scorer": self.scorer.to_dict(),
            "heads": {name: each.to_dict() for name, each in self.heads.items()},
            "spread": self.spread and asdict(self.spread),
            "buying": self.buying and self.buying.to_dict(),
            "hazards": self.hazards and asdict(self.hazards),
        }
        return json.dumps(
            {"format_version": FORMAT_VERSION} | vars(self) | scorers, default=pd.Timestamp.isoformat
        )

    @classmethod
    def from_json(cls, text: str) -> "Model":
        stored = json.loads(text)
        if (version := stored.pop("format_version")) > FORMAT_VERSION:
            raise ValueError(
                f"This model has format {version}, from a newer Landmark. Upgrade Landmark to use it."
            )
        stored["scorer"] = Scorer.from_dict(stored["scorer"])
        stored["heads"] = {name: Scorer.from_dict(each) for name, each in stored["heads"].items()}
        for name, read in (
            ("spread", lambda each: Spread(**each)),
            ("buying", Buying.from_dict),
            ("hazards", lambda each: Hazards(**each)),
        ):
            stored[name] = stored.get(name) and read(stored[name])
        return cls(**stored | {name: stored[name] and pd.Timestamp(stored[name]) for name in _TIMES})
