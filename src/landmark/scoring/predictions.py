"""Scores the spine's current rows with each task's serving model, a batch at a time."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from landmark.build import progress
from landmark.engines.warehouse import Warehouse
from landmark.loading.inputs import Inputs
from landmark.plan.tasks import Task
from landmark.scoring.serving_model import SCHEMA, ServingModel

LEVEL_ROWS = 100_000
WATCHED_ROWS = 100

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
        dense_rank() over (
            partition by spine.task
            order by spine.as_of desc, md5(spine.customer_id), case when tasks.per is null then spine.episode_id end
        ) <= ceil({WATCHED_ROWS} / coalesce(tasks.top_count, 1)) as is_watched
    from {{spine}} as spine
    inner join {{tasks}} as tasks on spine.task = tasks.task
    inner join {{task_status}} as statuses on spine.task = statuses.task
    where spine.is_current and statuses.model_id is not null
"""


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
    models = {due["task"]: _serving_model(warehouse, inputs, due) for due in serving}
    names = sorted({name for served in models.values() for name in served.model.inputs})

    def score(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            rows = pa.Table.from_batches([batch])
            for task in pc.unique(rows["task"]).to_pylist():
                yield from models[task].score(rows.filter(pc.equal(rows["task"], task)))

    return warehouse.map_batches(inputs.select(_CURRENT_ROWS, names), score, SCHEMA)


def _serving_model(warehouse: Warehouse, inputs: Inputs, due: dict[str, Any]) -> ServingModel:
    # XGBoost and scikit-learn take seconds to import, and a build may have nobody to score.
    from landmark.learning.model import Model
    from landmark.loading.samples import load_sample

    task, model_id, as_of = Task.from_json(due["definition"]), due["model_id"], due["as_of"]
    progress(f"{task.name}: scoring {due['row_count']:,} rows with {model_id}.")
    model = Model.from_json(due["model_json"])
    if (level := _published_level(warehouse, model_id, as_of)) is not None:
        return ServingModel(model_id, model, level)
    now = warehouse.value("select now_at from {this_run}")
    recent = load_sample(warehouse, inputs, task, now, LEVEL_ROWS, model.level_rows_from(as_of))
    return ServingModel(model_id, model, float(model.level(recent.data, as_of)))


def _published_level(warehouse: Warehouse, model_id: str, as_of: datetime) -> float | None:
    """A level depends on the model and the newest snapshot alone, so it is forecast once for each pair."""
    (published,) = warehouse.rows(
        """
        select max_by(level, recorded_at) as level
        from {score_log} as published
        where model_id = $model_id and as_of = $as_of and recorded_at <= (select now_at from {this_run})
        """,
        model_id=model_id,
        as_of=as_of,
    )
    return published["level"]
