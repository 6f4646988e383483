"""Ids that would make one person of many."""

from collections.abc import Iterator

from landmark.plan.inspections.typed import TypedInputs
from landmark.plan.verdict import Finding, yaml_list

_EFFECTS = {
    "customer_id": "Those rows count for no customer",
    "visitor_id": "Those rows count for no visitor",
    "order_id": "Each of those rows is an order of its own",
    "event_id": "Each of those rows is an event of its own",
}
# Fewer shared ids are chance, unless there are hardly any others.
_MANY = 10
_SEVERAL = 3

# A merged account's old id is a customer's and is linked to another, but no event has it for a visitor.
_SHARED_NUMBERS = """
with visits as (
    select
        visitor_id,
        bool_or(customer_id is null) as is_anonymous,
        bool_or(customer_id is not null) as is_shared
    from {events} as events
    where exclusion_reason is null and visitor_id is not null and visitor_id is distinct from customer_id
    group by visitor_id
),

linked as (
    select visitor_id
    from visits
    where
        (is_anonymous and is_shared)
        or visitor_id in (
            select links.visitor_id from {identities} as links
            where links.exclusion_reason is null and links.visitor_id <> links.customer_id
        )
),

customers as (
    select distinct customer_id from {events} as events
    where exclusion_reason is null and customer_id is distinct from visitor_id
)

select count(*) as linked_count, count(customers.customer_id) as shared_count
from linked
left join customers on linked.visitor_id = customers.customer_id
"""


def placeholders(inputs: TypedInputs) -> Iterator[Finding]:
    for source in inputs.sources():
        for name, ids in source.ids.items():
            if not ids.found:
                continue
            counts = ", ".join(f"'{each}' ({count:,} rows)" for each, count in ids.found.items())
            listed = f"{{{name}: {yaml_list(ids.found)}}}"
            yield Finding(
                "placeholder_id",
                "warning",
                f"{source.var}, {name}",
                f"{source.place} has a {name} that stands for none: {counts}. {_EFFECTS[name]}.",
                f"If that is right, add placeholder_ids: {listed} beside `from`. "
                f"If the id is real, add real_ids: {listed}.",
            )


def numbered_alike(inputs: TypedInputs) -> Iterator[Finding]:
    """Where visitor 17 is not customer 17, their events would be pooled, and a link would merge two customers."""
    if not inputs.has_events_column("visitor_id"):
        return
    (row,) = inputs.warehouse.rows(_SHARED_NUMBERS)
    shared = row["shared_count"]
    if shared >= _MANY or shared >= max(_SEVERAL, row["linked_count"] / 2):
        own = next(
            each.mapped["visitor_id"] for each in inputs.sources("events") if "visitor_id" in each.mapped
        )
        yield Finding(
            "numbered_alike",
            "error",
            "visitor_id",
            f"visitors and customers are numbered alike: {shared:,} ids are one customer's, and also a visitor's who "
            "is linked to another customer. Different people would be taken for one.",
            "Set visitors apart under `columns`, in each source of landmark_events and landmark_identities: "
            f"""visitor_id: {{sql: "'v' || {own.alias or "<your SQL>"}"}}.""",
        )
