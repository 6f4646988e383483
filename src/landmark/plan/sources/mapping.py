"""Which of a source's columns, or which of its SQL, fills each of Landmark's columns."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from landmark.engines.files import Files
from landmark.errors import Refusal
from landmark.plan.inputs import VERSIONS, Contract, Source, Sql
from landmark.plan.sources.columns import Column, find_column, name_key, require_column

_SNAPSHOT_COLUMNS = ("valid_from", "valid_to", "is_deleted")
_EXAMPLE_TYPES = {"event_type": "purchase", "attribute": "plan", "episode_type": "subscription"}


def choose_contract(source: Source, found: Sequence[Column], contract: Contract) -> Contract:
    """The input's contract, unless the source holds attributes with a column for each."""
    keys = {column.key for column in found}
    is_long = "attribute" in keys or "attribute" in source.columns or source.row_type
    if source.input == "attributes" and (source.listed_fields or ("dbtvalidfrom" in keys and not is_long)):
        return VERSIONS
    return contract


def map_columns(
    engine: Files, source: Source, found: Sequence[Column], contract: Contract
) -> dict[str, Column]:
    """The contract's columns that the source has. The family of a `{sql: ...}` is `other` until it is described."""
    keys = {column.key for column in found}
    declared = dict(source.columns)
    if contract.is_wide:
        for name in _SNAPSHOT_COLUMNS:
            if name_key(f"dbt_{name}") in keys:
                declared.setdefault(name, f"dbt_{name}")
    required = set(contract.required)
    if source.input == "events" and declared.get("visitor_id", "visitorid" in keys):
        required.remove("customer_id")

    mapped = {}
    for name, kind in contract.columns.items():
        origin = declared.get(name, name)
        column: Column | None
        if name == contract.type and source.row_type:
            column = Column(_type_expression(engine, source.row_type), "text", is_expression=True)
        elif isinstance(origin, Sql):
            column = Column(origin.sql, "other", is_expression=True)
        elif origin is None and name not in required:
            column = None
        elif name in declared or name in required:
            column = require_column(found, origin or name, source.place, _advice(source, name, contract))
        else:
            column = find_column(found, name, source.place)
        if column:
            mapped[name] = replace(column, kind=kind)
    return mapped


def map_fields(
    source: Source, found: Sequence[Column], contract: Contract, mapped: Mapping[str, Column]
) -> dict[str, Column]:
    """An episode's own fields, or the attributes of a wide table: the listed columns.

    Each version in a snapshot holds what was known then, so one that lists none gives all that are left.
    """
    if source.listed_fields is not None:
        columns = [
            require_column(found, name, source.place, "Correct `fields`.") for name in source.listed_fields
        ]
    elif contract.is_wide:
        columns = _columns_left(found, contract, mapped)
    else:
        columns = []

    fields = {}
    for column in columns:
        if column.alias not in contract.columns:
            is_number = source.input == "episodes" and column.family in ("integer", "fraction")
            fields[column.alias] = replace(column, kind="double" if is_number else "text")
    if contract.is_wide and not fields:
        raise Refusal(f"{source.place} has no column that could be an attribute. List them under `fields`.")
    return fields


def unlisted_fields(
    source: Source, found: Sequence[Column], contract: Contract, mapped: Mapping[str, Column]
) -> list[str]:
    """The columns that could be an episode's fields, where the user has not said which are."""
    if source.input != "episodes" or source.listed_fields is not None:
        return []
    return [column.name for column in _columns_left(found, contract, mapped)]


def map_numbers(source: Source, found: Sequence[Column]) -> dict[str, Column]:
    """Text columns that the source's own SQL reads as numbers."""
    columns = (require_column(found, name, source.place, "Correct `numbers`.") for name in source.numbers)
    return {column.alias: replace(column, kind="double") for column in columns}


def _columns_left(found: Sequence[Column], contract: Contract, mapped: Mapping[str, Column]) -> list[Column]:
    taken = {column.key for column in mapped.values()} | set(map(name_key, contract.columns))
    # Whatever an episode's end is computed from was not known at its start.
    for name in mapped.keys() & {"ended_at", "end_available_at"}:
        taken.update(map(name_key, re.findall(r'"[^"]+"|`[^`]+`|\w+', mapped[name].sql)))
    return [
        column
        for column in found
        if column.key not in taken
        and not re.match(r"dbt_|column\d+$", column.alias)
        and not (contract.is_wide and column.family in ("time", "instant"))
    ]


def _type_expression(engine: Files, declared: str | Mapping[str, str]) -> str:
    """A constant, or the first name whose condition holds."""
    if isinstance(declared, str):
        return engine.literal(declared)
    cases = (f"when ({condition}) then {engine.literal(name)}" for name, condition in declared.items())
    return f"case {' '.join(cases)} end"


def _advice(source: Source, name: str, contract: Contract) -> str:
    advice = f"Say which one holds it: {{from: {source.origin}, columns: {{{name}: <column>}}}}"
    if name == contract.type:
        return (
            f"{advice}, or give every row the same, such as `{name}: {_EXAMPLE_TYPES[name]}` beside `from`."
        )
    return f"{advice}."
