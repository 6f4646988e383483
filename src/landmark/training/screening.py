"""Turns what was caught knowing the future into the features that a task must do without."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from landmark.engines.warehouse import Warehouse
from landmark.loading.inputs import Inputs
from landmark.registry.left_out import LEFT_OUT, SELECTS_ROWS, LeftOut, Verdict
from landmark.training.job import Job


class Screening:
    """Joins the earlier verdicts, tonight's search of the inputs, and what a training finds against its labels."""

    def __init__(self, warehouse: Warehouse, inputs: Inputs, left_out: LeftOut) -> None:
        self._caught = warehouse.rows(
            "select * from {hindsight} as hindsight order by task, input, column_name"
        )
        self._catalog = inputs.catalog
        self._left_out = left_out

    def open(self, job: Job, is_pinned: bool, is_asked_afresh: bool) -> None:
        """A verdict lapses when the task or its inputs are declared anew, but only if a training follows."""
        task = job.task
        trusted = {name.lower() for name in task.trusted_inputs}
        standing = [
            each
            for name, each in self._left_out.of(task.name).items()
            if name in (task.population.attributes if each.status == SELECTS_ROWS else self._catalog)
            and trusted.isdisjoint([name, *self._origin(name)[1:]])
            and (is_pinned or (each.declaration_version == job.declaration_version and not is_asked_afresh))
        ]
        self._left_out.set(task.name, [*standing, *self._tonight(job)])

    def add_giveaways(self, job: Job, giveaways: Mapping[str, str]) -> None:
        found = [
            Verdict(
                name,
                LEFT_OUT,
                f"The input `{name}` gives the outcome away, and is left out: it {evidence}.",
                "That usually means a value written after the outcome and dated before it. Correct its dates, or "
                f"remove it from {self._place(name)}. If it was known then, give the task `trusted_inputs: [{name}]`.",
                job.declaration_version,
            )
            for name, evidence in giveaways.items()
        ]
        self._left_out.set(job.task.name, [*self._left_out.of(job.task.name).values(), *found])

    def _tonight(self, job: Job) -> Iterator[Verdict]:
        caught = [row for row in self._caught if row["task"] == job.task.name]
        for row in caught:
            words = (row["message"], row["remedy"], job.declaration_version)
            if row["selects_rows"]:
                yield Verdict(row["column_name"], SELECTS_ROWS, *words)
            for name in self._catalog:
                is_of_column = self._origin(name) == (row["input"], row["column_name"].lower())
                if is_of_column and name not in job.task.trusted_inputs:
                    yield Verdict(name, LEFT_OUT, *words)

    def _origin(self, feature: str) -> tuple[str, ...]:
        """The input and the column that a feature copies or is ranked within, or nothing if it is computed."""
        entry: Mapping[str, Any] = self._catalog.get(feature, {})
        if entry.get("aggregate") == "standing" and (column := json.loads(entry["definition"])["column"]):
            return "episodes", column.lower()
        if entry.get("aggregate") != "value":
            return ()
        if entry["relation"] == "landmark__features":
            return "attributes", entry["source"]
        return (
            ("episodes", json.loads(entry["definition"])["column"].lower())
            if entry["source"] == "episodes"
            else ()
        )

    def _place(self, feature: str) -> str:
        match self._origin(feature):
            case ("episodes", _):
                return "`fields` in landmark_episodes"
            case ("attributes", attribute):
                return f"the inputs with `landmark_skip_attributes: [{attribute}]`"
        return f"its source ({self._catalog[feature]['source']})"
