"""A task as the registry sees it, and the rules that say when it is trained again."""

import hashlib
import json
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from landmark.plan.settings import Settings
from landmark.serving.registry import Record


@dataclass(frozen=True)
class Task:
    """`input_version` is a hash of the declared inputs and features; `failures` are its failed checks."""

    definition: dict[str, Any]
    definition_version: str
    input_version: str
    failures: list[str]

    @property
    def name(self) -> str:
        return self.definition["name"]

    @property
    def question_version(self) -> str:
        """Models that share it give the same outputs about the same label, and so can be compared."""
        return digest(
            self.definition_version, [self.definition[key] for key in ("predict", "recall", "train_on")]
        )

    @property
    def declaration_version(self) -> str:
        """A hash of what a model learns from, then a dot and a hash of the declared test period."""
        choices = [self.definition.get(key) for key in ("families", "lookback_days", "trusted_inputs")]
        learned = digest(self.question_version, choices, self.input_version)
        return f"{learned}.{digest(self.definition['test_from'])[:4]}"

    def reason_to_train(
        self, newest: Record | None, is_served: bool, now: datetime, settings: Settings
    ) -> str | None:
        if newest is None:
            return "it has no model yet"
        if settings.retrain:
            return "landmark_retrain asks for it"
        if newest.declaration_version != self.declaration_version:
            return "its definition or inputs changed"
        if now - newest.cutoff_at >= timedelta(days=settings.retrain_days):
            return f"it was last trained {(now - newest.cutoff_at).days} days ago"
        if newest.status == "quarantined":
            # A check of the model itself fails again until its inputs change, so that retry can wait.
            can_wait = is_served and newest.failed_own_check
            return None if self.failures or can_wait else "its last model was quarantined"
        return None if is_served else "no stored model can read its inputs"

    def earlier_look(self, records: list[Record], test_from: datetime, test_until: datetime) -> Record | None:
        """One of the task's models, declared otherwise, whose test results on this period have been shown."""
        learned = self.declaration_version.partition(".")[0]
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


def digest(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values, default=str, sort_keys=True).encode()).hexdigest()[:16]
