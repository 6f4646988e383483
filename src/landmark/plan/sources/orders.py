"""Sees in a sample whether a source's rows are the lines of orders, and whether further lines leave cells blank.

    Name   Email  Financial Status  Total  Lineitem price
    #1001  a@b.c  paid              30.00  10.00
    #1001  a@b.c                           20.00

`Name` is the key. `Financial Status` and `Total` are marks: columns that tell an order's first line from the others.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from landmark.engines.files import Files
from landmark.plan.inputs import Source
from landmark.plan.sources.columns import Column
from landmark.plan.sources.expressions import columns_behind, mentioned
from landmark.plan.sources.sample import ISO_DATE, OTHER_DATE, SAMPLE_ROWS, cell, holds_only, read_sample

_ORDER_NAME = re.compile(
    "(sales)?(order|invoice|receipt|basket|transaction|checkout)(id|no|nr|num|number|name|ref|reference|key|code)?"
)
_TOTAL_NAME = re.compile("(order|grand|invoice)?(sub)?total(amount|price|paid)?|order(amount|value)")
_PRICE_NAME = re.compile("price|cost|amount|total")
# A sample may cut an order in two, and an export may have a few odd ones.
_NEARLY_ALL = 0.95
_SOME = 0.05
_ORDERS_LOOKED_UP = 200
_FEWEST_ORDERS = 5


@dataclass(frozen=True)
class OrderShape:
    """`marks` is empty where every line is filled in. `varying` differ within an order, and `numeric` hold numbers.

    `repeated_total` is the column mapped to `value`, if each line has its whole order's total there.
    """

    key: list[Column]
    marks: list[Column]
    varying: list[Column]
    numeric: list[Column]
    repeated_total: str | None = None


def find_orders(
    engine: Files, source: Source, reader: str, found: Sequence[Column], mapped: Mapping[str, Column]
) -> OrderShape | None:
    """None where there is nothing to mend: rows are no lines, or are whole lines with their `order_id` mapped."""
    if source.input != "events" or source.columns.get("order_id", "") is None:
        return None
    sample = read_sample(engine, reader, found)
    declared = columns_behind(mapped, found, "order_id")
    used = [*columns_behind(mapped, found, *mapped), *mentioned(source.where, found)]
    if declared and _has_scattered_lines(sample, declared, used):
        sample = _whole_orders(engine, reader, found, sample, declared[0], used)

    # Rows of one order that differ in these are its history, such as `placed` and `shipped`, and not its lines.
    shared = columns_behind(mapped, found, "event_time", "customer_id")
    if not source.row_type:
        shared += columns_behind(mapped, found, "event_type")
    sample = _without_repeats(sample, shared, mapped)

    for key in _keys(sample, found, mapped, declared):
        orders = _lines_by_order(sample, key, shared)
        if orders is None:
            continue
        marks = _marks(orders, found)
        is_named = key == declared or _has_order_name(key[0])
        if marks and (is_named or (orders.ngroups > 1 and set(marks) & set(used))):
            if key != declared and not set(declared) <= set(marks):
                continue
            if not declared and _keeps_first_lines(source.where, found, marks):
                return None
            return OrderShape(key, marks, *_contents(orders, found))
        if not declared and is_named and (orders.size() > 1).mean() >= _SOME:
            return OrderShape(key, [], [], [])
        if key == declared and "value" in mapped and _repeats_total(orders, found, mapped["value"]):
            return OrderShape(key, [], [], [], mapped["value"].name)
    return None


def telling_columns(source: Source, found: Sequence[Column], mapped: Mapping[str, Column]) -> list[Column]:
    """Those whose names say that `find_orders` could learn from them, for a source of which only some are read."""
    if source.input != "events" or source.columns.get("order_id", "") is None:
        return []
    keys = [] if "order_id" in mapped else list(filter(_has_order_name, found))
    if not keys and "order_id" not in mapped:
        return []
    is_total = "value" in mapped and _TOTAL_NAME.fullmatch(mapped["value"].key)
    is_telling = _PRICE_NAME.search if is_total else _TOTAL_NAME.fullmatch
    return keys + [each for each in found if is_telling(each.key)]


def _has_order_name(column: Column) -> bool:
    return bool(_ORDER_NAME.fullmatch(column.key))


def _names(columns: Sequence[Column]) -> list[str]:
    return list(dict.fromkeys(column.name for column in columns))


def _has_scattered_lines(sample: pd.DataFrame, key: Sequence[Column], used: Sequence[Column]) -> bool:
    """A long table in no order shows few lines beside their first. It does show cells that are blank together."""
    lines = sample.dropna(subset=_names(key))
    blanks = lines.isna()
    partly = blanks.loc[:, blanks.any() & ~blanks.all()]
    if len(sample) < SAMPLE_ROWS:
        return False
    for name in partly.columns.intersection(_names(used)):
        if partly.eq(partly[name], axis=0).all().sum() > 1:
            orders = lines[key[0].name]
            return bool(orders[partly[name]].isin(orders[~partly[name]]).mean() < _NEARLY_ALL)
    return False


def _whole_orders(
    engine: Files,
    reader: str,
    found: Sequence[Column],
    sample: pd.DataFrame,
    key: Column,
    used: Sequence[Column],
) -> pd.DataFrame:
    blanks = sample[_names(used)].isna()
    orders = sample[key.name][blanks.loc[:, ~blanks.all()].any(axis=1)].dropna().unique()[:_ORDERS_LOOKED_UP]
    return read_sample(engine, reader, found, f"{cell(key)} in ({engine.literals(list(orders))})")


def _without_repeats(
    sample: pd.DataFrame, shared: Sequence[Column], mapped: Mapping[str, Column]
) -> pd.DataFrame:
    """A row that was loaded again, perhaps at another time, is no further line. Nor is a later version of an event."""
    times = [name for name in sample if holds_only(sample[name].head(50), f"{ISO_DATE}|{OTHER_DATE}")]
    distinct = sample.drop_duplicates(
        [name for name in sample if name not in times or name in _names(shared)]
    )
    if "event_id" in mapped and "available_at" in mapped and mapped["event_id"].name:
        ids = distinct[mapped["event_id"].name]
        return distinct[ids.isna() | ~ids.duplicated()]
    return distinct


def _keys(
    sample: pd.DataFrame, found: Sequence[Column], mapped: Mapping[str, Column], declared: list[Column]
) -> Iterator[list[Column]]:
    """The mapped order id, and then what else could be one, since that id may itself be blank on further lines."""
    if declared:
        yield declared
        if sample[_names(declared)].notna().all(axis=None):
            return
    taken = columns_behind(mapped, found, *(mapped.keys() - {"event_id"}))
    filled = sample.notna().all()
    others = [each for each in found if each not in taken and (filled[each.name] or _has_order_name(each))]
    for column in sorted(others, key=lambda each: (not _has_order_name(each), each.key != "name")):
        yield [column]


def _lines_by_order(
    sample: pd.DataFrame, key: Sequence[Column], shared: Sequence[Column]
) -> pd.api.typing.DataFrameGroupBy | None:
    """The sample by order, if some orders have several rows and those agree on who ordered when."""
    orders = sample.groupby(_names(key), sort=False)
    has_lines = orders.size() > 1
    if not has_lines.any():
        return None
    agree = (orders[_names(shared)].nunique() <= 1).all(axis=1)
    return orders if agree[has_lines].mean() >= _NEARLY_ALL else None


def _marks(orders: pd.api.typing.DataFrameGroupBy, found: Sequence[Column]) -> list[Column]:
    sizes, filled = orders.size(), orders.count()
    is_mark = ((filled > 0).mean() >= _NEARLY_ALL) & ((filled[sizes > 1] == 1).mean() >= _NEARLY_ALL)
    marks = [column for column in found if is_mark.get(column.name, False)]
    if marks and (sizes > 1).all():
        # An order's one line for shipping has cells of its own too, but unlike a first line it lacks the others'.
        rows = orders.obj.notna()
        is_marked = rows[_names(marks)].any(axis=1)
        if (~rows[is_marked].any() & rows[~is_marked].all()).any():
            return []
    return marks


def _contents(
    orders: pd.api.typing.DataFrameGroupBy, found: Sequence[Column]
) -> tuple[list[Column], list[Column]]:
    """The columns that vary within an order, and those that hold numbers."""
    counts = orders.nunique().max()
    return (
        [column for column in found if counts.get(column.name, 0) > 1],
        [column for column in found if holds_only(orders.obj[column.name], r"\W{0,2}[\d.,' ]+\W{0,2}")],
    )


def _repeats_total(orders: pd.api.typing.DataFrameGroupBy, found: Sequence[Column], value: Column) -> bool:
    """Lines may honestly share a price, so the column must be called a total while the lines' own prices differ."""
    if not _TOTAL_NAME.fullmatch(value.key):
        return False
    totals = orders[value.name].nunique()[orders.size() > 1]
    varying, numeric = _contents(orders, found)
    has_prices = any(_PRICE_NAME.search(each.key) for each in {*varying} & {*numeric} - {value})
    return has_prices and len(totals) >= _FEWEST_ORDERS and bool((totals == 1).mean() >= _NEARLY_ALL)


def _keeps_first_lines(where: str | None, found: Sequence[Column], marks: Sequence[Column]) -> bool:
    """With a filter such as `total is not null`, the user has made one row of each order."""
    tested = re.findall(r'("[^"]+"|`[^`]+`|\w+)\s+is\s+not\s+null', where or "", re.IGNORECASE)
    return bool(set(mentioned(" ".join(tested), found)) & set(marks))
