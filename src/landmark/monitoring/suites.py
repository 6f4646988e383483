"""Which expectations run on which sample of the warehouse."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
import pyarrow as pa

from landmark.build import Build
from landmark.engines.warehouse import Warehouse
from landmark.monitoring.expectations import Declaration, validate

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
            score, tier, days_until, expected_value, survival_days
        from {scores} as scores
        where task = $task
        order by as_of desc, md5(customer_id), episode_id
    """,
}


def _filled(column: str) -> Declaration:
    return {"type": "expect_column_values_to_not_be_null", "column": column}


def _between(column: str, low: float, high: float | None = None) -> Declaration:
    bounds = {"min_value": low} | ({} if high is None else {"max_value": high})
    return {"type": "expect_column_values_to_be_between", "column": column, **bounds}


def _unique(*columns: str) -> Declaration:
    return {"type": "expect_compound_columns_to_be_unique", "column_list": list(columns)}


def _ordered(earlier: str, later: str) -> Declaration:
    return {
        "type": "expect_column_pair_values_a_to_be_greater_than_b",
        "column_A": later,
        "column_B": earlier,
        "or_equal": True,
        "ignore_row_if": "either_value_is_missing",
    }


BUILT_IN: dict[str, list[Declaration]] = {
    "events": [_filled("event_type"), _filled("event_time"), _ordered("event_time", "available_at")],
    "attributes": [_filled("customer_id"), _filled("valid_from")],
    "episodes": [_unique("customer_id", "episode_id"), _ordered("started_at", "ended_at")],
    "features": [_unique("customer_id", "as_of"), _ordered("feature_max_available_at", "as_of")],
}


def _of_scores(kind: str) -> list[Declaration]:
    """A score that is missing, doubled or no probability must not be published."""
    expectations = [_filled("score"), _unique("customer_id", "episode_id", "as_of")]
    if kind == "binary":
        expectations.append(_between("score", 0, 1))
    return [{**expectation, "severity": "error"} for expectation in expectations]


def run(warehouse: Warehouse) -> Iterator[dict[str, Any]]:
    """A row for each expectation, of every suite that has rows to look at."""
    settings = Build.of(warehouse).settings
    suites: list[tuple[str, str | None, list[Declaration]]] = [
        (name, None, own) for name, own in BUILT_IN.items()
    ]
    for row in warehouse.rows("select task, kind from {tasks} as tasks order by task"):
        suites.append(("scores", row["task"], _of_scores(row["kind"])))

    size = int(settings.expectation_rows)
    for suite, task, built_in in suites:
        sample = warehouse.arrow(f"{SAMPLES[suite]} limit {size}", task=task, size=size)
        if not sample.num_rows:
            continue
        declared = [
            {"type": each.type, "severity": each.severity, **each.arguments}
            for each in settings.expectations.of(suite, task)
        ]
        for position, result in enumerate(validate(_to_frame(sample), [*built_in, *declared])):
            yield result | {"suite": suite, "task": task, "is_declared": position >= len(built_in)}


def _to_frame(sample: pa.Table) -> pd.DataFrame:
    # pandas would hold decimals as objects, of which no mean or quantile can be expected.
    fields = [
        field.with_type(pa.float64()) if pa.types.is_decimal(field.type) else field for field in sample.schema
    ]
    return sample.cast(pa.schema(fields)).to_pandas()
