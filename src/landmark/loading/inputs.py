"""The SQL that puts model inputs beside spine rows. Training, scoring and replay all read through it."""

import json
import re
from bisect import insort
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from landmark.engines.warehouse import Warehouse
from landmark.plan.tasks import Task

# The aggregates that grow in proportion to their window.
_ADDITIVE = {"count", "sum", "orders", "active_days", "active_weeks", "sessions"}


class Inputs:
    """The feature catalog of a warehouse that has `catalog`, `features` and `episode_features`."""

    def __init__(self, warehouse: Warehouse) -> None:
        self._quote = warehouse.quote
        rows = warehouse.rows("select * from {catalog} order by feature")
        self.catalog = {row["feature"]: row for row in rows}
        # A declared feature can keep its name and change its meaning, which no older model could follow.
        self.signatures = {
            row["feature"]: [row["data_type"], row["definition"] if row["is_declared"] else None]
            for row in rows
        }
        self._windows: dict[str, list[tuple[float, str]]] = defaultdict(list)
        for row in rows:
            if row["aggregate"] in _ADDITIVE and row["window_days"]:
                insort(self._windows[_measure(row)], (row["window_days"], row["feature"]))

    def of(self, task: Task) -> list[str]:
        """The features that a task's rows can have. A candidate's are many, and empty for any other row."""
        return [name for name, row in self.catalog.items() if task.label.per or row["source"] != "candidates"]

    def select(self, rows_sql: str, names: Iterable[str]) -> str:
        """The columns of `rows_sql`, which include the key, followed by the named inputs."""
        columns = ", ".join(["decisions.*", *(self._column(name) for name in names)])
        return f"""
            select {columns}
            from ({rows_sql}) as decisions
            left join {{features}} as features
                on decisions.customer_id = features.customer_id and decisions.as_of = features.as_of
            left join {{episode_features}} as episode_features
                on decisions.task = episode_features.task
                and decisions.customer_id = episode_features.customer_id
                and decisions.episode_id = episode_features.episode_id
                and decisions.as_of = episode_features.as_of
        """

    def _column(self, name: str) -> str:
        data_type = "float" if self.catalog[name]["data_type"] == "number" else "string"
        return f"cast({self._estimated(name)} as {data_type}) as {self._quote(name)}"

    def _stored(self, name: str) -> str:
        return f"{self.catalog[name]['relation'].removeprefix('landmark__')}.{self._quote(name)}"

    def _estimated(self, name: str) -> str:
        """A feature, or where a gap has made it unknown, an estimate from the customer's next longer window.

        A model that has never met a NULL in a column takes one for a high value, which is worse than the zero.
        """
        entry, estimates = self.catalog[name], []
        if entry["relation"] != "landmark__features":
            return self._stored(name)
        if entry["aggregate"] == "formula":
            formula = json.loads(entry["definition"])["formula"]
            estimates = [re.sub(r"\w+(?![\w(])", self._operand, formula)]
        elif entry["aggregate"] in _ADDITIVE and (days := entry["window_days"]):
            estimates = [
                f"{self._stored(other)} * {days} / {longer}" for longer, other in self._longer_windows(name)
            ]
        return f"coalesce({', '.join([self._stored(name), *estimates])})" if estimates else self._stored(name)

    def _operand(self, word: re.Match[str]) -> str:
        is_feature = self.catalog.get(word[0], {}).get("relation") == "landmark__features"
        return self._estimated(word[0]) if is_feature else word[0]

    def _longer_windows(self, name: str) -> list[tuple[float, str]]:
        """The features that measure the same over more days, shortest first."""
        own = self.catalog[name]
        return [each for each in self._windows[_measure(own)] if each[0] > own["window_days"]]


def _measure(entry: Mapping[str, Any]) -> str:
    """What a feature measures, whatever its window."""
    definition = json.loads(entry["definition"])
    return json.dumps([entry["aggregate"], *(definition.get(part) for part in ("events", "where", "column"))])
