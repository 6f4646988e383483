"""A build's training: every task is settled, side by side, unless a check stops them all."""

from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context

import pyarrow as pa
from threadpoolctl import threadpool_limits

from landmark.build import threads
from landmark.engines.warehouse import Warehouse
from landmark.loading.samples import max_rows
from landmark.plan.tasks import Task
from landmark.training.job import Job, describe_failure
from landmark.training.trainer import Trainer


def train_tasks(warehouse: Warehouse) -> pa.Table:
    """The registry's new rows, and a status row for each task."""
    (run,) = warehouse.rows("select now_at, input_version from {this_run}")
    failed = warehouse.rows("select * from {checks} where not is_passed order by check_name, task, detail")
    fatal = [describe_failure(check) for check in failed if check["is_fatal"]]
    stops = warehouse.rows(
        "select message from {input_changes} where severity = 'error' order by kind, subject"
    )
    fatal += [stop["message"] for stop in stops]
    trainer = Trainer(warehouse, run["now_at"])
    jobs = [
        Job(
            Task.from_json(row["definition"]),
            run["now_at"],
            run["input_version"],
            [describe_failure(check) for check in failed if check["task"] in (None, row["task"])],
        )
        for row in warehouse.rows("select task, definition from {tasks} order by task")
    ]
    if fatal:
        for job in jobs:
            trainer.report(job.task, "blocked", f"Nothing was trained or scored. {' '.join(fatal)}")
    else:
        cap = max((max_rows(trainer.settings, trainer.inputs, job.task) for job in jobs), default=1)
        # Left to itself, the linear algebra library keeps every core spinning between its calls.
        with threadpool_limits(1, "blas"), ThreadPoolExecutor(_side_by_side(warehouse, cap)) as pool:
            for settled in [pool.submit(copy_context().run, trainer.settle, job) for job in jobs]:
                settled.result()
    return trainer.registry.added()


def _side_by_side(warehouse: Warehouse, cap: int) -> int:
    """A fit uses one core, so tasks train together, as many as keep the rows in memory under the cap."""
    sizes = warehouse.rows("select count(*) as row_count from {spine} where is_on_grid group by task")
    largest = max((size["row_count"] for size in sizes), default=1)
    return max(1, min(threads(), cap // largest))
