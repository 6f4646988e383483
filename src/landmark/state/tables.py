"""The tables that only a publication writes. dbt's models of the same names never rebuild them."""

from collections.abc import Mapping

import pyarrow as pa

from landmark.engines.warehouse import SQL_TYPES, TIME, Warehouse
from landmark.learning.tables import SCHEMAS as RESULTS

FORMAT_VERSION = 2

_TEXT, _NUMBER, _COUNT, _FLAG = pa.string(), pa.float64(), pa.int64(), pa.bool_()
_KEY = {"task": _TEXT, "customer_id": _TEXT, "episode_id": _TEXT, "as_of": TIME}
_SCORE = _KEY | {
    "score": _NUMBER,
    "tier": _TEXT,
    **dict.fromkeys(["days_until", "expected_value", "survival_days"], _NUMBER),
    **dict.fromkeys(["reason_1", "reason_2", "reason_3"], _TEXT),
    "eligible": _FLAG,
    "model_id": _TEXT,
    **dict.fromkeys(["score_low", "score_high", "probability_alive", "survival_exceeds_days"], _NUMBER),
    "rank": pa.int32(),
}
_CHOICE = {"score": _NUMBER, "uplift": _NUMBER, "ranked_by": _TEXT, "model_id": _TEXT}
_STAMPS = {"dataset": _TEXT, "run_id": _TEXT, "recorded_at": TIME, "format_version": pa.int32()}

_MODEL = {
    "entry_no": _COUNT,
    **dict.fromkeys(["part", "task", "model_id", "status", "message"], _TEXT),
    "is_retrained": _FLAG,
    **dict.fromkeys(["model_json", "predictor", "inputs", "input_signatures"], _TEXT),
    "threshold": _NUMBER,
    "cutoff_at": TIME,
    "watermark_at": TIME,
    **dict.fromkeys(["definition_version", "question_version", "declaration_version"], _TEXT),
    "test_from": TIME,
    "test_until": TIME,
    "needs_new_holdout": _FLAG,
    "treated_share": _NUMBER,
    "train_on": _TEXT,
    "sample_rate": _NUMBER,
    "reference": _TEXT,
}
REGISTRY_ENTRY = pa.unify_schemas([pa.schema(_MODEL), *RESULTS.values()])

# Append-only, and backed up. The runs come last: on an engine with no transactions, they mark a run as whole.
HISTORY = {
    "erasures": pa.schema({"id_hash": _TEXT, "run_id": _TEXT, "erased_at": TIME, "row_count": _COUNT}),
    "link_log": pa.schema({"visitor_hash": _TEXT, "customer_hash": _TEXT, "run_id": _TEXT}),
    "registry": pa.unify_schemas([REGISTRY_ENTRY, pa.schema(_STAMPS)]),
    "score_log": pa.schema(_SCORE | {"level": _NUMBER, "served_inputs": _TEXT, "is_first": _FLAG} | _STAMPS),
    "assignment_log": pa.schema(
        {"campaign_id": _TEXT, **_KEY, "arm": _TEXT, "holdout_share": _NUMBER, **_CHOICE}
        | {"round_at": TIME, "assigned_at": TIME}
        | _STAMPS
    ),
    "refusal_log": pa.schema(
        {"customer_id": _TEXT, "subject": _TEXT, "value": _TEXT, "stated_at": TIME} | _STAMPS
    ),
    "input_log": pa.schema(
        {"input": _TEXT, "source_no": pa.int32(), "row_type": _TEXT, "week_at": TIME}
        | {"row_count": _COUNT, "customer_count": _COUNT}
        | _STAMPS
    ),
    "runs": pa.schema(
        {"run_id": _TEXT, "dataset": _TEXT, "run_started_at": TIME, "now_at": TIME}
        | dict.fromkeys(["is_archive", "is_availability_assumed"], _FLAG)
        | dict.fromkeys(["query_hash", "input_version", "sources", "watermarks", "exclusions"], _TEXT)
        | {"versions": _TEXT, "settings": _TEXT, "format_version": pa.int32()}
        | {"target": _TEXT, "location": _TEXT}
    ),
}

# Replaced by each publication.
DELIVERED = {
    "scores": pa.schema(_SCORE | {"dataset": _TEXT, "run_id": _TEXT}),
    # Its other columns depend on the tasks.
    "customers": pa.schema({"customer_id": _TEXT, "run_id": _TEXT}),
    "audiences": pa.schema(
        {"campaign_id": _TEXT, **_KEY, "arm": _TEXT, **_CHOICE, "assigned_at": TIME, "run_id": _TEXT}
    ),
}

SCORE_HISTORY = pa.schema(_SCORE | _STAMPS)


class State:
    """One target's tables. SQL given to `warehouse` can name each of them, as in `{score_log}`."""

    def __init__(self, warehouse: Warehouse, tables: Mapping[str, str]) -> None:
        self.warehouse = warehouse
        self.tables = tables
        for name, table in tables.items():
            warehouse.define(name, f"select * from {table}")

    def create(self) -> None:
        """Make the tables that are missing, and add the columns that an earlier format lacks."""
        for name, schema in (HISTORY | DELIVERED).items():
            table = self.tables[name]
            if not (present := self.warehouse.columns(table)):
                self.warehouse.create(table, schema)
            for field in schema:
                if present and field.name not in present:
                    column = f"{self.warehouse.quote(field.name)} {SQL_TYPES[field.type]}"
                    self.warehouse.execute(f"alter table {table} add column {column}")

    def select(self, schema: pa.Schema, present: list[str] | None = None) -> str:
        """A select list in the order and the types of `schema`, with NULL for any column that is not `present`."""
        return ", ".join(
            f"cast({self.warehouse.quote(field.name) if present is None or field.name in present else 'null'}"
            f" as {SQL_TYPES[field.type]}) as {self.warehouse.quote(field.name)}"
            for field in schema
        )
