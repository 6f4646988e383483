"""Compares the inputs that earlier builds served with the same inputs as this build computes them."""

import json
import math
from collections import Counter
from collections.abc import Iterator
from datetime import timedelta
from typing import Any

import pyarrow as pa

from landmark.build import Build
from landmark.engines.warehouse import Warehouse
from landmark.loading.inputs import Inputs

SCHEMA = pa.schema(
    [
        ("task", pa.string()),
        ("feature", pa.string()),
        ("row_count", pa.int64()),
        ("changed_count", pa.int64()),
    ]
)
WATCHED = timedelta(days=35)

# Under another definition or declaration, a feature is meant to differ.
_SERVED = """
    select log.task, log.customer_id, log.episode_id, log.as_of, log.served_inputs as _served,
        log.recorded_at <= (select max(erased_at) from {erasures} as erasures) as _is_before_erasure
    from {score_log} as log
    inner join {spine} as spine
        on log.task = spine.task and log.customer_id = spine.customer_id
        and log.episode_id = spine.episode_id and log.as_of = spine.as_of
    inner join {models} as served_by on log.model_id = served_by.model_id
    inner join {task_status} as statuses on log.task = statuses.task
    inner join {models} as serving
        on statuses.model_id = serving.model_id
        and served_by.definition_version = serving.definition_version
        and served_by.declaration_version = serving.declaration_version
    where log.served_inputs is not null and log.dataset = $dataset and log.recorded_at between $since and $now
"""


def compare(warehouse: Warehouse) -> Iterator[dict[str, Any]]:
    """A row for each task and served feature: how many sampled rows were compared, and how many differ."""
    inputs = Inputs(warehouse)
    now = warehouse.rows("select now_at from {clock} as clock")[0]["now_at"]
    sql = inputs.select(_SERVED, inputs.catalog)
    compared: Counter[tuple[str, str]] = Counter()
    changed: Counter[tuple[str, str]] = Counter()
    for row in warehouse.rows(sql, dataset=Build.of(warehouse).dataset, since=now - WATCHED, now=now):
        for feature, served in json.loads(row["_served"]).items():
            if feature in inputs.catalog and not (
                row["_is_before_erasure"] and _reads_others(inputs, feature)
            ):
                compared[row["task"], feature] += 1
                changed[row["task"], feature] += not _is_same(served, row[feature])
    for (task, feature), count in compared.items():
        yield {"task": task, "feature": feature, "row_count": count, "changed_count": changed[task, feature]}


def _reads_others(inputs: Inputs, feature: str) -> bool:
    """Erasing one customer changes such a feature for everybody."""
    entry = inputs.catalog[feature]
    return entry["aggregate"] in ("popularity", "standing") or (
        entry["family"] == "product" and entry["source"] == "purchase lines"
    )


def _is_same(served: Any, recomputed: Any) -> bool:
    if isinstance(served, int | float) and isinstance(recomputed, float):
        return math.isclose(served, recomputed, rel_tol=1e-5, abs_tol=1e-6)
    return bool(served == recomputed)
