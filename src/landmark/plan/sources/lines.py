"""Gives an order's further lines the cells that only its first line has. The order's amounts still count once."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from landmark.engines.files import Files
from landmark.errors import Refusal
from landmark.plan.inputs import Source
from landmark.plan.sources.columns import Column
from landmark.plan.sources.expressions import columns_behind, mentioned
from landmark.plan.sources.orders import OrderShape
from landmark.plan.sources.sample import cell

FIRST_LINE = Column("is_first_line", "other", "is_first_line", "is_first_line")
# The share of an order's cells that may stand on a further line, as where somebody has edited the export.
_STRAYS = 0.02


@dataclass(frozen=True)
class Lines:
    """A source as it is to be read. Its own SQL sees the columns `seen`; `found` are those that can be mapped."""

    reader: str
    found: list[Column]
    seen: list[Column]
    mapped: dict[str, Column]
    where: str | None
    filled: list[str]


def fill_lines(engine: Files, source: Source, lines: Lines, shape: OrderShape) -> Lines:
    """Only the columns that the source's mapping or SQL uses are filled."""
    found, mapped = lines.found, lines.mapped
    if "order_id" in mapped and columns_behind(mapped, found, "event_id") == shape.key:
        raise Refusal(
            f"{source.place} has a row for each line of an order, and its event_id is the order's, so each line "
            "would replace the one before. Under `columns`, set event_id: null."
        )
    is_first = " or ".join(f"{cell(mark)} is not null" for mark in shape.marks)
    has_order = " and ".join(f"{cell(column)} is not null" for column in shape.key)
    used = [*columns_behind(mapped, found, *(name for name in mapped if name != "event_id"))]
    used = [each for each in dict.fromkeys([*used, *mentioned(source.where, found)]) if each not in shape.key]
    of_order = _order_columns(engine, lines.reader, used, f"not ({is_first}) and {has_order}")
    # Whatever else is blank on a line, it has its order's customer and time.
    of_order += [each for each in columns_behind(mapped, found, "customer_id", "event_time") if each in used]

    # Each load of an order has a first line of its own.
    load = [each for each in columns_behind(mapped, found, "available_at") if each not in of_order]
    order = [*shape.key, *load]
    window = f"over (partition by {', '.join(column.sql for column in order)})"
    filled = {each: replace(each, sql=f"landmark_filled_{number}") for number, each in enumerate(of_order)}
    cells = [f"({is_first} or not ({has_order})) as {FIRST_LINE.sql}"] + [
        f"case when {cell(own)} is null and not ({is_first}) and {has_order} "
        f"then max(case when {cell(own)} is not null then {own.sql} end) {window} else {own.sql} end as {whole.sql}"
        for own, whole in filled.items()
    ]

    amounts = {name: column for name, column in mapped.items() if column.kind == "number"}
    kept_blank = {column.name for column in [*amounts.values(), mapped.get("event_id", FIRST_LINE)]}
    counted = {
        name: _counted_once(source, name, each, found, shape, of_order) for name, each in amounts.items()
    }
    return Lines(
        reader=f"(select *, {', '.join(cells)} from {lines.reader} as order_lines)",
        found=[each if each.name in kept_blank else filled.get(each, each) for each in found],
        seen=[*(filled.get(each, each) for each in found), FIRST_LINE],
        mapped=mapped | counted,
        where=source.where and _following_order(engine, source.where, order),
        filled=[column.name for column in filled],
    )


def _order_columns(engine: Files, reader: str, columns: Sequence[Column], is_further: str) -> list[Column]:
    """Those that further lines leave blank throughout the source."""
    counts = ", ".join(
        f"count({cell(each)}) filter (where {is_further}) <= {_STRAYS} * count({cell(each)}) "
        f"and count({cell(each)}) filter (where {is_further}) * 2 < count(*) filter (where {is_further}) as c{number}"
        for number, each in enumerate(columns)
    )
    (row,) = engine.query(f"select {counts} from {reader} as order_lines")
    return [column for column, is_blank in zip(columns, row.values(), strict=True) if is_blank]


def _counted_once(
    source: Source,
    name: str,
    amount: Column,
    found: Sequence[Column],
    shape: OrderShape,
    of_order: Sequence[Column],
) -> Column:
    """SQL over an order's amounts, such as `total - shipping`, holds for its first line only."""
    inputs = mentioned(amount.sql, [*found, FIRST_LINE]) if amount.is_expression else []
    totals = [each for each in inputs if each in of_order and each in shape.numeric]
    if not totals or FIRST_LINE in inputs:
        return amount
    if not any(each in shape.varying for each in inputs):
        return replace(amount, sql=f"case when {FIRST_LINE.sql} then ({amount.sql}) end")
    # A rate that multiplies a line's price applies to every line. A discount that is taken off may not.
    if re.search("[-+]", amount.sql):
        raise Refusal(
            f"{source.place}: the SQL of `{name}` mixes a line's columns with {totals[0].name}, which belongs to the "
            f"whole order and would count on each of its lines. To count it once, write "
            f"`case when {FIRST_LINE.sql} then {totals[0].alias} else 0 end` in its place."
        )
    return amount


def _following_order(engine: Files, where: str, order: Sequence[Column]) -> str:
    """A filter that is still NULL on a further line says what it says on the first."""
    own, key = f"cast(({where}) as boolean)", ", ".join(engine.quote(column.name) for column in order)
    of_first = f"bool_or(case when {FIRST_LINE.sql} then {own} end) over (partition by {key})"
    return f"coalesce({own}, case when not {FIRST_LINE.sql} then {of_first} end)"


def as_written(reader: str, found: list[Column], mapped: Mapping[str, Column], where: str | None) -> Lines:
    return Lines(reader, found, found, dict(mapped), where, [])
