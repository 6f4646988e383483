"""Counts once the events that several files hold: a second download, an earlier export, or exports that overlap.

Two files repeat each other if they hold nearly the same rows on the days that both cover. A row then counts as often
as it stands in the file that has it most, so twin lines stay. Files that merely have some equal rows, such as those
of two shops, are left alone. Rows are compared by the columns in use, and in a form that survives a spreadsheet.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

from scipy.cluster.hierarchy import DisjointSet

from landmark.engines.files import Files, Reader
from landmark.errors import Refusal
from landmark.plan.inputs import Source
from landmark.plan.sources.columns import Column
from landmark.plan.sources.notation import settle_notation
from landmark.plan.sources.numbers import is_filled, rough_number
from landmark.plan.sources.stack import Stack
from landmark.plan.sources.times import minutes

# Shares of the rows that two files could have in common. Between the two, it is unclear what the files are.
REPEAT_SHARE = 0.8
DOUBT_SHARE = 0.5
MIN_DOUBTFUL_ROWS = 10
# One integer carries a part's number and how often it holds a row.
_BASE = 10**9

Pair = tuple[int, int]
# For each part and day: `row_count`, `first_minute` and `last_minute`.
Days = Mapping[int, Mapping[int, Mapping[str, Any]]]


@dataclass(frozen=True)
class _Comparison:
    """SQL over a stack's rows. Anonymous rows are too often equal by chance to be evidence."""

    key: str
    minute: str
    is_evidence: str


@dataclass
class _Shared:
    """The rows that two parts have in common."""

    row_count: int = 0
    minutes: set[int] = field(default_factory=set)


def without_repeats(engine: Files, source: Source, stack: Stack) -> Reader | None:
    """The stack's rows with a note on what is left out, or None if no file repeats another."""
    comparison = _comparison(engine, source, stack)
    days = _days(engine, stack, comparison)
    repeats = {
        pair: _room(pair, days) - shared.row_count if not _is_seam(pair, shared, days) else 0
        for pair, shared in _shared_rows(engine, stack, comparison, days).items()
        if _is_repeat(source, stack, pair, shared, days)
    }
    if not repeats:
        return None

    groups = _groups(repeats)
    numbered = [_numbered(stack, comparison, group) for group in groups]
    selects = [f"select {stack.own_columns} from {rows} where copy_no = 1" for rows in numbered]
    if alone := sorted(set(range(len(stack.labels))).difference(*groups)):
        selects.append(f"select {stack.own_columns} from {stack.rows(alone)} as alone")
    notes = []
    for group, rows in zip(groups, numbered, strict=True):
        (counted,) = engine.query(f"select count(*) as row_count from {rows} where copy_no > 1 and is_wanted")
        changed = max(count for pair, count in repeats.items() if pair[0] in group)
        notes.append(_note(source, stack, group, counted["row_count"], changed))
    return Reader(f"({' union all '.join(selects)})", notes=tuple(notes))


def _comparison(engine: Files, source: Source, stack: Stack) -> _Comparison:
    times = [column for column in stack.mapped.values() if column.kind == "time"]
    time_format = settle_notation(engine, source, stack.rows(), None, times, {}).time_format

    def plain(column: Column) -> str:
        text = f"trim(cast({column.sql} as string))"
        if column.kind == "time":
            moment = minutes(engine, column, time_format, source.place)
            if orders := stack.columns("order_id"):
                # An order's lines are known again in a copy that has lost their times.
                day = f"cast(floor({moment} / 1440) as bigint)"
                moment = f"case when {is_filled(engine, orders)} then {day} else {moment} end"
            return f"coalesce(cast({moment} as string), {text})"
        if column.kind in ("number", "double"):
            return f"cast({rough_number(engine, column)} as string)"
        return engine.replace(text, r"^0*([0-9]+)(?:[.,]0+)?$", r"\1")

    minute = minutes(engine, stack.mapped["event_time"], time_format, source.place)
    cells = ", ".join(f"coalesce({plain(column)}, '')" for column in stack.mapped.values())
    return _Comparison(
        key=f"md5(concat_ws(chr(31), cast(is_wanted as string), {cells}))",
        minute=minute,
        is_evidence=f"is_wanted and {is_filled(engine, stack.columns('customer_id', 'visitor_id'))}",
    )


def _evidence(stack: Stack, comparison: _Comparison, numbers: Iterable[int]) -> str:
    return f"""(
        select *, cast(floor(row_minute / 1440) as bigint) as row_day
        from (
            select part_no, {comparison.key} as row_key, {comparison.minute} as row_minute
            from {stack.rows(numbers)} as parts
            where {comparison.is_evidence}
        ) as timed
    ) as evidence"""


def _days(engine: Files, stack: Stack, comparison: _Comparison) -> Days:
    days: dict[int, dict[int, Any]] = defaultdict(dict)
    for row in engine.query(f"""
        select part_no, row_day, count(*) as row_count, min(row_minute) as first_minute, max(row_minute) as last_minute
        from {_evidence(stack, comparison, range(len(stack.labels)))}
        group by part_no, row_day
    """):
        if row["row_day"] is not None:
            days[row["part_no"]][row["row_day"]] = row
    return days


def _shared_rows(engine: Files, stack: Stack, comparison: _Comparison, days: Days) -> dict[Pair, _Shared]:
    """Files that have no day in common, as is usual, are not read again."""
    holders = Counter(day for own in days.values() for day in own)
    common = {day for day, count in holders.items() if count > 1}
    if not common:
        return {}
    numbers = sorted(number for number, own in days.items() if not common.isdisjoint(own))
    rows = engine.query(f"""
        with counted as (
            select row_key, part_no, count(*) as row_count, min(row_minute) as row_minute
            from {_evidence(stack, comparison, numbers)}
            where row_day in ({", ".join(map(str, sorted(common)))})
            group by row_key, part_no
        ),
        held as (
            select array_sort(array_agg(cast(part_no as bigint) * {_BASE} + row_count)) as holders, min(row_minute) as row_minute
            from (select *, count(*) over (partition by row_key) as part_count from counted) as spread
            where part_count > 1
            group by row_key
        )
        select holders, count(*) as key_count, min(row_minute) as first_minute, max(row_minute) as last_minute
        from held
        group by holders
    """)
    shared: dict[Pair, _Shared] = defaultdict(_Shared)
    for row in rows:
        for (one, count), (other, other_count) in combinations(
            (divmod(each, _BASE) for each in row["holders"]), 2
        ):
            shared[one, other].row_count += min(count, other_count) * row["key_count"]
            shared[one, other].minutes |= {row["first_minute"], row["last_minute"]}
    return dict(sorted(shared.items()))


def _room(pair: Pair, days: Days) -> int:
    """The most rows that two parts could have in common."""
    one, other = days[pair[0]], days[pair[1]]
    return sum(min(one[day]["row_count"], other[day]["row_count"]) for day in one.keys() & other.keys())


def _is_seam(pair: Pair, shared: _Shared, days: Days) -> bool:
    """Whether one export ends with the rows that the other starts with, within a day and over several minutes."""
    one, other = days[pair[0]], days[pair[1]]
    day, *more = one.keys() & other.keys()
    start = max(one[day]["first_minute"], other[day]["first_minute"])
    end = min(one[day]["last_minute"], other[day]["last_minute"])
    return not more and start < end and (min(shared.minutes), max(shared.minutes)) == (start, end)


def _is_repeat(source: Source, stack: Stack, pair: Pair, shared: _Shared, days: Days) -> bool:
    share = shared.row_count / _room(pair, days)
    if share >= REPEAT_SHARE or "event_id" in stack.mapped or _is_seam(pair, shared, days):
        return True
    if share >= DOUBT_SHARE and shared.row_count >= MIN_DOUBTFUL_ROWS:
        raise Refusal(
            f"{source.var}: {stack.labels[pair[0]]} and {stack.labels[pair[1]]} have {share:.0%} of their "
            "rows in common on the days that both cover. If one is an older export, remove it. If they hold "
            "different events, map the `event_id` or `order_id` that tells them apart, or list each as a source."
        )
    return False


def _groups(pairs: Collection[Pair]) -> list[list[int]]:
    """The parts that repeat each other, directly or through others."""
    linked = DisjointSet(number for pair in pairs for number in pair)
    for pair in pairs:
        linked.merge(*pair)
    return sorted(map(sorted, linked.subsets()))


def _numbered(stack: Stack, comparison: _Comparison, group: Sequence[int]) -> str:
    """The group's rows, with a number for each copy. The first has a time, and else the shortest name, as an original."""
    ranked = sorted(group, key=lambda number: (len(stack.labels[number]), -number))
    rank = " ".join(f"when {number} then {position}" for position, number in enumerate(ranked))
    return f"""(
        select *, row_number() over (partition by row_key, twin_no order by is_midnight, case part_no {rank} end) as copy_no
        from (
            select *, row_number() over (partition by row_key, part_no order by part_no) as twin_no
            from (
                select *, {comparison.key} as row_key, {comparison.minute} % 1440 = 0 as is_midnight
                from {stack.rows(group)} as parts
            ) as keyed
        ) as twins
    ) as copies"""


def _note(source: Source, stack: Stack, group: Sequence[int], left_out: int, changed: int) -> str:
    labels = [stack.labels[number] for number in group]
    names = (
        " and ".join(labels)
        if len(labels) <= 3
        else f"{labels[0]}, {labels[1]} and {len(labels) - 2} more files"
    )
    note = f"{source.var}: {names} hold the same events. Each counts once, which leaves out {left_out:,} repeated rows."
    if changed and "event_id" not in stack.mapped:
        note += (
            f" On the days that they share, {changed:,} rows differ between them and count in both forms: remove the "
            "older export, or map `event_id`."
        )
    return note
