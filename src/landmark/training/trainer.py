"""Settles one task: trains it if that is due, and says which model serves."""

from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from landmark.build import Build, progress
from landmark.engines.warehouse import Warehouse
from landmark.loading.inputs import Inputs
from landmark.loading.samples import Sample, load_sample, max_rows
from landmark.plan.tasks import Task
from landmark.registry.champions import Champions
from landmark.registry.entries import Registry
from landmark.registry.left_out import SELECTS_ROWS, LeftOut
from landmark.registry.record import Record
from landmark.training.job import Job
from landmark.training.judging import failures_of, judge
from landmark.training.schedule import reason_to_train
from landmark.training.screening import Screening
from landmark.training.storing import ModelStore

if TYPE_CHECKING:
    from landmark.learning.training import Training


class Trainer:
    def __init__(self, warehouse: Warehouse, now: datetime) -> None:
        self.warehouse = warehouse
        self.now = now
        self.settings = Build.of(warehouse).settings
        self.inputs = Inputs(warehouse)
        self.registry = Registry(warehouse, now)
        self.left_out = LeftOut(self.registry)
        self.screening = Screening(warehouse, self.inputs, self.left_out)
        self.champions = Champions(self.registry, self.inputs.signatures, self.left_out)
        self.store = ModelStore(warehouse, self.registry, self.inputs, self.settings)

    def settle(self, job: Job) -> None:
        task = job.task
        self.screening.open(job, task.name in self.settings.pin, self.settings.retrain)
        if unfit := [each for each in self.left_out.of(task.name).values() if each.status == SELECTS_ROWS]:
            self.report(task, "blocked", " ".join(f"{each.message} {each.detail}" for each in unfit))
        elif task.name in self.settings.pin:
            self._pin(task, self.settings.pin[task.name])
        else:
            self._serve(job)
        self.left_out.store(task.name)

    def _serve(self, job: Job) -> None:
        task = job.task
        newest = self.registry.newest.get(task.name)
        champion = self.champions.of(task)
        reason = reason_to_train(job, newest, champion is not None, self.settings)
        if reason:
            progress(f"{task.name}: training, because {reason}.")
            sample = self._sample(task)
            trained = self._train(sample, self.settings.studies)
            self.screening.add_giveaways(job, trained.giveaways)
            champion = self.champions.of(task)
            if trained.model is None:
                still = f" {champion.model_id} keeps serving." if champion else ""
                self.report(task, "serving" if champion else "needs_data", trained.message + still, champion)
                return
            newest = self._admit(job, sample, trained, champion)
            champion = self.champions.of(task)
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
        if status != "blocked" and (names := self.left_out.of(task.name)):
            message += (
                f" Left out for knowing the future: {', '.join(names)}; landmark__left_out_inputs says why."
            )
        row = {"status": status, "message": message, "is_retrained": is_retrained}
        self.registry.add("task_status", task.name, serving.model_id if serving else None, [row])

    def _pin(self, task: Task, model_id: str) -> None:
        usable = self.champions.pinnable(task)
        if record := usable.get(model_id):
            self.champions.promote(record, "Pinned.")
            self.report(task, "serving", f"Pinned, so it is not retrained. {record.message}", record)
        else:
            self.report(
                task,
                "invalid_pin",
                f"landmark_pin gives '{model_id}' for {task.name}. A pinned model must be of this task "
                "and dataset, not quarantined, trained by landmark_now, and fit the present definition and "
                f"inputs. Those are: {', '.join(usable) or 'none; remove the pin'}.",
            )

    def _sample(self, task: Task) -> Sample:
        sample = load_sample(
            self.warehouse, self.inputs, task, self.now, max_rows(self.settings, self.inputs, task)
        )
        if sample.rate < 1:
            self.warehouse.release_memory()
        share = f", {sample.rate:.1%} of its customers" if sample.rate < 1 else ""
        progress(f"{task.name}: read {len(sample.data.rows):,} rows{share}.")
        return sample

    def _train(self, sample: Sample, studies: Sequence[str]) -> "Training":
        # XGBoost and scikit-learn take seconds to import, and most builds train nothing.
        from landmark.learning.training import train

        return train(sample.data.without(self.left_out.of(sample.data.task.name)), studies)

    def _study(self, task: Task, champion: Record) -> None:
        """Run the studies that were asked for since the serving model was trained."""
        wanted = [
            study
            for study in self.settings.studies
            if (champion.model_id, study) not in self.registry.studied
        ]
        if wanted:
            progress(f"{task.name}: running the studies {', '.join(wanted)}.")
            trained = self._train(self._sample(task), wanted)
            self.registry.add("studies", task.name, champion.model_id, trained.tables["studies"])
            self.registry.add("study_run", task.name, champion.model_id, [{"study": name} for name in wanted])

    def _admit(self, job: Job, sample: Sample, trained: "Training", champion: Record | None) -> Record:
        """Store a new model, and give it the status that it is judged to deserve."""
        record = self.store.add(job, trained, sample.rate, failures_of(job, trained))
        self.registry.attempt(record)
        if record is champion:
            return record
        status, reason = judge(job, trained, champion, self.registry)
        if status == "serving":
            self.champions.promote(record, reason)
        else:
            self.registry.change(record, status, reason)
        progress(f"{job.task.name}: {record.model_id} is {record.status}.")
        return record
