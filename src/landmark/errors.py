"""The one kind of error that is meant for users."""

import re
from types import TracebackType


class Refusal(Exception):
    """Landmark will not go on. The message names the cause and the remedy."""

    def __str__(self) -> str:
        return f"Landmark: {self.args[0]}"

    # dbt prints the traceback of whatever a Python model raises, which would bury the message.
    @property
    def __traceback__(self) -> None:
        return None

    @__traceback__.setter
    def __traceback__(self, _: TracebackType | None) -> None:
        pass


def without_frames(failure: str) -> str:
    """Landmark's own message within one of dbt's errors, if there is one, and otherwise the whole error."""
    own = re.search(r"\bLandmark: .*", failure, re.DOTALL)
    return (own[0].split("> in macro")[0] if own else failure).strip()
