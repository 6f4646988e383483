"""Which columns of a source are used, judged by their names and types alone. Only those leave another warehouse."""

from collections.abc import Sequence
from dataclasses import dataclass

from landmark.engines.files import Files
from landmark.plan.inputs import Contract, Source
from landmark.plan.sources.columns import Column
from landmark.plan.sources.currencies import currency_column
from landmark.plan.sources.expressions import columns_behind, mentioned
from landmark.plan.sources.mapping import choose_contract, map_columns, map_fields, map_numbers
from landmark.plan.sources.orders import telling_columns
from landmark.plan.sources.snapshots import stamp_rivals


@dataclass(frozen=True)
class Needs:
    """`load_time` names the column, of a time type, that says when each row arrived."""

    columns: set[str]
    load_time: str | None


def needs_of(engine: Files, source: Source, found: Sequence[Column], contract: Contract) -> Needs:
    """The columns that the declaration names, and those by which the guards see mixed currencies and order lines."""
    contract = choose_contract(source, found, contract)
    mapped = map_columns(engine, source, found, contract)
    currency = currency_column(source, found, mapped)
    used = [
        *columns_behind(mapped, found, *mapped),
        *mentioned(source.where, found),
        *map_fields(source, found, contract, mapped).values(),
        *map_numbers(source, found).values(),
        *telling_columns(source, found, mapped),
        *([currency] if currency else []),
    ]
    arrivals = [
        each for each in columns_behind(mapped, found, contract.arrival) if each.family in ("time", "instant")
    ]
    names = {each.name for each in used}.union(stamp_rivals(source, found, mapped) or [])
    # A table has to give some column for its rows to be counted.
    return Needs(names or {found[0].name}, arrivals[0].name if arrivals else None)
