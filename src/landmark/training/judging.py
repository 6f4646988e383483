"""Whether a new model is quarantined, is rejected or serves."""

from typing import TYPE_CHECKING

from landmark.plan.versions import question_version
from landmark.registry.entries import Registry
from landmark.registry.record import Record
from landmark.training.job import Job, describe_failure

if TYPE_CHECKING:
    from landmark.learning.training import Training


def failures_of(job: Job, trained: "Training") -> list[str]:
    """The task's failed checks, then the model's own."""
    findings = trained.tables["findings"].to_pylist()
    return job.failures + [describe_failure(finding) for finding in findings if not finding["is_passed"]]


def judge(job: Job, trained: "Training", champion: Record | None, registry: Registry) -> tuple[str, str]:
    """The new model's status, and the reason for it."""
    from landmark.learning.challenge import compare
    from landmark.learning.model import Model

    if failures := failures_of(job, trained):
        return "quarantined", " ".join(failures)
    if champion is None or champion.question_version != question_version(job.task):
        return "serving", "It passed the audit, and no other model answers the task as declared."
    verdict = compare(trained, Model.from_json(registry.model_json(champion)))
    return "serving" if verdict.is_no_worse else "rejected", verdict.detail
