"""The model registry: one append-only table, so that a build's models and decisions are stored together.

Each row is one `part`: a `model`, a `change` of its status, an `attempt` (a training that ended in that
model), a `study_run`, a verdict on an input (`left_out`), or a row of one of the learning library's result
tables. A build's rows share an `entry_no`. Its `task_status` rows are not stored.
"""

from datetime import datetime
from typing import Any

import pyarrow as pa

from landmark.build import Build
from landmark.engines.warehouse import Warehouse, to_arrow
from landmark.registry.record import Record
from landmark.state.tables import REGISTRY_ENTRY as SCHEMA


class Registry:
    """This dataset's models as they stood at `now`, oldest first, and the rows that this build adds."""

    def __init__(self, warehouse: Warehouse, now: datetime) -> None:
        self._warehouse = warehouse
        self._now = now
        self._dataset = Build.of(warehouse).dataset
        self._added: list[pa.Table] = []
        self._entry_no = warehouse.value("select coalesce(max(entry_no), 0) + 1 from {registry}")

        columns = ", ".join(name for name in Record.__annotations__ if not hasattr(Record, name))
        self.models = {row["model_id"]: Record(**row) for row in self.stored("model", columns)}
        for change in self.stored("change", "model_id, status, message"):
            record = self.models[change["model_id"]]
            record.status, record.status_reason = change["status"], change["message"]
        for finding in self.stored("findings", "model_id, check_name, is_passed"):
            if not finding["is_passed"] and finding["check_name"] != "untouched_test":
                self.models[finding["model_id"]].failed_own_check = True
        self.newest = {
            row["task"]: self.models[row["model_id"]] for row in self.stored("attempt", "task, model_id")
        }
        self.studied = {
            (row["model_id"], row["study"]) for row in self.stored("study_run", "model_id, study")
        }

    def of_task(self, task: str) -> list[Record]:
        return [record for record in self.models.copy().values() if record.task == task]

    def model_json(self, record: Record) -> str:
        (row,) = self.stored("model", "model_json", record.model_id)
        return row["model_json"]

    def add(self, part: str, task: str, model_id: str | None, rows: pa.Table | list[dict[str, Any]]) -> None:
        table = rows if isinstance(rows, pa.Table) else to_arrow(rows, SCHEMA)
        stamps = {"entry_no": self._entry_no, "part": part, "task": task, "model_id": model_id}
        columns = [
            table[field.name].cast(field.type)
            if field.name in table.column_names and field.name not in stamps
            else pa.repeat(pa.scalar(stamps.get(field.name), field.type), len(table))
            for field in SCHEMA
        ]
        self._added.append(pa.table(columns, schema=SCHEMA))

    def add_model(self, row: dict[str, Any]) -> Record:
        record = Record(**{name: row[name] for name in Record.__annotations__ if name in row})
        self.models[record.model_id] = record
        self.add("model", record.task, record.model_id, [row])
        return record

    def attempt(self, record: Record) -> None:
        if self.newest.get(record.task) is not record:
            self.newest[record.task] = record
            self.add("attempt", record.task, record.model_id, [{}])

    def change(self, record: Record, status: str, reason: str) -> None:
        if record.status != status:
            record.status, record.status_reason = status, reason
            self.add("change", record.task, record.model_id, [{"status": status, "message": reason}])

    def added(self) -> pa.Table:
        return pa.concat_tables([SCHEMA.empty_table(), *self._added])

    def stored(self, part: str, columns: str, model_id: str | None = None) -> list[dict[str, Any]]:
        """The rows of earlier builds, oldest first."""
        return self._warehouse.rows(
            f"""
            select {columns}
            from {{registry}}
            where dataset = $dataset and recorded_at <= $now and part = $part
                {"and model_id = $model_id" if model_id else ""}
            order by entry_no
            """,
            dataset=self._dataset,
            now=self._now,
            part=part,
            model_id=model_id,
        )
