"""Amounts that would be added up wrongly: those in several currencies, and refunds that would count as purchases."""

import re
from collections import Counter
from collections.abc import Iterator

from landmark.plan.inspections.typed import TypedInputs
from landmark.plan.sources import SourcePlan
from landmark.plan.sources.currencies import CURRENCY
from landmark.plan.sources.expressions import columns_behind
from landmark.plan.sources.numbers import MISSING_WORDS
from landmark.plan.tasks import Task
from landmark.plan.verdict import TOLERATED_FAULTS, Finding, yaml_list

# The codes that a sign may stand for.
_CODES = {
    "$": "USD CAD AUD NZD SGD HKD TWD MXN ARS CLP COP",
    "\u20ac": "EUR",
    "\u00a3": "GBP",
    "\u00a5": "JPY CNY",
    "\u20b9": "INR",
}
_CURRENCIES = f"""
    select source_no, {CURRENCY} as currency, count(*) as row_count
    from {{events}} as events
    where exclusion_reason is null and value <> 0 and {CURRENCY} is not null
    group by 1, 2
    order by 3 desc, 2, 1
"""

_BUYING = re.compile(
    r"(^|[\W_])(order(ed|s)?|purchase[ds]?|sales?|sold|buy|bought|checkout|invoiced?|transactions?)($|[\W_])"
)
_NOT_BUYING = re.compile(
    "cancel|refund|return|fail|abandon|start|begin|initiat|view|ship|deliver|fulfil|call|lead"
)
_NEGATIVES = """
    select count(*) as row_count, count(case when {is_negative} then 1 end) as negative_count
    from {{events}} as events
    where exclusion_reason is null and event_type = $type
"""


def mixed_currencies(inputs: TypedInputs) -> Iterator[Finding]:
    if not inputs.has_events_column(CURRENCY):
        return
    rows = [row for row in inputs.warehouse.rows(_CURRENCIES) if row["currency"] not in MISSING_WORDS]
    codes = [row["currency"].upper() for row in rows]
    counts: Counter[str] = Counter()
    for row, code in zip(rows, codes, strict=True):
        counts[next((each for each in codes if each in _CODES.get(code, "").split()), code)] += row[
            "row_count"
        ]
    if len(counts) < 2:
        return

    ((main, main_count),) = counts.most_common(1)
    odd = next(
        row
        for row, code in zip(rows, codes, strict=True)
        if main not in [code, *_CODES.get(code, "").split()]
    )
    source = inputs.sources("events")[odd["source_no"] - 1]
    is_stray = counts.total() - main_count <= min(TOLERATED_FAULTS, counts.total() / 100)
    listed = ", ".join(f"{code} ({count:,} rows)" for code, count in counts.most_common(8))
    yield Finding(
        "mixed_currencies",
        "warning" if is_stray else "error",
        "landmark_events",
        f"landmark_events has values in several currencies, which would be added up as one: {listed}.",
        _conversion(source, [row["currency"] for row in rows if row["source_no"] == source.number]),
    )


def _conversion(source: SourcePlan, currencies: list[str]) -> str:
    column, value = source.fields[CURRENCY], source.mapped["value"]
    amount = f"({value.sql})" if value.is_expression else value.alias
    texts = [
        each.name for each in columns_behind(source.mapped, source.found, "value") if each.family == "text"
    ]
    numbers = f", with numbers: {yaml_list(texts)} beside `from`" if texts and not value.is_expression else ""
    rates = " ".join(f"when '{each}' then <rate>" for each in currencies[:8])
    sql = f"{amount} * case {column.alias} {rates} end".replace('"', '\\"')
    condition = f"{column.alias} = '{currencies[0]}'"
    where = f"""add `and {condition}` to its `where`""" if source.where else f'where: "{condition}"'
    only = f"Or keep one currency: {where}. " * (len(currencies) > 1)
    return (
        f"""In {source.place}, convert them under `columns`: value: {{sql: "{sql}"}}{numbers}. """
        f"{only}If the values have been converted already, set one_currency: true."
    )


def purchases_without_the_role(inputs: TypedInputs) -> Iterator[Finding]:
    """A type with no role is usage: its refunds are outcomes like any other row, and it has no purchase features."""
    roles, present = inputs.settings.roles, inputs.event_types
    purchases = sorted(present & set(roles["purchase"]))
    is_settled = "purchase" in inputs.settings.event_roles.model_fields_set
    tasks = list(inputs.settings.tasks.values())
    predicted = {each for task in tasks for each in task.label.events}
    for name in sorted(predicted.intersection(present).difference(*roles.values())):
        is_buying = bool(_BUYING.search(name)) and not _NOT_BUYING.search(name)
        if not is_buying and (purchases or is_settled):
            continue
        refunds = _refund_count(inputs, name)
        misled = [task for task in tasks if name in task.label.events and refunds and _takes_refunds(task)]
        role = f"landmark_event_roles: {{purchase: {yaml_list([*purchases, name])}}}"
        if misled:
            yield Finding(
                "purchase_role",
                "error",
                name,
                f"{misled[0].place} predicts '{name}', which does not have the role of a purchase, so its {refunds:,} "
                "rows with a negative amount would count as outcomes.",
                f"If it is a purchase, set {role}. If not, say which rows count under the label: "
                "where: {value: {min: <lowest value>}}.",
            )
        elif is_buying and not purchases and not is_settled:
            yield Finding(
                "purchase_role",
                "warning",
                name,
                f"A task predicts '{name}', but no event type has the role of a purchase, so there are no features "
                "of orders or spend, and no purchase baselines.",
                f"If it is a purchase, set {role}. If not, set purchase: [] there.",
            )


def _refund_count(inputs: TypedInputs, event_type: str) -> int:
    """Negative rows are refunds where they are the exception. A withdrawal, say, is negative as a rule."""
    negative = " or ".join(f"{name} < 0" for name in ("value", "quantity") if inputs.has_events_column(name))
    if not negative:
        return 0
    (row,) = inputs.warehouse.rows(_NEGATIVES.format(is_negative=negative), type=event_type)
    return int(row["negative_count"]) if row["negative_count"] * 2 <= row["row_count"] else 0


def _takes_refunds(task: Task) -> bool:
    """A sum nets them off, and a label that names a range of amounts has settled the matter."""
    return task.label.agg != "sum" and not {"value", "quantity"} & set(task.label.where)
