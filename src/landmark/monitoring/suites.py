"""Which expectations run on which sample of the warehouse."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
import pyarrow as pa

from landmark.build import Build
from landmark.engines.warehouse import Warehouse
from landmark.monitoring.expectations import validate
from landmark.plan.expectations import Expectation
from landmark.plan.tasks import Task

SCHEMA = pa.schema(
    [
        ("suite", pa.string()),
        ("task", pa.string()),
        ("expectation", pa.string()),
        ("severity", pa.string()),
        ("is_declared", pa.bool_()),
        ("is_passed", pa.bool_()),
        ("detail", pa.string()),
        ("row_count", pa.int64()),
    ]
)

# The newest rows of each relation; a hash of the customer settles which of equally new ones.
SAMPLES = {
    "events": """
        with days as (
            select min(available_at) as opens_at,
                sum(count(*)) over (order by min(available_at) desc) - count(*) as newer_count
            from {events} as events
            group by cast(available_at as date)
        )
        select * from {events} as events
        where available_at >= (select min(opens_at) from days where newer_count < $size)
        order by available_at desc, md5(customer_id), event_time, event_id
    """,
    "attributes": "select * from {attributes} order by available_at desc, md5(customer_id), attribute",
    "episodes": "select * from {episodes} order by available_at desc, md5(customer_id), episode_id",
    "features": """
        select features.*
        from {features} as features
        inner join (select distinct customer_id, as_of from {spine} as spine where is_current) as scored
            on features.customer_id = scored.customer_id and features.as_of = scored.as_of
        order by features.as_of desc, md5(features.customer_id)
    """,
    "scores": """
        select task, customer_id, episode_id, as_of, eligible,
            score, tier, days_until, expected_value, survival_days,
            survival_exceeds_days, score_low, score_high, probability_alive, rank
        from {scores} as scores
        where task = $task
        order by as_of desc, md5(customer_id), episode_id
    """,
}


def _expect(name: str, **keys: Any) -> Expectation:
    return Expectation.model_validate({"type": f"expect_{name}", **keys})


def _unique(*columns: str, severity: str = "warning") -> Expectation:
    return _expect("compound_columns_to_be_unique", column_list=list(columns), severity=severity)


def _ordered(earlier: str, later: str) -> Expectation:
    return _expect(
        "column_pair_values_a_to_be_greater_than_b",
        column_A=later,
        column_B=earlier,
        or_equal=True,
        ignore_row_if="either_value_is_missing",
    )


# Events and attributes have only the user's own: the input layer has left out their faulty rows, and counted them.
BUILT_IN: dict[str, list[Expectation]] = {
    "events": [],
    "attributes": [],
    "episodes": [_unique("customer_id", "episode_id"), _ordered("started_at", "ended_at")],
    "features": [_unique("customer_id", "as_of"), _ordered("feature_max_available_at", "as_of")],
}


def _of_scores(task: Task) -> list[Expectation]:
    """A score that is missing, doubled or no probability must not be published."""
    expectations = [
        _expect("column_values_to_not_be_null", column="score", severity="error"),
        _unique("customer_id", "episode_id", "as_of", severity="error"),
    ]
    if task.is_binary:
        expectations.append(
            _expect("column_values_to_be_between", column="score", min_value=0, max_value=1, severity="error")
        )
    return expectations


def run(warehouse: Warehouse) -> Iterator[dict[str, Any]]:
    """A row for each expectation, of every suite that has rows to look at."""
    settings = Build.of(warehouse).settings
    suites: list[tuple[str, str | None, list[Expectation]]] = [
        (name, None, own) for name, own in BUILT_IN.items()
    ]
    for row in warehouse.rows("select task, definition from {tasks} as tasks order by task"):
        suites.append(("scores", row["task"], _of_scores(Task.from_json(row["definition"]))))

    size = int(settings.expectation_rows)
    for suite, task, built_in in suites:
        expectations = [*built_in, *settings.expectations.of(suite, task)]
        if not expectations:
            continue
        sample = warehouse.arrow(f"{SAMPLES[suite]} limit {size}", task=task, size=size)
        if not sample.num_rows:
            continue
        for position, result in enumerate(validate(_to_frame(sample), expectations)):
            yield result | {"suite": suite, "task": task, "is_declared": position >= len(built_in)}


def _to_frame(sample: pa.Table) -> pd.DataFrame:
    # pandas would hold decimals as objects, of which no mean or quantile can be expected.
    fields = [
        field.with_type(pa.float64()) if pa.types.is_decimal(field.type) else field for field in sample.schema
    ]
    return sample.cast(pa.schema(fields)).to_pandas()
