"""Which stored model serves a task, and which others could."""

from typing import Any

from landmark.plan.tasks import Task
from landmark.plan.versions import definition_version
from landmark.registry.entries import Registry
from landmark.registry.left_out import LeftOut
from landmark.registry.record import Record


class Champions:
    """A task's champion is the model that serves it. `signatures` describe this build's inputs."""

    def __init__(self, registry: Registry, signatures: dict[str, Any], left_out: LeftOut) -> None:
        self._left_out = left_out
        self._registry = registry
        self._signatures = signatures

    def of(self, task: Task) -> Record | None:
        """The serving model, unless it was trained for other labels or on inputs that are gone or left out."""
        return next((record for record in self._fitting(task) if record.status == "serving"), None)

    def pinnable(self, task: Task) -> dict[str, Record]:
        return {record.model_id: record for record in self._fitting(task) if record.status != "quarantined"}

    def promote(self, record: Record, reason: str) -> None:
        for other in self._registry.of_task(record.task):
            if other.status == "serving" and other is not record:
                self._registry.change(other, "retired", f"Replaced by {record.model_id}.")
        self._registry.change(record, "serving", reason)

    def _fitting(self, task: Task) -> list[Record]:
        version, left_out = definition_version(task), self._left_out.of(task.name)
        usable = {name: each for name, each in self._signatures.items() if name not in left_out}
        return [
            record
            for record in self._registry.of_task(task.name)
            if record.definition_version == version and record.can_read(usable)
        ]
