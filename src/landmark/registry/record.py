"""One stored model, without its weights."""

import json
from dataclasses import dataclass
from datetime import datetime
from typing import Any


@dataclass
class Record:
    """What the retraining rules need to know of a stored model."""

    task: str
    model_id: str
    message: str
    input_signatures: str
    cutoff_at: datetime
    definition_version: str
    question_version: str
    declaration_version: str
    test_from: datetime | None
    test_until: datetime | None
    status: str = ""
    status_reason: str = ""
    failed_own_check: bool = False

    def can_read(self, signatures: dict[str, Any]) -> bool:
        return all(signatures.get(name) == each for name, each in json.loads(self.input_signatures).items())
