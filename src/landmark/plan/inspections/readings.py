"""Notes on how the inputs and tasks were understood, each with the YAML that would have them understood otherwise."""

from collections import Counter
from collections.abc import Iterator

from landmark.plan.inspections.typed import TypedInputs
from landmark.plan.profile import rows_of
from landmark.plan.sources import SourcePlan
from landmark.plan.verdict import REMEDIES, Finding

# By the words of the macro `readings`.
_READINGS = {
    "date": (
        "have a date and no time, so each counts as known only when its day has ended in {zone}.",
        "If the days are those of another zone, set timezone: <zone> beside `from`. If the rows are known sooner, "
        "add available_at: <column> under `columns`.",
    ),
    "skew": (
        "are stamped up to 45 minutes after they arrived. Clocks differ, so each counts as known when it happened.",
        "If the other clock is the better one, add event_time: <column> under `columns`.",
    ),
    "no_end": (
        "end on a date such as 0000-00-00 or 9999-12-31, and are read as open.",
        'If such a date means something else, add ended_at: {{sql: "..."}} under `columns`.',
    ),
    "email": (
        "have an e-mail address with capitals for their customer_id, which is read in lower case.",
        "Join results to your tables on the address in lower case, or add customer_id: <column> under `columns`.",
    ),
}


def _note(kind: str, source: SourcePlan, message: str, remedy: str) -> Finding:
    return Finding(kind, "note", source.var, f"{source.place}: {message}", remedy)


def filled_lines(inputs: TypedInputs) -> Iterator[Finding]:
    for source in inputs.sources("events"):
        if source.filled and not source.unmapped_order:
            yield _note(
                "filled_lines",
                source,
                f"an order's further lines take blank cells from its first ({', '.join(source.filled)}), "
                "and an amount of the whole order counts once.",
                "To read each row on its own, set order_id: null under `columns`.",
            )


def uuid_cases(inputs: TypedInputs) -> Iterator[Finding]:
    for source in inputs.sources():
        for name, ids in source.ids.items():
            if ids.uuid_case and (count := sum(ids.uuid_counts.values()) - ids.uuid_counts[ids.uuid_case]):
                yield _note(
                    "uuid_case",
                    source,
                    f"UUIDs come in both cases, so the {name} of {count:,} rows is rewritten in {ids.uuid_case} case.",
                    f'To choose the case, add {name}: {{sql: "lower({source.mapped[name].alias or name})"}} '
                    "under `columns` in each source.",
                )


def row_readings(inputs: TypedInputs) -> Iterator[Finding]:
    """The rows must have been typed with `shows_readings`."""
    for plan in inputs.plans:
        sql = (
            f"select source_no, readings, count(*) as row_count from {{{plan.input}}} as typed "
            "where exclusion_reason is null and readings <> '' group by 1, 2"
        )
        counts: Counter[tuple[int, str]] = Counter()
        for row in inputs.warehouse.rows(sql) if plan.sources and plan.input != "watermarks" else []:
            counts.update({(row["source_no"], word): row["row_count"] for word in row["readings"].split()})
        for (number, word), count in sorted(counts.items()):
            source = plan.sources[number - 1]
            message, remedy = (text.format(zone=source.timezone) for text in _READINGS[word])
            yield _note(word, source, f"{count:,} rows {message}", remedy)


def snapshot_clocks(inputs: TypedInputs) -> Iterator[Finding]:
    for source in inputs.sources():
        if source.stamp_rivals is not None:
            yield _note(
                "snapshot_clock",
                source,
                f"the times that dbt stamped on this snapshot are read on the clock of "
                f"{source.stamp_zone or 'the database session'}.",
                "If it was taken in another zone, set timezone: <zone> beside `from`.",
            )


def left_out_rows(inputs: TypedInputs) -> Iterator[Finding]:
    for source in inputs.sources():
        rows = rows_of(inputs.profile, source)
        for (rule, reason), count in (
            rows[rows.is_arrived].groupby(["rule", "reason"]).row_count.sum().items()
        ):
            if rule in REMEDIES and rule != "placeholder":
                yield _note(rule, source, f"{count:,} rows are left out ({reason}).", REMEDIES[rule])


def untiled_months(inputs: TypedInputs) -> Iterator[Finding]:
    for task in inputs.settings.tasks.values():
        label = task.label
        if task.every == "month" and not (label.months or label.per) and 28 <= label.horizon_days <= 31:
            yield Finding(
                "untiled_months",
                "note",
                task.name,
                f"{task.place} looks {task.label.horizon_days:g} days ahead every month. Months differ in length, so "
                "an outcome may fall in no window, or in two.",
                "In its label, replace the horizon with horizon_months: 1.",
            )
