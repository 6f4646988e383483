"""The one kind of error that is meant for users."""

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
