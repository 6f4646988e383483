"""Names a file whose rows are unlike those of the source's other files: mostly blank, or in another unit.

Rows are compared with rows of their own type, since a file of page views rightly has few ids and no amounts.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import exp, log
from statistics import median_low
from typing import Any

from scipy.special import bdtr

from landmark.engines.files import Files
from landmark.errors import Refusal
from landmark.plan.inputs import CONTRACTS, Source
from landmark.plan.sources.columns import Column
from landmark.plan.sources.numbers import is_filled, rough_number
from landmark.plan.sources.stack import Stack

# A file is too blank below this part of the others' filled share, unless chance explains it.
MIN_FILLED_RATIO = 0.5
MAX_CHANCE = 1e-6
# Cents are 100 times larger. Seasons and sales stay far below this.
MAX_SIZE_RATIO = 30
MIN_OCCASIONS = 20

Counts = Mapping[str, Any]


def refuse_unlike(engine: Files, source: Source, stack: Stack) -> None:
    amounts = stack.columns("value") if source.input == "events" else []
    watched = {
        "ids": stack.columns("customer_id", "visitor_id"),
        "times": stack.columns(CONTRACTS[source.input].time),
        "amounts": amounts,
    }
    by_type: dict[str, list[Counts]] = defaultdict(list)
    for row in _counts(engine, source, stack, watched):
        by_type[row["row_type"]].append(row)
    for files in by_type.values():
        blanks = (
            (row, f"'{columns[0].name}' {finding}")
            for name, columns in watched.items()
            for row, finding in _too_blank(files, name)
        )
        sizes = ((row, f"'{amounts[0].name}' {finding}") for row, finding in _other_unit(files))
        for file, finding in [*blanks, *sizes]:
            among = f"among rows of the type '{file['row_type']}', " if len(by_type) > 1 else ""
            raise Refusal(
                f"{source.var} {stack.labels[file['part_no']]} is unlike the other files: {among}{finding}. Export "
                "it again. If it is right as it is, move it out of this path and list it as a source of its own."
            )


def _counts(
    engine: Files, source: Source, stack: Stack, watched: Mapping[str, Sequence[Column]]
) -> Sequence[Counts]:
    """For each part and type. Rows of one time of day are one occasion, as the lines of an order are."""
    types = [
        f"lower(trim(cast({each.sql} as string)))" for each in stack.columns(CONTRACTS[source.input].type)
    ]
    amounts = [f"abs({rough_number(engine, each)})" for each in watched["amounts"]]
    flags = ", ".join(f"{is_filled(engine, columns)} as has_{name}" for name, columns in watched.items())
    filled = ", ".join(f"count(*) filter (where has_{name}) as {name}" for name in watched)
    totals = ", ".join(
        f"sum({name}) as {name}, sum(least(row_count - {name}, occasions)) as occasions_without_{name}"
        for name in watched
    )
    return engine.query(f"""
        with flagged as (
            select
                part_no,
                {types[0] if types else "''"} as row_type,
                cast({watched["times"][0].sql} as string) as moment,
                {amounts[0] if amounts else "cast(null as double)"} as amount,
                {flags}
            from {stack.rows()} as parts
            where is_wanted
        ),
        moments as (
            select
                part_no,
                row_type,
                count(*) as row_count,
                case when moment like '%:%' and moment not like '%00:00:00%' then 1 else count(*) end as occasions,
                count(*) filter (where amount > 0 and amount < 1e14) as size_count,
                sum(case when amount > 0 and amount < 1e14 then ln(amount) end) as size_sum,
                {filled}
            from flagged
            group by part_no, row_type, moment
        )
        select
            part_no,
            row_type,
            sum(row_count) as row_count,
            sum(occasions) as occasions,
            sum(least(size_count, occasions)) as sized_occasions,
            sum(size_sum) / nullif(sum(size_count), 0) as size,
            {totals}
        from moments
        group by part_no, row_type
        order by part_no, row_type
    """)


def _too_blank(files: Sequence[Counts], name: str) -> Iterator[tuple[Counts, str]]:
    """The measure is the upper quartile of the files, so that a fault in half of them still shows."""
    large = [row for row in files if row["occasions"] >= MIN_OCCASIONS]
    shares = sorted(row[name] / row["row_count"] for row in large)
    for row in large:
        usual, share = shares[len(shares) * 3 // 4], row[name] / row["row_count"]
        # One guest's long order can fill a day's file, so the blanks must also be spread over its occasions.
        whole = row["occasions"] - row[f"occasions_without_{name}"]
        is_spread = whole / row["occasions"] < usual * MIN_FILLED_RATIO
        if (
            share < usual * MIN_FILLED_RATIO
            and is_spread
            and bdtr(whole, row["occasions"], min(usual, 0.9)) < MAX_CHANCE
        ):
            yield (
                row,
                f"is blank in {1 - share:.0%} of {row['row_count']:,} rows, against {1 - usual:.0%} elsewhere",
            )


def _other_unit(files: Sequence[Counts]) -> Iterator[tuple[Counts, str]]:
    """`size` is the mean logarithm of a file's amounts, which a few large ones hardly move."""
    sized = [row for row in files if row["sized_occasions"] >= MIN_OCCASIONS]
    usual = median_low(row["size"] for row in sized) if sized else 0
    for row in sized:
        if abs(row["size"] - usual) > log(MAX_SIZE_RATIO):
            yield (
                row,
                f"is typically {exp(row['size']):,.2f}, against {exp(usual):,.2f} elsewhere, as if in another unit",
            )
