"""The plan of one source: how to read it, and what each of its columns becomes."""

from dataclasses import dataclass, replace
from datetime import datetime

from landmark.engines.files import Files, QueryError, Reader
from landmark.errors import Refusal
from landmark.plan.inputs import Contract, Source
from landmark.plan.sources.columns import Column, describe_columns
from landmark.plan.sources.currencies import CURRENCY, currency_column, with_sign
from landmark.plan.sources.expressions import describe_expressions, named_rows, visible_columns
from landmark.plan.sources.files import open_files
from landmark.plan.sources.ids import IdPlan, plan_ids
from landmark.plan.sources.lines import as_written, fill_lines
from landmark.plan.sources.mapping import (
    choose_contract,
    map_columns,
    map_fields,
    map_numbers,
    unlisted_fields,
)
from landmark.plan.sources.notation import settle_notation
from landmark.plan.sources.orders import find_orders
from landmark.plan.sources.sample import dated_fields
from landmark.plan.sources.snapshots import MetaColumns, renamed_columns, stamp_rivals, stamp_zone
from landmark.plan.sources.times import TimePatterns, time_patterns


@dataclass(frozen=True)
class SourcePlan:
    """Everything that typing a source's rows depends on.

    `reader` can follow `from` once the `setup` statements have run. `found` are its columns, and `mapped` says
    which fills each column of the `contract`. `fields` and `numbers` are by alias. `visible` is what the source's
    own SQL sees, and is empty if it has none. `decimal_separator`, `time_format` and `time_patterns` are None where
    nothing is declared and no value calls for one.

    `dated_fields` are rewritten as ISO text, and `unlisted_fields` are not read. `filled` names the columns that an
    order's further lines take from its first. `unmapped_order` names a column that should be mapped to `order_id`,
    and `repeated_total` one that should not be to `value`. `notes` say what was assumed of its files.
    """

    input: str
    number: int
    label: str
    var: str
    place: str
    is_file: bool
    reader: str
    setup: list[str]
    notes: list[str]
    delimiter: str | None
    contract: Contract
    found: list[Column]
    mapped: dict[str, Column]
    fields: dict[str, Column]
    numbers: dict[str, Column]
    visible: list[Column]
    where: str | None
    decimal_separator: str | None
    time_format: str | None
    time_patterns: TimePatterns | None
    timezone: str
    stamp_rivals: list[str] | None
    stamp_zone: str | None
    backfilled_until: datetime | None
    ids: dict[str, IdPlan]
    dated_fields: list[str]
    unlisted_fields: list[str]
    filled: list[str]
    unmapped_order: str | None
    has_blank_lines: bool
    repeated_total: str | None

    @property
    def version_key(self) -> list[str]:
        """The columns that versions of one event or episode share. Empty if it can have none."""
        if self.input == "episodes":
            return ["customer_id", "episode_id"]
        return ["event_id"] if "event_id" in self.mapped else []

    @property
    def checked(self) -> dict[str, Column]:
        """The columns whose faults leave a row out: the contract's, and the numbers that its SQL depends on."""
        return self.mapped | {
            f"number_{number}": each for number, each in enumerate(self.numbers.values(), 1)
        }


def plan_source(
    engine: Files, source: Source, contract: Contract, relation: Reader | None, meta_columns: MetaColumns
) -> SourcePlan:
    """`relation` reads a source that is no file."""
    try:
        return _plan(engine, source, contract, meta_columns, *_open(engine, source, contract, relation))
    except QueryError as error:
        advice = "" if source.is_file or source.connection else " If dbt builds it, build it first."
        raise Refusal(f"{source.place} cannot be read.{advice} {error}") from None


def _open(
    engine: Files, source: Source, contract: Contract, relation: Reader | None
) -> tuple[Reader, str | None]:
    if source.is_file:
        return open_files(engine, source, contract)
    if relation is None:
        raise Refusal(f"{source.place} is an ephemeral model, whose columns cannot be read. Make it a view.")
    return relation, None


def _plan(
    engine: Files,
    source: Source,
    contract: Contract,
    meta_columns: MetaColumns,
    reader: Reader,
    delimiter: str | None,
) -> SourcePlan:
    found = describe_columns(engine, reader.sql)
    renamed = renamed_columns(found, meta_columns)
    found += renamed.values()
    unrenamed = [column for column in found if column not in renamed]
    contract = choose_contract(source, found, contract)
    mapped = map_columns(engine, source, found, contract)
    fields = map_fields(source, unrenamed, contract, mapped)
    numbers = map_numbers(source, found)
    used = [*mapped.values(), *numbers.values()]
    dated = dated_fields(engine, reader.sql, fields) if source.input == "episodes" else {}

    signed, found = with_sign(engine, source, reader.sql, found, mapped)
    currency = currency_column(source, found, mapped)
    lines, orders = (
        as_written(signed, found, mapped, source.where),
        find_orders(engine, source, signed, found, mapped),
    )
    if orders and orders.marks:
        lines = fill_lines(engine, source, lines, orders)

    visible, mapped = [], lines.mapped
    if source.where or any(column.is_expression for column in used):
        visible = visible_columns([each for each in lines.seen if each.name not in reader.unread], used)
        mapped = describe_expressions(engine, source, lines.reader, visible, mapped)
    notation = settle_notation(engine, source, reader.sql, delimiter, [*used, *dated.values()], fields)
    parses_times = any(
        each.kind == "time" and each.family not in ("time", "instant")
        for each in [*mapped.values(), *dated.values()]
    )

    rivals = stamp_rivals(source, unrenamed, mapped)
    return SourcePlan(
        input=source.input,
        number=source.number,
        label=source.label,
        var=source.var,
        place=source.place,
        is_file=source.is_file,
        reader=lines.reader,
        setup=list(reader.setup),
        notes=list(reader.notes),
        delimiter=delimiter,
        contract=contract,
        found=lines.found,
        mapped=mapped,
        fields={CURRENCY: replace(currency, kind="text")} if currency else notation.fields,
        numbers=numbers,
        visible=visible,
        where=lines.where,
        decimal_separator=notation.decimal_separator,
        time_format=notation.time_format,
        time_patterns=time_patterns(engine, notation.time_format, source.place) if parses_times else None,
        timezone=source.timezone,
        stamp_rivals=rivals,
        stamp_zone=None if rivals is None else stamp_zone(source, reader.stamp_zone),
        backfilled_until=source.backfill_end,
        ids=plan_ids(engine, source, named_rows(engine, lines.reader, visible), mapped),
        dated_fields=list(dated),
        unlisted_fields=unlisted_fields(source, unrenamed, contract, mapped),
        filled=lines.filled,
        unmapped_order=orders.key[0].name if orders and "order_id" not in mapped else None,
        has_blank_lines=bool(orders and orders.marks),
        repeated_total=orders.repeated_total if orders else None,
    )
