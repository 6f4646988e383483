"""Survival times as they stand now, for `landmark__labels`, by the rule that training applies at each cut-off."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from landmark.engines.warehouse import TIME, Warehouse, to_arrow
from landmark.learning.censoring import censor
from landmark.learning.data import days

SCHEMA = pa.schema(
    {
        "task": pa.string(),
        "customer_id": pa.string(),
        "episode_id": pa.string(),
        "as_of": TIME,
        "duration": pa.float64(),
        "event_observed": pa.bool_(),
    }
)

# As the macro `end_of_time`: it closes the interval of a fact that still stands.
_END_OF_TIME = "timestamp '9000-01-01 00:00:00'"
_SURVIVAL_TASKS = "select task from {tasks} as tasks where predicts_survival"

_ROWS = f"""
    with first_outcomes as (
        select task, customer_id, episode_id, as_of,
            min(case when not is_indeterminate then outcome_at end) as outcome_at,
            min(case when is_indeterminate then outcome_at end) as unclear_at
        from {{outcomes}} as outcomes
        where task in ({_SURVIVAL_TASKS}) and known_until = {_END_OF_TIME}
        group by task, customer_id, episode_id, as_of
    )
    select spine.task, spine.customer_id, spine.episode_id, spine.as_of, windows.label_start,
        least(windows.observed_through, windows.follow_up_end) as watched_until,
        first_outcomes.outcome_at, first_outcomes.unclear_at
    from {{spine}} as spine
    inner join {{windows}} as windows on spine.task = windows.task and spine.as_of = windows.as_of
    left join first_outcomes
        on spine.task = first_outcomes.task
        and spine.customer_id = first_outcomes.customer_id
        and spine.episode_id = first_outcomes.episode_id
        and spine.as_of = first_outcomes.as_of
    where spine.task in ({_SURVIVAL_TASKS}) and windows.observed_through is not null
"""


def follow(warehouse: Warehouse) -> Any:
    """The rows of survival tasks that have been followed for any time at all."""
    return warehouse.map_batches(_ROWS, _follow, SCHEMA) if warehouse.rows(_SURVIVAL_TASKS) else []


def _follow(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        rows = batch.to_pandas()
        duration, is_observed = censor(
            *(
                days(rows[name] - rows["label_start"])
                for name in ("outcome_at", "unclear_at", "watched_until")
            )
        )
        followed = rows.assign(duration=duration, event_observed=is_observed)
        yield from to_arrow(followed[is_observed | (duration > 0)], SCHEMA).to_batches()
