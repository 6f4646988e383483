"""Whether a model's test period had been seen before its task was declared as it now is."""

from datetime import datetime
from typing import Any

from landmark.registry.record import Record
from landmark.training.job import Job


def earlier_look(job: Job, records: list[Record], test_from: datetime, test_until: datetime) -> Record | None:
    """One of the task's models, declared otherwise, whose test results on this period have been shown."""
    learned = job.declaration_version.partition(".")[0]
    for record in records:
        if (
            not record.declaration_version.startswith(learned)
            and record.test_from is not None
            and record.test_until is not None
            and record.test_from <= test_until
            and test_from <= record.test_until
        ):
            return record
    return None


def untouched_test(look: Record | None) -> dict[str, Any]:
    """The finding that is stored with the model."""
    detail = "No other declaration of this task was evaluated on this test period."
    if look:
        detail = (
            f"The declaration changed after {look.model_id} was evaluated on {look.test_from:%Y-%m-%d} to "
            f"{look.test_until:%Y-%m-%d}, so these test figures may flatter it. It needs a new holdout: "
            "a test period that starts after that one."
        )
    return {"check_name": "untouched_test", "is_passed": look is None, "detail": detail}
