"""The exports whose shape is known: Shopify's orders, Stripe's payments, GA4's events, and a list of subscriptions."""

from collections.abc import Sequence
from typing import Any

from landmark.starting import keys, names
from landmark.starting.draft import Noted
from landmark.starting.look import Look, matching
from landmark.starting.orders import Source, order_sources

# The sources of each input.
Inputs = dict[str, list[Source]]


def propose_inputs(looks: Sequence[Look]) -> Inputs:
    inputs: Inputs = {"events": [], "episodes": [], "identities": []}
    subscriptions = list(filter(_is_subscriptions, looks))
    for look in looks:
        if look in subscriptions:
            inputs["episodes"].append(_subscriptions(look))
        elif look.has("eventname", "eventtimestamp", "userpseudoid"):
            inputs["events"].append(_ga4_events(look))
            inputs["identities"] += _ga4_links(look)
        elif look.has("name", "email", "createdat", "lineitemquantity", "lineitemprice"):
            inputs["events"] += _shopify(look)
        elif look.has("id", "amount", "status") and any(
            each.startswith(("ch_", "py_", "pi_")) for each in _ids(look)
        ):
            inputs["events"] += _stripe(look, is_billing=bool(subscriptions))
        else:
            inputs["events"] += order_sources(look)
    if not inputs["events"]:
        inputs["events"] = [_starts(each) for each in inputs["episodes"]]
    return {name: sources for name, sources in inputs.items() if sources}


def _ids(look: Look) -> list[str]:
    return [each for column in look.all_named(["id"]) for each in look.sample[column.name].dropna()]


def _name(look: Look, *usual: str) -> str | None:
    """Of a column that may be empty so far."""
    return next((each.name for key in usual for each in look.columns if each.key == key), None)


def _present(columns: dict[str, Any]) -> dict[str, Any]:
    return {name: origin for name, origin in columns.items() if origin}


def _shopify(look: Look) -> list[Source]:
    email, quantity, price = (_name(look, key) for key in ("email", "lineitemquantity", "lineitemprice"))
    columns = _present(
        {
            "customer_id": Noted(
                email, "The e-mail address is the customer. Orders without one are left out."
            ),
            "event_time": _name(look, "createdat"),
            "order_id": _name(look, "name"),
            "item_id": next((each.name for each in look.all_named(["lineitemsku", "lineitemname"])), None),
            "quantity": quantity,
        }
    )
    orders: Source = {
        "from": Noted(look.origin, f"{look.origin} is Shopify's export of orders, with a row for each line.")
    }
    shared: Source = {}
    if subtotal := look.named(["subtotal"]):
        columns["value"] = Noted(
            subtotal.name,
            "An order is worth its Subtotal: after discounts, and before shipping and added tax.",
        )
    else:
        columns["value"] = Noted(
            {"sql": "lineitem_quantity * lineitem_price"}, "An order is worth the prices of its lines."
        )
        shared["numbers"] = [price]
    status = look.named(["financialstatus"])
    is_paid = look.is_one_of(status, ["voided", "expired"], is_wanted=False) if status else None
    orders |= {"columns": columns, "event_type": "purchase", **shared}
    if is_paid:
        orders["where"] = Noted(
            is_paid, "Orders that were voided or expired were never paid, and are left out."
        )
    if not (cancelled := look.named(["cancelledat"])):
        return [orders]
    note = "A cancelled order is a purchase, and then a refund. The export dates no other refund, so none is read."
    bare = {name: each.value if isinstance(each, Noted) else each for name, each in columns.items()}
    where = " and ".join(filter(None, [f"{look.sql(cancelled)} is not null", is_paid]))
    refunds = {
        "columns": bare | {"event_time": Noted(cancelled.name, note)},
        "event_type": "refund",
        **shared,
        "where": where,
    }
    return [orders, {"from": look.origin, **refunds}]


def _stripe(look: Look, is_billing: bool) -> list[Source]:
    """Beside subscriptions a payment is a bill. Alone it is a purchase."""
    status, time = look.all_named(["status"])[0], keys.order_time(look)
    columns = _present(
        {
            "customer_id": Noted(_name(look, "customerid"), "Customer ID links them to the subscriptions.")
            if is_billing and look.has("customerid")
            else keys.customer(look),
            "event_id": _name(look, "id"),
            "event_time": time and time.name,
            "value": _name(look, "convertedamount", "amount"),
        }
    )
    paid = ["paid", "succeeded", "refunded", "partially refunded", "disputed"]
    note = "A payment counts if it went through, even if it was refunded later. One that failed is an event of its own."
    payments = {
        "from": Noted(look.origin, f"{look.origin} is Stripe's export of payments."),
        "columns": columns,
        **keys.time_format(look, time),
        "event_type": Noted(
            {
                "payment_failed": look.is_one_of(status, ["failed"]),
                "payment" if is_billing else "purchase": True,
            },
            note,
        ),
        "where": look.is_one_of(status, [*paid, "failed"]),
    }
    refunded_at, refunded = (
        look.named(names.REFUND_TIME),
        _name(look, "convertedamountrefunded", "amountrefunded"),
    )
    if not (refunded_at and refunded):
        return [payments]
    refunds = columns | {
        "event_time": Noted(refunded_at.name, "A refund counts from its own date."),
        "value": refunded,
    }
    return [
        payments,
        {
            "from": look.origin,
            "columns": refunds,
            "event_type": "refund",
            "where": f"{look.sql(refunded_at)} is not null",
        },
    ]


def _is_subscriptions(look: Look) -> bool:
    has_ends = bool(_name(look, *names.ENDED, *names.CANCEL_TIME))
    is_called_so = any(each.startswith("sub_") for each in _ids(look)) or any(
        each.key.startswith("start") for each in look.columns
    )
    return has_ends and is_called_so and bool(look.named(names.STARTED))


def _subscriptions(look: Look) -> Source:
    start, own_id = look.all_named(names.STARTED)[0], look.named(names.SUBSCRIPTION_ID)
    columns: Source = {
        "customer_id": keys.customer(look),
        "episode_id": own_id.name if own_id else {"sql": f"cast({look.sql(start)} as string)"},
        "started_at": start.name,
    }
    by_key = {each.key: each for each in look.columns}
    ended = next((by_key[key] for key in names.ENDED if key in by_key), None)
    due = next((by_key[key] for key in ("cancelatutc", "cancelat") if key in by_key), None)
    notice = next((by_key[key] for key in names.CANCEL_TIME if key in by_key and by_key[key] != due), None)
    end = ended or notice or due
    assert end is not None
    columns["ended_at"] = Noted(
        end.name, f"A subscription ends at {end.name}. One that another follows at once is no churn."
    )
    if ended and notice:
        if due:
            note = f"A subscription ends at {ended.name}, or is due to at {due.name}. A change of plan is no churn."
            columns["ended_at"] = Noted({"sql": f"coalesce({look.sql(ended)}, {look.sql(due)})"}, note)
        columns["end_available_at"] = Noted(
            notice.name, f"The end is known from {notice.name}, when notice was given."
        )
    source: Source = {
        "from": Noted(look.origin, f"{look.origin} lists subscriptions."),
        "episode_type": "subscription",
        "columns": columns,
        **keys.time_format(look, start),
        "fields": Noted([], "No other column is used. List here any that has not changed since the start."),
    }
    for status in look.all_named(names.STATUS)[:1]:
        if unstarted := matching(look.values(status), "incomplete( expired)?"):
            source["where"] = Noted(
                look.is_one_of(status, unstarted, is_wanted=False),
                "Those that were never paid for are left out.",
            )
    return source


def _starts(subscriptions: Source) -> Source:
    columns = subscriptions["columns"]
    return {
        "from": subscriptions["from"].value,
        "columns": {"customer_id": columns["customer_id"].value, "event_time": columns["started_at"]},
        "event_type": Noted(
            "subscribed",
            "There are no other events, so each start is one. Add payments or usage to predict better.",
        ),
    } | {name: subscriptions[name].value for name in ("time_format", "where") if name in subscriptions}


def _of_ecommerce(look: Look, *fields: str) -> tuple[str, list[str]] | None:
    """SQL for the first of these fields that the export has, whether flattened or nested, and its column if that is text."""
    for field in fields:
        key = field.replace("_", "")
        if column := look.named([f"ecommerce{key}", key]):
            return look.sql(column), [column.name] * (column.family == "text")
        if look.can_read(f"ecommerce.{field}") and look.totals(f"count(ecommerce.{field})")[0]:
            return f"ecommerce.{field}", []
    return None


def _ga4_events(look: Look) -> Source:
    user, name = look.named(["userid"]), look.sql(look.all_named(["eventname"])[0])
    columns: Source = {
        "visitor_id": Noted(
            _name(look, "userpseudoid"), "A browser stands for its person until they sign in."
        ),
        **({"customer_id": user.name} if user else {}),
        "event_type": _name(look, "eventname"),
        "event_time": _name(look, "eventtimestamp"),
    }
    if transaction := _of_ecommerce(look, "transaction_id"):
        order = f"nullif(cast({transaction[0]} as string), '(not set)')"
        columns["order_id"] = {"sql": order}
        note = "A purchase that was reported twice, as by a reloaded page, counts once."
        columns["event_id"] = Noted({"sql": f"case when {name} = 'purchase' then {order} end"}, note)
    usd = _of_ecommerce(look, "purchase_revenue_in_usd")
    revenue = usd or _of_ecommerce(look, "purchase_revenue")
    amounts = list(
        filter(None, [revenue, _of_ecommerce(look, "refund_value_in_usd" if usd else "refund_value")])
    )
    if revenue:
        note = f"A purchase is worth its revenue{' in US dollars' * bool(usd)}."
        columns["value"] = Noted({"sql": f"coalesce({', '.join(sql for sql, _ in amounts)})"}, note)
    return {
        "from": Noted(look.origin, f"{look.origin} is GA4's export of events."),
        "columns": columns,
        **keys.time_format(look, look.named(["eventtimestamp"])),
        **_present({"numbers": [each for _, texts in amounts for each in texts]}),
    }


def _ga4_links(look: Look) -> list[Source]:
    if not (user := look.named(["userid"])):
        return []
    note = "An event with both ids links the browser to the user from then on."
    columns = {
        "visitor_id": _name(look, "userpseudoid"),
        "customer_id": Noted(user.name, note),
        "linked_at": _name(look, "eventtimestamp"),
    }
    where = f"{look.sql(user)} is not null"
    return [
        {
            "from": look.origin,
            "columns": columns,
            **keys.time_format(look, look.named(["eventtimestamp"])),
            "where": where,
        }
    ]
