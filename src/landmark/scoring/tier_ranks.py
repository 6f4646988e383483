"""The ranks that each tier takes among a task's new scores. `landmark__new_scores` ranks the rows."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from landmark.engines.warehouse import Warehouse
from landmark.learning.tiers import TIERS, tier_ends
from landmark.plan.tasks import Task

SCHEMA = pa.schema(
    {"task": pa.string(), "tier": pa.string(), "first_rank": pa.int64(), "last_rank": pa.int64()}
)

_TASKS = """
    select tasks.definition, models.threshold
    from {tasks} as tasks
    inner join (select distinct task, model_id from {predictions} as predictions) as scored on tasks.task = scored.task
    inner join {models} as models on scored.model_id = models.model_id
    order by tasks.task
"""


def tier_ranks(warehouse: Warehouse) -> Iterator[dict[str, Any]]:
    """A row for each tier that has any rows. Rank 1 is the highest score, and a numeric task has no tiers."""
    for row in warehouse.rows(_TASKS):
        task = Task.from_json(row["definition"])
        if task.is_binary:
            scores = warehouse.arrow(
                "select score from {predictions} as predictions where task = $task", task=task.name
            )
            # A missing score is for the gate to name.
            ends = tier_ends(
                np.nan_to_num(scores["score"].to_numpy()),
                task.recall,
                None if task.decided == "grid" else row["threshold"],
            )
            for tier, (rows_above, end) in zip(TIERS, pairwise([0, *ends]), strict=True):
                if end > rows_above:
                    yield {"task": task.name, "tier": tier, "first_rank": rows_above + 1, "last_rank": end}
