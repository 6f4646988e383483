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
from landmark.plan.sources.numbers import is_filled, rough_number
from landmark.plan.sources.stack import Stack

# A file is too blank below this part of the others' filled share, unless chance explains it.
MIN_FILLED_RATIO = 1 / 3
MAX_CHANCE = 1e-6
# Cents are 100 times larger. Seasons and sales stay far below this.
MAX_SIZE_RATIO = 30
MIN_ROWS = 20

Counts = Mapping[str, Any]


def refuse_unlike(engine: Files, source: Source, stack: Stack) -> None:
    contract = CONTRACTS[source.input]
    amounts = stack.columns("value") if source.input == "events" else []
    watched = {
        "ids": stack.columns("customer_id", "visitor_id"),
        "times": stack.columns(contract.time),
        "amounts": amounts,
    }
    types = [f"lower(trim(cast({column.sql} as string)))" for column in stack.columns(contract.type)]
    amount = rough_number(engine, amounts[0]) if amounts else "cast(null as double)"
    flags = ", ".join(f"{is_filled(engine, columns)} as has_{name}" for name, columns in watched.items())
    counts = ", ".join(f"count(*) filter (where has_{name}) as {name}" for name in watched)
    rows = engine.query(f"""
        select part_no, row_type, count(*) as row_count, {counts}, count(size) as size_count, avg(size) as size
        from (
            select *, case when amount > 0 and amount < 1e14 then ln(amount) end as size
            from (
                select part_no, {types[0] if types else "''"} as row_type, {flags}, abs({amount}) as amount
                from {stack.rows()} as parts
                where is_wanted
            ) as flagged
        ) as sized
        group by part_no, row_type
        order by part_no, row_type
    """)
    by_type: dict[str, list[Counts]] = defaultdict(list)
    for row in rows:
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


def _too_blank(files: Sequence[Counts], name: str) -> Iterator[tuple[Counts, str]]:
    """The measure is the upper quartile of the files, so that a fault in half of them still shows."""
    shares = sorted(row[name] / row["row_count"] for row in files if row["row_count"] >= MIN_ROWS)
    usual = shares[len(shares) * 3 // 4] if shares else 0
    for row in files:
        share = row[name] / row["row_count"]
        if (
            share < usual * MIN_FILLED_RATIO
            and bdtr(row[name], row["row_count"], min(usual, 0.9)) < MAX_CHANCE
        ):
            yield (
                row,
                f"is blank in {1 - share:.0%} of {row['row_count']:,} rows, against {1 - usual:.0%} elsewhere",
            )


def _other_unit(files: Sequence[Counts]) -> Iterator[tuple[Counts, str]]:
    """`size` is the mean logarithm of a file's amounts, which a few large ones hardly move."""
    sized = [row for row in files if row["size_count"] >= MIN_ROWS]
    usual = median_low(row["size"] for row in sized) if sized else 0
    for row in sized:
        if abs(row["size"] - usual) > log(MAX_SIZE_RATIO):
            yield (
                row,
                f"is typically {exp(row['size']):,.2f}, against {exp(usual):,.2f} elsewhere, as if in another unit",
            )
