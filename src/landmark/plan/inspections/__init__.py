"""What can be said of the inputs only by looking at their plans and typed rows. Each inspection yields findings."""

from collections.abc import Iterable

from landmark.plan.inspections import doubles, ends, money, people, readings, shapes
from landmark.plan.inspections.typed import Inspection, TypedInputs
from landmark.plan.verdict import Finding

# A build and `landmark check` both run these.
IN_A_BUILD: tuple[Inspection, ...] = (
    shapes.file_notes,
    shapes.unmapped_orders,
    shapes.repeated_totals,
    shapes.unlisted_fields,
    ends.ends_written_later,
    people.placeholders,
    people.numbered_alike,
    doubles.copies,
    doubles.thin_days,
    money.mixed_currencies,
    money.purchases_without_the_role,
)
# These explain how something was read, which nobody needs to hear every night.
IN_A_CHECK: tuple[Inspection, ...] = (
    readings.filled_lines,
    readings.uuid_cases,
    readings.row_readings,
    readings.snapshot_clocks,
    readings.left_out_rows,
    readings.untiled_months,
)

__all__ = ["IN_A_BUILD", "IN_A_CHECK", "Inspection", "TypedInputs", "inspect"]


def inspect(inputs: TypedInputs, inspections: Iterable[Inspection]) -> list[Finding]:
    return [finding for inspection in inspections for finding in inspection(inputs)]
