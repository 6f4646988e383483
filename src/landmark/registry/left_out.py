"""The inputs that each task does without, because they were caught knowing the future.

A verdict is stored, so that a leak near the threshold cannot come back on a night when it just passes.
"""

from dataclasses import asdict, dataclass

from landmark.registry.entries import Registry

LEFT_OUT, SELECTS_ROWS, RESTORED = "left_out", "selects_rows", "restored"


@dataclass(frozen=True)
class Verdict:
    """A `left_out` row of the registry. `message` has the evidence, and `detail` the remedy.

    With the status `selects_rows`, `feature` is an attribute that the task's population names.
    """

    feature: str
    status: str
    message: str
    detail: str
    declaration_version: str


class LeftOut:
    """The verdicts in force. Every change is added to the registry."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._verdicts: dict[str, dict[str, Verdict]] = {}
        for row in registry.stored("left_out", ", ".join(["task", *Verdict.__annotations__])):
            verdicts = self._verdicts.setdefault(row.pop("task"), {})
            verdicts[row["feature"]] = Verdict(**row)
        self._stored = {task: verdicts.copy() for task, verdicts in self._verdicts.items()}

    def of(self, task: str) -> dict[str, Verdict]:
        """By feature."""
        verdicts = self._verdicts.get(task, {})
        return {name: verdicts[name] for name in sorted(verdicts) if verdicts[name].status != RESTORED}

    def set(self, task: str, verdicts: list[Verdict]) -> None:
        """These are in force from now on, and no others. Of two on one name the graver stands, and else the first."""
        ranked = sorted(verdicts, key=lambda each: each.status != SELECTS_ROWS)
        self._verdicts[task] = {each.feature: each for each in reversed(ranked)}

    def store(self, task: str) -> None:
        """Once in a build, when the task is settled."""
        before, after = self._stored.get(task, {}), self.of(task)
        changes = [each for name, each in after.items() if before.get(name) != each]
        changes += [
            Verdict(name, RESTORED, "", "", "")
            for name, each in before.items()
            if name not in after and each.status != RESTORED
        ]
        if changes:
            self._registry.add("left_out", task, None, list(map(asdict, changes)))
