"""Proposes the sources for a file of orders, or of events among which some are orders, whatever wrote it."""

from collections.abc import Iterator, Sequence
from typing import Any

from landmark.plan.sources.columns import Column
from landmark.starting import keys, names
from landmark.starting.amounts import Amount, find_amount
from landmark.starting.draft import Noted, plain
from landmark.starting.look import Look, matching

Source = dict[str, Any]

_SHOWN = 8
_NEARLY_ALL = 0.95


def order_sources(look: Look) -> list[Source]:
    """The orders and, where the file dates them on the order's own row, their refunds."""
    customer, time = keys.customer(look), keys.order_time(look)
    order, item, category = (
        look.chosen(name)
        if look.is_given(name)
        else next((each for each in look.all_named(usual) if each != time), None)
        for name, usual in [("order_id", names.ORDER), ("item_id", names.ITEM), ("category", names.CATEGORY)]
    )
    order = order if order or item or look.is_given("order_id") else look.named(["id"])
    quantity = look.chosen("quantity") or next(iter(look.numbers(names.QUANTITY)), None)
    amount = find_amount(look, order, item, quantity)

    columns: Source = {"customer_id": customer}
    if time:
        columns["event_time"] = Noted(
            time.name, f"{time.name} is when the order was placed, and it counts as known from then."
        )
    if order:
        columns["order_id"] = Noted(order.name, f"Rows that share a value of {order.name} are one order.")
    columns |= {
        name: each.name
        for name, each in [("item_id", item), ("category", category), ("quantity", quantity)]
        if each
    }
    if amount:
        columns["value"] = Noted(amount.mapped, amount.note)
    if amount and amount.counted_by:
        listed = ", ".join(each.name for each in amount.counted_by)
        columns["event_id"] = Noted(
            _row_id(look, amount.counted_by), f"Rows that agree in {listed} count once."
        )
    elif order and time and not item:
        columns |= _without_repeats(look, order, time, amount)

    numbers = [*(amount.columns if amount else []), *filter(None, [quantity])]
    negative = " or ".join(
        f"{look.sql(each)} < 0" for each in dict.fromkeys(numbers) if look.count(each, "< 0")
    )
    undone = next(
        (
            each
            for each in look.all_named([*names.REFUND_TIME, *names.CANCEL_TIME])
            if keys.is_time(look, each)
        ),
        None,
    )
    source: Source = {"from": look.origin, "columns": columns, **keys.time_format(look, time)}
    source |= _types(look, columns, negative, is_shop=bool(order or amount))
    source |= _filter(
        look,
        amount if "event_type" in source else None,
        negative,
        keeps_cancelled=bool(undone and "cancel" in undone.key),
    )
    if amount and amount.sql and (texts := [each.name for each in amount.columns if each.family == "text"]):
        source["numbers"] = texts
    refunds = [_refunds(look, source, undone)] if undone else []
    if notes := " ".join(_passed_over(look, source, has_refunds=bool(undone))):
        source["from"] = Noted(look.origin, notes)
    return [source, *refunds]


def _without_repeats(look: Look, order: Column, time: Column, amount: Amount | None) -> Source:
    """Where each order has one row, a second that is just like it is a copy, and no further line."""
    same = [order, time, *(amount.columns[:1] if amount else [])]
    filled = f"filter (where {order.sql} is not null)"
    rows, distinct, ids = look.totals(
        f"count(*) {filled}",
        f"count(distinct ({', '.join(each.sql for each in same)})) {filled}",
        f"count(distinct {order.sql})",
    )
    if distinct == rows or ids < _NEARLY_ALL * distinct or look.has("eventid"):
        return {}
    return {
        "event_id": Noted(
            _row_id(look, same),
            f"{rows - distinct:,} rows repeat another's order, time and amount, and count once.",
        )
    }


def _row_id(look: Look, columns: Sequence[Column]) -> dict[str, str]:
    """NULL where the first column is, so that such rows are never taken for copies."""
    parts = [f"cast({look.sql(columns[0])} as string)", *map(look.as_text, columns[1:])]
    return {"sql": " || '|' || ".join(parts)}


def _passed_over(look: Look, source: Source, has_refunds: bool) -> Iterator[str]:
    """What a reader might take to be in use, and is not."""
    if "value" not in source["columns"] and not look.is_given("value"):
        yield "No column is named like an amount. If one is, say so with --set columns.value=<column>."
    for status in look.all_named(names.STATUS)[:2]:
        if look.sql(status) not in plain(source.get("where", "")):
            yield (
                f"Every value of {status.name} counts: {_listed(look.values(status))}. "
                "If one was never paid, leave it out with `where`."
            )
    for refunded in [] if has_refunds else look.numbers(names.REFUND_AMOUNT)[:1]:
        yield f"{refunded.name} is not used: with no date of the refund, it would tell the future."


def _types(look: Look, columns: Source, negative: str, is_shop: bool) -> Source:
    """The key `event_type`, or else nothing once `columns` has it: a log of events keeps its other types."""
    if look.is_given("event_type"):
        return {}
    column = look.named(names.TYPE)
    values = look.values(column) if column else []
    bought, undone = matching(values, names.BOUGHT), matching(values, names.UNDONE)
    refunds = (
        {f"{column.name} is {_listed(undone)}": look.is_one_of(column, undone)} if column and undone else {}
    )
    refunds |= {"the amount or quantity is negative": negative} if negative else {}
    if column and bought and len(values) > len(bought) + len(undone):
        is_refund = f"when {look.is_one_of(column, undone)} then 'refund' " if undone else ""
        sql = f"case {is_refund}when {look.is_one_of(column, bought)} then 'purchase' else {look.sql(column)} end"
        columns["event_type"] = Noted(
            {"sql": sql},
            f"A row is a purchase where {column.name} is {_listed(bought)}. The other kinds are activity.",
        )
        return {}
    if (
        column
        and not (bought or undone)
        and len(values) > 1
        and (not is_shop or column.key.startswith("event"))
    ):
        raise look.unknown(
            f"{column.name} has the values {_listed(values)}, and none says that it is a purchase.",
            f"""event_type="{{purchase: {look.sql(column)} = '<value>', activity: true}}\"""",
        )
    if not refunds:
        return {"event_type": Noted("purchase", "Every row is a purchase.")}
    note = f"A row is a refund where {' or '.join(refunds)}, and otherwise a purchase."
    return {"event_type": Noted({"refund": " or ".join(refunds.values()), "purchase": True}, note)}


def _filter(look: Look, amount: Amount | None, negative: str, keeps_cancelled: bool) -> Source:
    """An order that was refunded later was still an order, and nothing at the time said otherwise."""
    conditions, notes = [], []
    for status in look.all_named(names.STATUS)[:2]:
        values = look.values(status)
        if unpaid := matching(
            values, names.UNPAID if keeps_cancelled else f"{names.UNPAID}|{names.CANCELLED}"
        ):
            is_paid = look.is_one_of(status, unpaid, is_wanted=False)
            conditions.append(f"({is_paid} or coalesce({negative}, false))" if negative else is_paid)
            kept = [each for each in values if each not in unpaid]
            notes.append(
                f"Rows whose {status.name} is {_listed(unpaid)} are left out, and {_listed(kept)} count."
            )
    for flag in look.all_named([*names.NOT_REAL, *([] if keeps_cancelled else names.IS_CANCELLED)]):
        if marked := matching(look.values(flag), "true|t|yes|y|1|ja|x"):
            conditions.append(look.is_one_of(flag, marked, is_wanted=False))
            notes.append(f"Rows that are marked as {flag.name} are left out.")
    if amount and (free := look.count(amount.columns[0], "= 0")):
        conditions.append(f"coalesce({look.sql(amount.columns[0])} <> 0, true)")
        notes.append(
            f"The {free:,} rows whose {amount.columns[0].name} is 0 are taken for gifts or corrections, and left out."
        )
    return {"where": Noted(" and ".join(conditions), " ".join(notes))} if conditions else {}


def _refunds(look: Look, orders: Source, undone: Column) -> Source:
    source = plain(orders)
    columns = {
        name: each for name, each in source["columns"].items() if name not in ("event_type", "event_id")
    }
    columns["event_time"] = Noted(
        undone.name, f"An order with a date in {undone.name} is a purchase, and then a refund on that date."
    )
    if refunded := look.numbers(names.REFUND_AMOUNT):
        columns["value"] = refunded[0].name
    where = " and ".join(filter(None, [f"{look.sql(undone)} is not null", source.get("where")]))
    numbers = [
        *source.get("numbers", []),
        *filter(lambda each: isinstance(each, str), [source["columns"].get("value")]),
    ]
    return (
        source
        | {"columns": columns, "event_type": "refund", "where": where}
        | ({"numbers": numbers} if refunded and numbers else {})
    )


def _listed(values: list[str]) -> str:
    return ", ".join(f"'{each}'" for each in values[:_SHOWN]) + (
        " and others" if len(values) > _SHOWN else ""
    )
