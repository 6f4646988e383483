"""One task's rows for the learning library: whole customers, sampled in SQL and reweighted."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd

from landmark.engines.warehouse import Warehouse
from landmark.learning.data import TaskData
from landmark.loading.inputs import Inputs
from landmark.plan.settings import Settings
from landmark.plan.tasks import Task

# Memory grows with rows times inputs, so past this many inputs the cap on rows shrinks in proportion.
_WIDE = 60
# A customer's candidates say much the same, so a task with `per` takes this share of the cap.
_LIST_SHARE = 0.5

_HASHES = 16**8
_IS_SAMPLED = """
    task = $task and as_of >= $since
    and md5(concat('sample|', customer_id, case when $is_by_list then cast(as_of as string) else '' end)) < $hash_limit
"""

_ROWS = f"""
    select
        spine.task,
        spine.customer_id,
        spine.episode_id,
        spine.as_of,
        cast($weight as double) as weight,
        coalesce(treatments.is_treated, false) as is_treated,
        coalesce(treatments.is_held_out, false) as is_held_out
    from (select * from {{spine}} where is_on_grid and {_IS_SAMPLED}) as spine
    left join {{treatments}} as treatments
        on spine.task = treatments.task
        and spine.customer_id = treatments.customer_id
        and spine.episode_id = treatments.episode_id
        and spine.as_of = treatments.as_of
"""


@dataclass(frozen=True)
class Sample:
    data: TaskData
    rate: float


def max_rows(settings: Settings, inputs: Inputs, task: Task) -> int:
    """The most rows that the task trains on."""
    share = _LIST_SHARE if task.label.per else 1
    return int(share * settings.max_training_rows / max(len(inputs.of(task)) / _WIDE, 1))


def load_sample(
    warehouse: Warehouse,
    inputs: Inputs,
    task: Task,
    now: datetime,
    max_rows: int,
    since: datetime | None = None,
) -> Sample:
    """About `max_rows` of the task's rows at most. A smaller sample's customers are all in a larger one.

    A task with `per` draws customers afresh at each snapshot, since one list of theirs has so many rows.
    Without `since` the rows are for training: the whole history, with outcomes if survival needs them.
    """
    values: dict[str, Any] = {"task": task.name, "since": since or datetime(1000, 1, 1)}
    (counted,) = warehouse.rows(
        "select count(*) as row_count from {spine} where is_on_grid and task = $task and as_of >= $since",
        **values,
    )
    rate = min(1.0, max_rows / max(counted["row_count"], 1))
    # An md5 is uniform, so a hex number has its share of the range sorting below it.
    values |= {"hash_limit": f"{int(rate * _HASHES):08x}" if rate < 1 else "g", "weight": 1 / rate}
    values["is_by_list"] = bool(task.label.per)

    def sampled(relation: str) -> pd.DataFrame:
        return warehouse.frame(f"select * from {{{relation}}} where {_IS_SAMPLED}", **values)

    survival = {}
    if since is None and "survival" in task.predict:
        watermarks = warehouse.frame("select * from {task_watermarks} where task = $task", **values)
        survival = {"outcomes": sampled("outcomes"), "watermarks": watermarks}
    rows = warehouse.frame(inputs.select(_ROWS, inputs.of(task)), **values)
    if task.label.per:
        rows["missed_count"] = 0 if since else _missed_counts(rows, sampled("missed_candidates"))
    data = TaskData(
        task=task,
        catalog=warehouse.frame("select * from {catalog} order by feature"),
        rows=rows,
        label_versions=sampled("label_versions"),
        now=pd.Timestamp(now),
        **survival,
    )
    return Sample(data, rate)


def _missed_counts(rows: pd.DataFrame, missed: pd.DataFrame) -> np.ndarray:
    key = ["customer_id", "as_of"]
    counts = rows[key].merge(missed.astype(rows[key].dtypes.to_dict()), how="left", on=key)["missed_count"]
    return counts.to_numpy(float, na_value=0)
