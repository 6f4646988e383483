"""The last words of a build: what was scored, and where to look."""

import json
from pathlib import Path
from typing import Any

from landmark.build import Build, progress
from landmark.engines.warehouse import Warehouse
from landmark.state.places import report_path

_METRICS = {"roc_auc": "AUC", "mae": "MAE", "map_at_10": "MAP@10"}

_TASKS = """
    select
        statuses.task,
        statuses.status,
        statuses.message,
        statuses.model_id,
        models.needs_new_holdout,
        scored.row_count,
        scored.as_of,
        tested.metric,
        tested.value
    from {task_status} as statuses
    inner join {tasks} as tasks on statuses.task = tasks.task
    left join {models} as models on statuses.model_id = models.model_id
    left join (
        select task, count(*) as row_count, max(as_of) as as_of from {new_scores} as scores group by task
    ) as scored on statuses.task = scored.task
    left join {metrics} as tested
        on statuses.task = tested.task
        and tested.is_served
        and tested.split = 'test'
        and tested.metric in ('mae', case when tasks.per is null then 'roc_auc' else 'map_at_10' end)
    order by statuses.task
"""


def summarise(warehouse: Warehouse, exports: Path | None) -> None:
    """`exports` is the folder that was written, or None for a build dated in the past."""
    build = Build.of(warehouse)
    lines = ["Results on the simulated demo shop:" if build.is_demo else "Results:"]
    verdicts = json.loads(warehouse.value("select verdicts from {report} as report"))
    for task in warehouse.rows(_TASKS):
        lines.append(f"  {task['task']}: {_outcome(task)}")
        if task["model_id"] and task["task"] in verdicts:
            lines.append(f"    {verdicts[task['task']]}")
    alerts = warehouse.rows("select kind, message from {alerts} order by kind, subject")
    lines += [f"Warning ({alert['kind']}): {alert['message']}" for alert in alerts]
    if exports:
        lines.append(f"Scores: the table landmark__scores, and {exports / 'landmark__scores.parquet'}")
        lines.append(
            f"One row for each customer: landmark__customers, and {exports / 'landmark__customers.parquet'}"
        )
    else:
        lines.append(
            "Scores: the table landmark__scores only. This build is dated before the last one or in the future, so "
            "the history and the exports were left alone. Other data needs a landmark_dataset of its own."
        )
    if build.settings.publish and (build.not_published or not exports):
        reason = build.not_published or "this build is not part of the history"
        lines.append(f"Nothing was written to {build.settings.publish.place}: {reason}.")
    lines.append(f"Report: {report_path(build)}")
    progress("\n".join(lines))


def _outcome(task: dict[str, Any]) -> str:
    if task["model_id"] is None:
        return f"not scored. {task['message']}"
    outcome = "nobody to score now"
    if task["row_count"]:
        outcome = f"scored {task['row_count']:,} rows as of {task['as_of']:%Y-%m-%d %H:%M}"
    if task["value"] is not None:
        outcome += f"; test {_METRICS[task['metric']]} {task['value']:.3f}"
    if task["needs_new_holdout"]:
        outcome += " (an earlier version saw this test period, so the figure may flatter)"
    return outcome + (f". {task['message']}" if task["status"] == "quarantined" else ".")
