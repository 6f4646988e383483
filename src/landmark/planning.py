"""The work of the Python models that plan. Each writes its plan as rows of JSON, which SQL models loop over."""

import json
import shutil
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from itertools import groupby
from typing import Any

import pyarrow as pa

from landmark.build import Build, progress, read_settings
from landmark.connections.inputs import Fetcher
from landmark.engines.files import Files, Reader
from landmark.engines.warehouse import Warehouse
from landmark.errors import Refusal
from landmark.plan.customer_features import Term
from landmark.plan.declared_plan import declared_plan
from landmark.plan.feature_plan import feature_plan
from landmark.plan.inputs import CONTRACTS
from landmark.plan.sources import plan_input
from landmark.plan.sources.inputs import agree_on_ids
from landmark.plan.supplied import Column, FeatureModel
from landmark.plan.verdict import ORDINARY_RULES
from landmark.state.places import copies_folder

SCHEMA = pa.schema({"part": pa.string(), "definition": pa.string()})

Rows = Iterator[dict[str, str]]


def plan_declarations(warehouse: Warehouse) -> Rows:
    return _rows(declared_plan(Build.of(warehouse).settings))


def plan_inputs(warehouse: Warehouse) -> Rows:
    # A snapshot or a model that this very run has built may bear a time after the run's start.
    opened_at = datetime.now(UTC).replace(tzinfo=None)
    build = Build.of(warehouse)
    fetcher = Fetcher(build.profiles, None if build.is_trial else copies_folder(build), progress)
    declarations = warehouse.value("select declarations from {build}")
    try:
        return _rows(input_plan(warehouse.files, declarations, opened_at, fetcher))
    except Refusal:
        # No later step will look whether what was fetched holds somebody who has been erased.
        if fetcher.folder and warehouse.value("select count(*) from {erasures} as erasures"):
            shutil.rmtree(fetcher.folder, ignore_errors=True)
        raise


def input_plan(files: Files, declarations: str, opened_at: datetime, fetcher: Fetcher) -> dict[str, Any]:
    """Opens every source. Nothing that arrived after `horizon` is read, and a row past `real_horizon` is misdated."""
    settings, declared = read_settings(declarations), json.loads(declarations)
    fetched = fetcher.readers(files, settings)

    def readers(name: str) -> dict[int, Reader | None]:
        located = zip(settings.sources(name), declared["relations"].get(name, []), strict=False)
        return {
            each.number: Reader(relation) if relation else fetched.get(each.var) for each, relation in located
        }

    plans = [
        plan_input(
            files,
            name,
            settings.sources(name),
            readers(name),
            settings.named_event_columns,
            declared["snapshots"],
        )
        for name in CONTRACTS
    ]
    sources = [source for name in CONTRACTS for source in settings.sources(name)]
    horizon = settings.now or opened_at
    return {
        "inputs": {plan.input: plan.to_dict() for plan in agree_on_ids(plans, sources)},
        "opened_at": opened_at.isoformat(),
        "horizon": f"timestamp '{horizon:%Y-%m-%d %H:%M:%S.%f}'",
        "real_horizon": f"timestamp '{max(horizon, opened_at):%Y-%m-%d %H:%M:%S.%f}'",
        "purchase_types": settings.roles["purchase"],
        "repeatable_sources": [each.number for each in settings.events if each.doubled_days != "keep"],
        "ordinary_rules": ORDINARY_RULES,
    }


def plan_features(warehouse: Warehouse) -> Rows:
    settings = Build.of(warehouse).settings
    vocabulary = [Term(**row) for row in warehouse.rows("select kind, word, value_count from {vocabulary}")]
    supplied = warehouse.rows("select * from {supplied_columns} as supplied order by model, column_no")
    tables = {
        name: FeatureModel(name, [Column(row["name"], row["dtype"]) for row in rows], checksum)
        for (name, checksum), rows in groupby(supplied, lambda row: (row["model"], row["checksum"]))
    }
    feature_models = [tables[name] for name in settings.feature_models]
    return _rows(
        feature_plan(settings, vocabulary, tables["landmark__input_episodes"].columns, feature_models)
    )


def _rows(plan: Mapping[str, Any]) -> Rows:
    return ({"part": part, "definition": json.dumps(definition)} for part, definition in plan.items())
