"""Columns that a source has and its mapping should speak of."""

import json
from collections.abc import Iterator

from landmark.plan.inspections.typed import TypedInputs
from landmark.plan.profile import rows_of
from landmark.plan.verdict import Finding, yaml_list


def unmapped_orders(inputs: TypedInputs) -> Iterator[Finding]:
    for source in inputs.sources("events"):
        has_purchases = rows_of(inputs.profile, source).row_type.isin(inputs.settings.roles["purchase"]).any()
        if source.unmapped_order and (source.has_blank_lines or has_purchases):
            yield Finding(
                "unmapped_orders",
                "error",
                source.var,
                f"{source.place} has a row for each line of an order, and each line would count as an order.",
                f"Under `columns`, add order_id: {json.dumps(source.unmapped_order, ensure_ascii=False)}. "
                "If each row is an order of its own, add order_id: null.",
            )


def repeated_totals(inputs: TypedInputs) -> Iterator[Finding]:
    for source in inputs.sources("events"):
        if source.repeated_total:
            alias = source.mapped["value"].alias
            yield Finding(
                "repeated_total",
                "error",
                source.var,
                f"{source.place} has an order's {source.repeated_total} on each of its lines, so it would count "
                "several times.",
                "Under `columns`, map the line's own amount: value: <column>. "
                f"If this is the line's own, write value: {{sql: {alias}}}.",
            )


def unlisted_fields(inputs: TypedInputs) -> Iterator[Finding]:
    for source in inputs.sources("episodes"):
        if source.unlisted_fields:
            yield Finding(
                "unlisted_fields",
                "note",
                source.var,
                f"{source.place} lists no `fields`, so these columns are not used: {', '.join(source.unlisted_fields)}.",
                f"Beside `from`, add fields: {yaml_list(source.unlisted_fields)} and keep in it only what was known at "
                "an episode's start and has not changed since. To use none, add fields: [].",
            )


def file_notes(inputs: TypedInputs) -> Iterator[Finding]:
    """A file that repeats another, an encoding that was assumed, or a sheet that was passed over."""
    for source in inputs.sources():
        if source.notes:
            yield Finding("unclear_file", "warning", source.var, " ".join(source.notes), "")
