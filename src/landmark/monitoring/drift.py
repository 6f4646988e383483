"""Compares the rows being scored with earlier weeks: their features, their scores and their categories."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import pandas as pd
import pyarrow as pa

from landmark.engines.warehouse import Warehouse
from landmark.loading.inputs import Inputs
from landmark.monitoring.stability import assess, assess_scores
from landmark.plan.tasks import Task

SCHEMA = pa.schema(
    [
        ("task", pa.string()),
        ("feature", pa.string()),
        ("source", pa.string()),
        ("status", pa.string()),
        ("psi", pa.float64()),
        ("psi_limit", pa.float64()),
        ("missing_share", pa.float64()),
        ("unseen_count", pa.int64()),
        ("unseen_values", pa.string()),
    ]
)

SAMPLE_CUSTOMERS = 2_000
# The newest weeks are not a reference, so that a change does not hide itself.
SKIPPED_WEEKS = 4
REFERENCE_WEEKS = 9
# In a column with more categories than this, such as a product code, a few new ones are ordinary.
FEW_CATEGORIES = 100
ORDINARY_UNSEEN_SHARE = 0.05
WEEK = timedelta(weeks=1)

Row = dict[str, Any]

_TASKS = """
    select tasks.definition,
        scored.newest_as_of, scored.customer_count, scored.row_count,
        models.model_json, models.reference, models.cutoff_at
    from {tasks} as tasks
    inner join (
        select task, max(as_of) as newest_as_of, count(distinct customer_id) as customer_count,
            count(*) as row_count
        from {spine} as spine
        where is_current
        group by task
    ) as scored on tasks.task = scored.task
    left join {task_status} as statuses on tasks.task = statuses.task
    left join {models} as models on statuses.model_id = models.model_id
    order by tasks.task
"""

_FIRST_DAYS = """
    select feed, min(event_day) as first_day from {feed_days} as feed_days where not is_episode group by feed
"""

# Each customer's last row in each week, for the same customers in all weeks.
_WEEKS = """
    select task, customer_id, episode_id, as_of, _weeks_back
    from (select *, case {weeks} end as _weeks_back from {{spine}} as spine where task = $task) as dated
    where _weeks_back is not null and md5(customer_id) <= $last_hash
    qualify row_number() over (partition by _weeks_back, customer_id order by as_of desc, md5(customer_id || episode_id)) = 1
"""


@dataclass(frozen=True)
class _Scored:
    """A task's current rows and, where a model serves it, what the registry holds of that model."""

    task: Task
    newest_as_of: datetime
    customer_count: int
    row_count: int
    model_json: str | None
    reference: str | None
    cutoff_at: datetime | None


def measure(warehouse: Warehouse) -> Iterator[Row]:
    """A row for each task and feature, and one with no feature for the task's scores."""
    inputs = Inputs(warehouse)
    first_days = {row["feed"]: row["first_day"] for row in warehouse.rows(_FIRST_DAYS)}
    for row in warehouse.rows(_TASKS):
        task = Task.from_json(row.pop("definition"))
        scored = _Scored(task, **row)
        features = _features_of(task, inputs)
        first_week = _first_reference_week(scored)
        current, *earlier = _sample_weeks(warehouse, inputs, scored, first_week, features)
        learned = json.loads(scored.reference or "{}").get("inputs", {})
        reference_end = scored.newest_as_of - first_week * WEEK

        for feature in features:
            name = feature["feature"]
            references = (week[name] for week in earlier)
            history_days = (reference_end - _first_day(feature, first_days)).days
            verdict = assess(current[name], references, compare_values=_is_steady(feature, history_days))
            yield {
                "task": task.name,
                "feature": name,
                "source": feature["source"],
                "missing_share": current[name].isna().mean() if len(current) else None,
                **vars(verdict),
                **_unseen(warehouse, inputs, scored, name, learned.get(name, {})),
            }
        if scored.model_json and len(current):
            scores = _scores(scored.model_json, [current, *earlier])
            verdict = assess_scores(next(scores), scores, is_probability=task.is_binary)
            yield {"task": task.name, **vars(verdict)}


def _features_of(task: Task, inputs: Inputs) -> list[Row]:
    """A standing is a rank, which cannot drift, and is empty wherever an episode has few peers."""
    has_episodes = task.decided != "grid" or task.population.episode
    return [
        feature
        for feature in inputs.catalog.values()
        if (not task.families or feature["family"] in task.families)
        and feature["aggregate"] != "standing"
        and (
            feature["relation"] == "landmark__features"
            or (task.label.per if feature["source"] == "candidates" else has_episodes)
        )
    ]


def _first_day(feature: Row, first_days: dict[str, datetime]) -> datetime:
    """When the event types behind a feature began or, if it names none, any events."""
    own = [first_days[feed] for feed in _event_types(feature) if feed in first_days]
    return min(own or first_days.values(), default=datetime.max)


def _event_types(feature: Row) -> list[str]:
    return [] if feature["aggregate"] == "supplied" else json.loads(feature["definition"]).get("events", [])


def _is_steady(feature: Row, history_days: int) -> bool:
    """Whether a feature should look alike from week to week.

    Tenure, recency and all-time totals grow, as does a window that the history has not filled yet. Dates draw
    near, actions follow the business's own calendar, what is popular comes and goes, and last year had its seasons.
    """
    if (
        feature["family"] == "actions"
        or feature["aggregate"] == "popularity"
        or feature["feature"] == "purchase_days_year_ago"
    ):
        return False
    if feature["aggregate"] == "value":
        return json.loads(feature["definition"]).get("type") != "date"
    return feature["window_days"] is not None and feature["window_days"] <= history_days


def _first_reference_week(scored: _Scored) -> int:
    """Weeks that the serving model never saw are no reference for it, however long it serves."""
    model_age = scored.newest_as_of - (scored.cutoff_at or scored.newest_as_of)
    return max(SKIPPED_WEEKS, math.ceil(model_age / WEEK))


def _sample_weeks(
    warehouse: Warehouse, inputs: Inputs, scored: _Scored, first_week: int, features: list[Row]
) -> list[pd.DataFrame]:
    """The newest week, then each reference week that has rows, nearest first."""
    weeks = [0, *range(first_week, first_week + REFERENCE_WEEKS)]
    cases = " ".join(f"when as_of <= $week_{week} and as_of > $week_{week + 1} then {week}" for week in weeks)
    ends = {f"week_{week}": scored.newest_as_of - week * WEEK for week in range(weeks[-1] + 2)}
    share = min(SAMPLE_CUSTOMERS / scored.customer_count, 1)
    sample = warehouse.frame(
        inputs.select(_WEEKS.format(weeks=cases), [feature["feature"] for feature in features]),
        task=scored.task.name,
        last_hash=f"{int(share * 0xFFFFFFFF):08x}g",
        **ends,
    )
    by_week = dict(list(sample.groupby("_weeks_back")))
    return [by_week.pop(0, sample[:0]), *by_week.values()]


def _scores(model_json: str, weeks: list[pd.DataFrame]) -> Iterator[pd.Series]:
    """One model scores every week, so that retraining is not mistaken for drift."""
    from landmark.learning.model import Model

    scorer = Model.from_json(model_json).scorer
    return (pd.Series(scorer.score(week, 0.0)) for week in weeks)


def _unseen(warehouse: Warehouse, inputs: Inputs, scored: _Scored, feature: str, learned: Row) -> Row:
    """The scored rows, all of them, whose category the serving model has not learned."""
    if "seen" not in learned:
        return {}
    current = (
        "select task, customer_id, episode_id, as_of from {spine} as spine where task = $task and is_current"
    )
    column = warehouse.quote(feature)
    counts = warehouse.frame(
        f"""
        select {column} as category, count(*) as row_count
        from ({inputs.select(current, [feature])}) as scored
        where {column} is not null
        group by {column}
        order by row_count desc, category
        """,
        task=scored.task.name,
    )
    unseen = counts[~counts["category"].isin(learned["seen"])]
    is_long_tailed = len(learned["seen"]) > FEW_CATEGORIES
    if is_long_tailed:
        # A model remembers only its commonest categories, so among many only a common new one is news.
        unseen = unseen[unseen["row_count"] > ORDINARY_UNSEEN_SHARE * scored.row_count]
    examples = [category[:40] for category in unseen["category"][:3]] + ["..."] * (len(unseen) > 3)
    return {"unseen_count": int(unseen["row_count"].sum()), "unseen_values": ", ".join(examples)}
