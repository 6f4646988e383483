"""Scores the spine's current rows with each task's serving model, a batch at a time."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.compute as pc

from landmark.build import progress
from landmark.engines.warehouse import TIME, Warehouse
from landmark.learning.tables import PREDICTIONS
from landmark.serving.inputs import Inputs

if TYPE_CHECKING:
    from landmark.learning.model import Model

LEVEL_ROWS = 100_000
WATCHED_ROWS = 100

_KEY = pa.schema({"task": pa.string(), "customer_id": pa.string(), "episode_id": pa.string(), "as_of": TIME})
_TRACE = pa.schema({"model_id": pa.string(), "level": pa.float64(), "served_inputs": pa.string()})
SCHEMA = pa.schema([*_KEY, *PREDICTIONS, *_TRACE, ("run_id", pa.string())])

_CURRENT_ROWS = f"""
    select
        spine.task,
        spine.customer_id,
        spine.episode_id,
        spine.as_of,
        (
            select max_by(published.level, published.recorded_at)
            from {{score_log}} as published
            where published.model_id = statuses.model_id
                and published.customer_id = spine.customer_id
                and published.episode_id = spine.episode_id
                and published.as_of = spine.as_of
                and published.recorded_at <= (select now_at from {{this_run}})
        ) as published_level,
        (select run_id from {{this_run}}) as _run_id,
        row_number() over (
            partition by spine.task order by spine.as_of desc, md5(spine.customer_id), spine.episode_id
        ) <= {WATCHED_ROWS} as is_watched
    from {{spine}} as spine
    inner join {{task_status}} as statuses on spine.task = statuses.task
    where spine.is_current and statuses.model_id is not null
"""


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


def score_tasks(warehouse: Warehouse) -> Any:
    serving = warehouse.rows(
        """
        select tasks.task, tasks.definition, models.model_id, models.model_json, due.as_of, due.row_count
        from {task_status} as statuses
        inner join {tasks} as tasks on statuses.task = tasks.task
        inner join {models} as models on statuses.model_id = models.model_id
        inner join (
            select task, max(as_of) as as_of, count(*) as row_count
            from {spine}
            where is_current
            group by task
        ) as due on statuses.task = due.task
        order by tasks.task
        """
    )
    if not serving:
        return []

    inputs = Inputs(warehouse)
    models = {task["task"]: _serving_model(warehouse, inputs, task) for task in serving}
    names = sorted({name for served in models.values() for name in served.model.inputs})

    def score(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            rows = pa.Table.from_batches([batch])
            for task in pc.unique(rows["task"]).to_pylist():
                yield from models[task].score(rows.filter(pc.equal(rows["task"], task)))

    return warehouse.map_batches(inputs.select(_CURRENT_ROWS, names), score, SCHEMA)


def _serving_model(warehouse: Warehouse, inputs: Inputs, task: dict[str, Any]) -> ServingModel:
    # XGBoost and scikit-learn take seconds to import, and a build may have nobody to score.
    from landmark.learning.model import Model
    from landmark.serving.samples import load_sample

    progress(f"{task['task']}: scoring {task['row_count']:,} rows with {task['model_id']}.")
    model = Model.from_json(task["model_json"])
    if (level := _published_level(warehouse, task)) is not None:
        return ServingModel(task["model_id"], model, level)
    (run,) = warehouse.rows("select now_at from {this_run}")
    since = model.level_rows_from(task["as_of"])
    recent = load_sample(warehouse, inputs, json.loads(task["definition"]), run["now_at"], LEVEL_ROWS, since)
    return ServingModel(task["model_id"], model, float(model.level(recent.data, task["as_of"])))


def _published_level(warehouse: Warehouse, task: dict[str, Any]) -> float | None:
    """A level depends on the model and the newest snapshot alone, so it is forecast once for each pair."""
    (published,) = warehouse.rows(
        """
        select max_by(level, recorded_at) as level
        from {score_log} as published
        where model_id = $model_id and as_of = $as_of and recorded_at <= (select now_at from {this_run})
        """,
        **task,
    )
    return published["level"]
