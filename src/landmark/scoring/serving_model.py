"""A model ready to score: what it makes of a batch of rows. Spark sends it to its workers."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

from landmark.engines.warehouse import TIME
from landmark.learning.tables import PREDICTIONS

if TYPE_CHECKING:
    from landmark.learning.model import Model

_KEY = pa.schema({"task": pa.string(), "customer_id": pa.string(), "episode_id": pa.string(), "as_of": TIME})
_TRACE = pa.schema({"model_id": pa.string(), "level": pa.float64(), "served_inputs": pa.string()})
SCHEMA = pa.schema([*_KEY, *PREDICTIONS, *_TRACE, ("run_id", pa.string())])


@dataclass(frozen=True)
class ServingModel:
    model_id: str
    model: "Model"
    level: float

    def score(self, rows: pa.Table) -> Iterator[pa.RecordBatch]:
        """A row that this model has published keeps its level, so its score does not wander."""
        levels = rows["published_level"].fill_null(self.level)
        for level in pc.unique(levels).to_pylist():
            alike = rows.filter(pc.equal(levels, level))
            predictions = self.model.predict(alike, level=level)
            trace = [pa.repeat(self.model_id, len(alike)), pa.repeat(level, len(alike)), self._served(alike)]
            columns = [*alike.select(_KEY.names).columns, *predictions.columns, *trace, alike["_run_id"]]
            yield from pa.table(columns, names=SCHEMA.names).cast(SCHEMA).to_batches()

    def _served(self, rows: pa.Table) -> pa.Array:
        watched = iter(rows.filter(rows["is_watched"]).select(self.model.inputs).to_pylist())
        flags = rows["is_watched"].to_pylist()
        return pa.array([json.dumps(next(watched, {})) if flag else None for flag in flags], pa.string())
