"""Settles how a source writes numbers and dates as text, in one pass over its rows.

What has one reading is read, and what has two is refused with the key that settles it. A source whose columns
are typed is not read at all.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from landmark.engines.files import Files
from landmark.plan.inputs import Source
from landmark.plan.sources.columns import Column
from landmark.plan.sources.numbers import NumberEvidence, bare_number, number_aggregates, settle_separator
from landmark.plan.sources.times import DateEvidence, date_aggregates, settle_order


@dataclass(frozen=True)
class Notation:
    """`fields` are those that were given, with the kind `double` for any whose text proved to be all numbers."""

    decimal_separator: str | None
    time_format: str | None
    fields: dict[str, Column]


def settle_notation(
    engine: Files,
    source: Source,
    reader: str,
    delimiter: str | None,
    used: Iterable[Column],
    fields: Mapping[str, Column],
) -> Notation:
    """`used` are the columns that are mapped or listed as numbers. Only text files have a `delimiter`."""
    texts = [column for column in used if column.family == "text" and not column.is_expression]
    numbers = [
        column for column in texts if column.kind in ("number", "double") and not source.decimal_separator
    ]
    times = [column for column in texts if column.kind == "time" and not source.time_format]
    # A text file cannot say which of an episode's fields are numbers.
    untyped = fields if delimiter and source.input == "episodes" else {}
    of_numbers, of_dates = _gather_evidence(engine, reader, [*numbers, *untyped.values()], times)

    numeric = {name: column for name, column in untyped.items() if not of_numbers[column].other_count}
    evidence = [of_numbers[column] for column in [*numbers, *numeric.values()]]
    separator: str | None = source.decimal_separator
    if evidence and not separator:
        separator = settle_separator(evidence, delimiter, source.place)
    return Notation(
        decimal_separator=separator,
        time_format=source.time_format or settle_order(of_dates, source.place),
        fields={**fields, **{name: replace(column, kind="double") for name, column in numeric.items()}},
    )


def _gather_evidence(
    engine: Files, reader: str, numbers: Sequence[Column], times: Sequence[Column]
) -> tuple[dict[Column, NumberEvidence], list[DateEvidence]]:
    if not numbers and not times:
        return {}, []
    number_texts = {f"n{number}": bare_number(engine, column) for number, column in enumerate(numbers)}
    time_texts = {f"t{number}": f"trim({column.sql})" for number, column in enumerate(times)}
    aggregates = {text: number_aggregates(engine, text) for text in number_texts}
    aggregates |= {text: date_aggregates(engine, text) for text in time_texts}

    texts = ", ".join(f"{sql} as {text}" for text, sql in (number_texts | time_texts).items())
    results = ", ".join(
        f"{sql} as {text}_{name}" for text in aggregates for name, sql in aggregates[text].items()
    )
    (row,) = engine.query(f"select {results} from (select {texts} from {reader}) as texts")
    seen = {text: {name: row[f"{text}_{name}"] for name in aggregates[text]} for text in aggregates}
    return (
        {column: NumberEvidence(**seen[text]) for column, text in zip(numbers, number_texts, strict=True)},
        [DateEvidence(column.name, **seen[text]) for column, text in zip(times, time_texts, strict=True)],
    )
