"""Turns a finished training into the registry's rows."""

import json
from typing import TYPE_CHECKING

import pyarrow.compute as pc

from landmark.engines.warehouse import Warehouse
from landmark.loading.inputs import Inputs
from landmark.plan.settings import Settings
from landmark.plan.versions import definition_version, digest, question_version
from landmark.registry.entries import Registry
from landmark.registry.record import Record
from landmark.training.holdout import earlier_look, untouched_test
from landmark.training.job import Job

if TYPE_CHECKING:
    from landmark.learning.training import Training


class ModelStore:
    def __init__(self, warehouse: Warehouse, registry: Registry, inputs: Inputs, settings: Settings) -> None:
        self._warehouse = warehouse
        self._registry = registry
        self._inputs = inputs
        self._settings = settings

    def add(self, job: Job, trained: "Training", sample_rate: float, failures: list[str]) -> Record:
        """The model with its results, as yet without a status. `failures` are all that speaks against it."""
        model, task = trained.model, job.task
        assert model is not None
        model_json = model.to_json()
        # The same data gives the same id, so that a repeated build stores nothing twice.
        fingerprint = digest(self._settings.dataset, job.declaration_version, job.now, model_json, failures)
        model_id = f"{task.name}-{job.now:%Y%m%d}-{fingerprint[:8]}"
        if model_id in self._registry.models:
            return self._registry.models[model_id]

        # A quarantined model's results are not kept, so its test period stays unseen.
        tables = {"findings": trained.tables["findings"]} if failures else trained.tables
        tested = pc.min_max(trained.tables["test_scores"]["as_of"]).as_py()
        test_from, test_until = (None, None) if failures else (tested["min"], tested["max"])
        look = None
        if test_from and test_until:
            look = earlier_look(job, self._rivals(job, model.inputs), test_from, test_until)
        for part, table in tables.items():
            self._registry.add(part, task.name, model_id, table)
        self._registry.add("findings", task.name, model_id, [untouched_test(look)])
        self._registry.add(
            "study_run", task.name, model_id, [{"study": name} for name in self._settings.studies]
        )

        (watermark,) = self._warehouse.rows(
            "select max(complete_through) as watermark_at from {task_watermarks} where task = $task",
            task=task.name,
        )
        return self._registry.add_model(
            watermark
            | {
                "task": task.name,
                "model_id": model_id,
                "message": trained.message,
                "model_json": model_json,
                "predictor": model.predictor,
                "inputs": json.dumps(model.inputs),
                "input_signatures": json.dumps(
                    {name: self._inputs.signatures[name] for name in model.inputs}
                ),
                "threshold": model.threshold,
                "cutoff_at": job.now,
                "definition_version": definition_version(task),
                "question_version": question_version(task),
                "declaration_version": job.declaration_version,
                "test_from": test_from,
                "test_until": test_until,
                "needs_new_holdout": look is not None,
                "treated_share": model.treated_share,
                "train_on": task.train_on,
                "sample_rate": sample_rate,
                "reference": json.dumps(model.reference),
            }
        )

    def _rivals(self, job: Job, inputs: list[str]) -> list[Record]:
        """The task's earlier models. To remove an input that they had to leave out anyway is to choose nothing."""
        records = self._registry.of_task(job.task.name)
        if all(row["task"] != job.task.name for row in self._registry.stored("left_out", "task")):
            return records
        signatures = {name: self._inputs.signatures[name] for name in inputs}
        return [
            record
            for record in records
            if record.question_version != question_version(job.task)
            or json.loads(record.input_signatures) != signatures
        ]
