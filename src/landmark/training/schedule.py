"""When a task is trained again."""

from datetime import timedelta

from landmark.plan.settings import Settings
from landmark.registry.record import Record
from landmark.training.job import Job


def reason_to_train(job: Job, newest: Record | None, is_served: bool, settings: Settings) -> str | None:
    """None if no training is due. `newest` is the model that the task's last training ended in."""
    if newest is None:
        return "it has no model yet"
    if settings.retrain:
        return "landmark_retrain asks for it"
    if newest.declaration_version != job.declaration_version:
        return "its definition or inputs changed"
    if job.now - newest.cutoff_at >= timedelta(days=settings.retrain_days):
        return f"it was last trained {(job.now - newest.cutoff_at).days} days ago"
    if newest.status == "quarantined":
        # A check of the model itself fails again until its inputs change, so that retry can wait.
        can_wait = is_served and newest.failed_own_check
        return None if job.failures or can_wait else "its last model was quarantined"
    return None if is_served else "no stored model fits the inputs that it may use"
