"""Reads inputs as `landmark check` does, with the project's macros but without starting dbt."""

import json
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from types import SimpleNamespace

import duckdb
import jinja2
import pandas as pd
from harness import ROOT

from landmark.commands import check
from landmark.connections.inputs import Fetcher
from landmark.engines.duckdb.warehouse import DuckDBWarehouse
from landmark.plan.inspections import TypedInputs, inspect
from landmark.plan.verdict import Verdict, judge_inputs


class _Returned(Exception):
    pass


def _return(value):
    raise _Returned(value)


def _callable(macro):
    def call(*arguments, **named):
        try:
            return macro(*arguments, **named)
        except _Returned as returned:
            return returned.args[0]

    return call


@cache
def _macros():
    macros = SimpleNamespace()
    adapter = SimpleNamespace(
        quote='"{}"'.format, dispatch=lambda name, _: getattr(macros, f"duckdb__{name}")
    )
    environment = jinja2.Environment(extensions=["jinja2.ext.do"])
    environment.globals |= {"landmark": macros, "adapter": adapter, "return": _return}
    for pattern in ("input/*.sql", "sql/*.sql", "engines/dispatch.sql", "engines/duckdb/sql.sql"):
        for path in (ROOT / "macros").glob(pattern):
            for name, macro in vars(environment.from_string(path.read_text("utf-8")).module).items():
                if isinstance(macro, jinja2.runtime.Macro):
                    setattr(macros, name, _callable(macro))
    return macros


@dataclass
class Read:
    inputs: TypedInputs
    verdict: Verdict

    def rows(self, columns, input="events", rest="order by all"):
        """Of the usable rows."""
        sql = f"select {columns} from {{{input}}} where exclusion_reason is null {rest}"
        return [tuple(row.values()) for row in self.inputs.warehouse.rows(sql)]

    @property
    def left_out(self):
        return self.inputs.profile.groupby("reason").row_count.sum().to_dict()

    @property
    def alarms(self):
        return [*self.verdict.problems, *map(str, self.verdict.warnings)]

    def note(self, kind):
        (note,) = [each for each in self.verdict.notes if each.kind == kind]
        return str(note)


def read(erased=None, **vars):
    """The vars are named without their prefix. `erased` is an id to keep out."""

    def macro(name, **named):
        hashes = (
            {"erased": f"(select sha256('{erased}') as id_hash)"}
            if erased and name == "union_sources"
            else {}
        )
        return getattr(_macros(), name)(**named, **hashes)

    declared = {"vars": vars, "is_demo": False, "rendered": {}, "relations": {}, "snapshots": {}}
    warehouse = DuckDBWarehouse(duckdb.connect(config={"threads": 1}))
    inputs = check.read_inputs(
        warehouse, macro, json.dumps(declared), datetime(2026, 1, 1), Fetcher(None, None, print)
    )
    verdict = judge_inputs(inputs.plans, warehouse.arrow("select * from {profile}"), inputs.settings)
    verdict.add(inspect(inputs, check.INSPECTIONS))
    return Read(inputs, verdict)


def source(folder, rows, name="events", **keys):
    """Text is saved as CSV, and anything else as Parquet."""
    path = folder / f"{name}.{'csv' if isinstance(rows, str) else 'parquet'}"
    path.write_text(rows, "utf-8") if isinstance(rows, str) else pd.DataFrame(rows).to_parquet(
        path, index=False
    )
    return {"from": str(path), **keys}


def orders(days=20, a_day=8):
    """A healthy shop, whose customers are numbered from 0."""
    numbers = pd.Series(range(days * a_day))
    return pd.DataFrame(
        {
            "customer_id": (numbers % 40).astype(str),
            "event_type": "purchase",
            "event_time": pd.Timestamp("2024-03-01 00:01") + numbers * pd.Timedelta(days=1) / a_day,
            "value": 10.0 + numbers % 7,
        }
    )
