"""What the report reads from the warehouse."""

import json
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from landmark.engines.warehouse import Warehouse
from landmark.plan.tasks import Task
from landmark.plan.wording import Wording

Row = dict[str, Any]

_PER_TASK = {
    "metrics": "select * from {metrics} as metrics where split = 'test'",
    "validated": "select * from {metrics} as metrics where split = 'validation' and is_served",
    "lift": "select * from {lift} as lift order by decile",
    "reliability": "select * from {reliability} as reliability order by bin",
    "backtest": "select * from {studies} as studies where study = 'backtest' order by origin_at",
    "splits": "select * from {splits} as splits where row_count > 0",
    "tiers": "select * from {tiers} as tiers where split = 'test' order by tier_rank",
    "drivers": "select * from {importance} where importance > 0 order by importance desc, feature",
    "audit": "select * from {audit} as audit order by check_no",
    "drift": "select * from {drift} as drift order by psi / psi_limit desc nulls last, feature",
    "outcomes": "select * from {score_outcomes} as outcomes",
    "segments": "select * from {segments} as segments order by segment != 'tenure', segment, value_no",
    "coverage": "select * from {coverage} as coverage",
    "tiers_now": """
        select task, tier, count(*) as row_count, sum(score) as total
        from {new_scores} as scores
        where tier is not null and rank is null
        group by task, tier
    """,
    "tenths_now": """
        select task, tenth, count(*) as row_count, sum(score) as total
        from (
            select task, score, ntile(10) over (partition by task order by score desc) as tenth from {new_scores} as scores
        ) as placed
        group by task, tenth
        order by tenth
    """,
    "firsts_now": """
        select task, episode_id, count(*) as row_count, sum(score) as total
        from {new_scores} as scores
        where rank = 1
        group by task, episode_id
        order by row_count desc, episode_id
    """,
}

_TASKS = """
    select tasks.definition,
        statuses.status, statuses.message, models.predictor, models.cutoff_at, models.inputs,
        coalesce(models.needs_new_holdout, false) as needs_new_holdout,
        coalesce(scored.row_count, 0) as scored_count, scored.as_of as scored_as_of
    from {tasks} as tasks
    inner join {task_status} as statuses on tasks.task = statuses.task
    left join {models} as models on statuses.model_id = models.model_id
    left join (
        select task, count(*) as row_count, max(as_of) as as_of from {new_scores} as scores group by task
    ) as scored on tasks.task = scored.task
    order by tasks.task
"""


@dataclass
class TaskResults:
    """A task, its serving model if it has one, and that model's rows of each table."""

    declared: Task
    status: str
    message: str
    predictor: str | None
    cutoff_at: datetime | None
    inputs: list[str]
    needs_new_holdout: bool
    scored_count: int
    scored_as_of: datetime | None
    metrics: list[Row] = field(default_factory=list)
    validated: list[Row] = field(default_factory=list)
    lift: list[Row] = field(default_factory=list)
    reliability: list[Row] = field(default_factory=list)
    backtest: list[Row] = field(default_factory=list)
    splits: list[Row] = field(default_factory=list)
    tiers: list[Row] = field(default_factory=list)
    drivers: list[Row] = field(default_factory=list)
    audit: list[Row] = field(default_factory=list)
    drift: list[Row] = field(default_factory=list)
    outcomes: list[Row] = field(default_factory=list)
    segments: list[Row] = field(default_factory=list)
    coverage: list[Row] = field(default_factory=list)
    tiers_now: list[Row] = field(default_factory=list)
    tenths_now: list[Row] = field(default_factory=list)
    firsts_now: list[Row] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.declared.name

    @property
    def is_binary(self) -> bool:
        return self.declared.is_binary

    @property
    def words(self) -> Wording:
        return Wording(self.declared)

    def tested(self, metric: str, model: str | None = None) -> Row | None:
        """A test figure with its interval, of the served model unless another is named."""
        for row in self.metrics:
            is_model = row["model"] == model if model else row["is_served"]
            if is_model and row["metric"] == metric and row["value"] is not None:
                return row
        return None


def read_tasks(warehouse: Warehouse) -> list[TaskResults]:
    tasks = {}
    for row in warehouse.rows(_TASKS):
        declared = Task.from_json(row.pop("definition"))
        tasks[declared.name] = TaskResults(declared, **row | {"inputs": json.loads(row["inputs"] or "[]")})
    for table, sql in _PER_TASK.items():
        for row in warehouse.rows(sql):
            if row["task"] in tasks:
                # NaN is the only value that differs from itself.
                cleaned = {key: value if value == value else None for key, value in row.items()}
                getattr(tasks[row["task"]], table).append(cleaned)
    return list(tasks.values())


def read_alerts(warehouse: Warehouse) -> list[Row]:
    return warehouse.rows(
        """
        select alerts.*, deliveries.delivery, deliveries.is_failed as is_undelivered
        from {alerts} as alerts
        left join {deliveries} as deliveries on alerts.alert_id = deliveries.alert_id
        order by alerts.severity, alerts.kind, alerts.subject
        """
    )
