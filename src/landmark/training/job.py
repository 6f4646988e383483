"""One task as a build's training finds it."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from landmark.plan import versions
from landmark.plan.tasks import Task


@dataclass(frozen=True)
class Job:
    """`input_version` is a hash of the declared inputs and features; `failures` are the task's failed checks."""

    task: Task
    now: datetime
    input_version: str
    failures: list[str]

    @property
    def declaration_version(self) -> str:
        return versions.declaration_version(self.task, self.input_version)


def describe_failure(check: Mapping[str, Any]) -> str:
    """A sentence on a failed row of `landmark__checks`, or on a failed finding of a training."""
    return f"The check {check['check_name']} failed: {check['detail'].rstrip('.')}."
