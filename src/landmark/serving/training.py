"""Decides, task by task, whether to train and which model serves."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import TYPE_CHECKING, Any

import pyarrow.compute as pc

from landmark.build import Build, progress, threads
from landmark.engines.warehouse import Warehouse
from landmark.serving.inputs import Inputs
from landmark.serving.registry import Record, Registry
from landmark.serving.tasks import Task, digest

if TYPE_CHECKING:
    from landmark.serving.samples import Sample

# Memory grows with rows times inputs, so past this many inputs the cap on rows shrinks in proportion.
_WIDE = 60


def train_tasks(warehouse: Warehouse) -> Any:
    """The registry's new rows, and a status row for each task."""
    (run,) = warehouse.rows("select now_at, input_version from {this_run}")
    failed = warehouse.rows("select * from {checks} where not is_passed order by check_name, task, detail")
    fatal = [_describe(check) for check in failed if check["is_fatal"]]
    stops = warehouse.rows(
        "select message from {input_changes} where severity = 'error' order by kind, subject"
    )
    fatal += [stop["message"] for stop in stops]
    trainer = Trainer(warehouse, run["now_at"])
    tasks = [
        Task(
            json.loads(row["definition"]),
            row["definition_version"],
            run["input_version"],
            [_describe(check) for check in failed if check["task"] in (None, row["task"])],
        )
        for row in warehouse.rows("select task, definition, definition_version from {tasks} order by task")
    ]
    if fatal:
        for task in tasks:
            trainer.report(task, "blocked", f"Nothing was trained or scored. {' '.join(fatal)}")
    else:
        with ThreadPoolExecutor(_side_by_side(warehouse, trainer.max_rows)) as pool:
            for settled in [pool.submit(copy_context().run, trainer.settle, task) for task in tasks]:
                settled.result()
    return trainer.registry.added()


def _side_by_side(warehouse: Warehouse, max_rows: int) -> int:
    """A fit uses one core, so tasks train together, as many as keep the rows in memory under the cap."""
    sizes = warehouse.rows("select count(*) as row_count from {spine} where is_on_grid group by task")
    largest = max((size["row_count"] for size in sizes), default=1)
    return max(1, min(threads(), max_rows // largest))


class Trainer:
    def __init__(self, warehouse: Warehouse, now: Any) -> None:
        self.warehouse = warehouse
        self.now = now
        self.settings = Build.of(warehouse).settings
        self.inputs = Inputs(warehouse)
        self.max_rows = int(self.settings.max_training_rows / max(len(self.inputs.catalog) / _WIDE, 1))
        self.registry = Registry(warehouse, now)
        self.studies = list(self.settings.studies)

    def settle(self, task: Task) -> None:
        if task.name in self.settings.pin:
            self._pin(task, self.settings.pin[task.name])
            return

        newest = self.registry.newest.get(task.name)
        champion = self._champion(task)
        reason = task.reason_to_train(newest, champion is not None, self.now, self.settings)
        if reason:
            progress(f"{task.name}: training, because {reason}.")
            sample = self._sample(task)
            trained = self._train(sample, self.studies)
            if trained.model is None:
                still = f" {champion.model_id} keeps serving." if champion else ""
                self.report(task, "serving" if champion else "needs_data", trained.message + still, champion)
                return
            newest = self._judge(task, sample, trained, champion)
            champion = self._champion(task)
        elif champion:
            self._study(task, champion)

        assert newest is not None
        if newest.status == "quarantined":
            still = f"{champion.model_id} keeps serving." if champion else "Nothing is scored."
            message = f"{newest.model_id} is quarantined. {newest.status_reason} {still}"
            self.report(task, "quarantined", message, champion, bool(reason))
            return
        assert champion is not None
        message = champion.message
        if newest.status == "rejected":
            message += f" The newer {newest.model_id} was rejected. {newest.status_reason}"
        self.report(task, "serving", message, champion, bool(reason))

    def report(
        self, task: Task, status: str, message: str, serving: Record | None = None, is_retrained: bool = False
    ) -> None:
        row = {"status": status, "message": message, "is_retrained": is_retrained}
        self.registry.add("task_status", task.name, serving.model_id if serving else None, [row])

    def _fits(self, record: Record, task: Task) -> bool:
        return record.definition_version == task.definition_version and record.can_read(
            self.inputs.signatures
        )

    def _champion(self, task: Task) -> Record | None:
        """The serving model, unless it was trained for other labels or on inputs that are gone."""
        serving = [record for record in self.registry.of_task(task.name) if record.status == "serving"]
        return next((record for record in serving if self._fits(record, task)), None)

    def _promote(self, record: Record, reason: str) -> None:
        for other in self.registry.of_task(record.task):
            if other.status == "serving" and other is not record:
                self.registry.change(other, "retired", f"Replaced by {record.model_id}.")
        self.registry.change(record, "serving", reason)

    def _pin(self, task: Task, model_id: Any) -> None:
        usable = {
            record.model_id: record
            for record in self.registry.of_task(task.name)
            if record.status != "quarantined" and self._fits(record, task)
        }
        if record := usable.get(str(model_id)):
            self._promote(record, "Pinned.")
            self.report(task, "serving", f"Pinned, so it is not retrained. {record.message}", record)
        else:
            self.report(
                task,
                "invalid_pin",
                f"landmark_pin gives '{model_id}' for {task.name}. A pinned model must be of this task "
                "and dataset, not quarantined, trained by landmark_now, and fit the present definition and "
                f"inputs. Those are: {', '.join(usable) or 'none; remove the pin'}.",
            )

    def _sample(self, task: Task) -> "Sample":
        from landmark.serving.samples import load_sample

        sample = load_sample(self.warehouse, self.inputs, task.definition, self.now, self.max_rows)
        share = f", {sample.rate:.1%} of its customers" if sample.rate < 1 else ""
        progress(f"{task.name}: read {len(sample.data.rows):,} rows{share}.")
        return sample

    def _train(self, sample: "Sample", studies: list[str]) -> Any:
        # XGBoost and scikit-learn take seconds to import, and most builds train nothing.
        from landmark.learning.training import train

        return train(sample.data, studies)

    def _study(self, task: Task, champion: Record) -> None:
        """Run the studies that were asked for since the serving model was trained."""
        wanted = [study for study in self.studies if (champion.model_id, study) not in self.registry.studied]
        if wanted:
            progress(f"{task.name}: running the studies {', '.join(wanted)}.")
            trained = self._train(self._sample(task), wanted)
            self.registry.add("studies", task.name, champion.model_id, trained.tables["studies"])
            self.registry.add("study_run", task.name, champion.model_id, [{"study": name} for name in wanted])

    def _judge(self, task: Task, sample: "Sample", trained: Any, champion: Record | None) -> Record:
        """Store a new model, then quarantine it, reject it or let it serve."""
        from landmark.learning.challenge import compare
        from landmark.learning.model import Model

        findings = trained.tables["findings"].to_pylist()
        failures = task.failures + [_describe(finding) for finding in findings if not finding["is_passed"]]
        record = self._store(task, sample, trained, failures)
        self.registry.attempt(record)
        if record is champion:
            return record
        if failures:
            self.registry.change(record, "quarantined", " ".join(failures))
        elif champion is None or champion.question_version != task.question_version:
            self._promote(record, "It passed the audit, and no other model answers the task as declared.")
        else:
            verdict = compare(trained, Model.from_json(self.registry.model_json(champion)))
            if verdict.is_no_worse:
                self._promote(record, verdict.detail)
            else:
                self.registry.change(record, "rejected", verdict.detail)
        progress(f"{task.name}: {record.model_id} is {record.status}.")
        return record

    def _store(self, task: Task, sample: "Sample", trained: Any, failures: list[str]) -> Record:
        model, model_json = trained.model, trained.model.to_json()
        # The same data gives the same id, so that a repeated build stores nothing twice.
        fingerprint = digest(self.settings.dataset, task.declaration_version, self.now, model_json, failures)
        model_id = f"{task.name}-{self.now:%Y%m%d}-{fingerprint[:8]}"
        if model_id in self.registry.models:
            return self.registry.models[model_id]

        # A quarantined model's results are not kept, so its test period stays unseen.
        tables = {"findings": trained.tables["findings"]} if failures else trained.tables
        tested = pc.min_max(trained.tables["test_scores"]["as_of"]).as_py()
        test_from, test_until = (None, None) if failures else (tested["min"], tested["max"])
        look = None
        if test_from and test_until:
            look = task.earlier_look(self.registry.of_task(task.name), test_from, test_until)
        for part, table in tables.items():
            self.registry.add(part, task.name, model_id, table)
        self.registry.add("findings", task.name, model_id, [_untouched_test(look)])
        self.registry.add("study_run", task.name, model_id, [{"study": name} for name in self.studies])

        (watermark,) = self.warehouse.rows(
            "select max(complete_through) as watermark_at from {task_watermarks} where task = $task",
            task=task.name,
        )
        return self.registry.add_model(
            watermark
            | {
                "task": task.name,
                "model_id": model_id,
                "message": trained.message,
                "model_json": model_json,
                "predictor": model.predictor,
                "inputs": json.dumps(model.inputs),
                "input_signatures": json.dumps({name: self.inputs.signatures[name] for name in model.inputs}),
                "threshold": model.threshold,
                "cutoff_at": self.now,
                "definition_version": task.definition_version,
                "question_version": task.question_version,
                "declaration_version": task.declaration_version,
                "test_from": test_from,
                "test_until": test_until,
                "needs_new_holdout": look is not None,
                "treated_share": model.treated_share,
                "train_on": task.definition["train_on"],
                "sample_rate": sample.rate,
                "reference": json.dumps(model.reference),
            }
        )


def _describe(check: dict[str, Any]) -> str:
    return f"The check {check['check_name']} failed: {check['detail'].rstrip('.')}."


def _untouched_test(look: Record | None) -> dict[str, Any]:
    detail = "No other declaration of this task was evaluated on this test period."
    if look:
        detail = (
            f"The declaration changed after {look.model_id} was evaluated on {look.test_from:%Y-%m-%d} to "
            f"{look.test_until:%Y-%m-%d}, so these test figures may flatter it. It needs a new holdout: "
            "a test period that starts after that one."
        )
    return {"check_name": "untouched_test", "is_passed": look is None, "detail": detail}
