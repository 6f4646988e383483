"""Ids that stand for nobody, such as `guest`, and UUIDs that are written in both cases.

A word such as `guest` is always a placeholder. A number such as 0 may be somebody's id, so it is one only where it is
far more common than real ids are.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from landmark.engines.files import Files
from landmark.plan.inputs import ID_COLUMNS, Source
from landmark.plan.sources.columns import Column
from landmark.plan.sources.numbers import MISSING_WORDS

_WORDS = (
    *(
        "guest",
        "anonymous",
        "anon",
        "unknown",
        "undefined",
        "unidentified",
        "unregistered",
        "walk-in",
        "walkin",
    ),
    *(
        "null",
        "none",
        "nil",
        "n/a",
        "(null)",
        "(none)",
        "(not set)",
        "not set",
        "<na>",
        "[object object]",
        "?",
    ),
    *("00000000-0000-0000-0000-000000000000", "0" * 32),
)
_MAILBOXES = (
    "noemail",
    "no-email",
    "no_email",
    "no.email",
    "nomail",
    "no-mail",
    "noreply",
    "no-reply",
    "donotreply",
)
_NUMBERS = ("-1", "-2", "-9", "-99", "-999", "-9999", *("9" * digits for digits in range(4, 11)), "0")
# These may be somebody's, like the numbers.
_DOUBTFUL_MAILBOXES = ("guest", "none", "unknown", "anonymous", "test", "na", "no", "customer")
_ZEROS = (*("0" * digits for digits in range(2, 13)), "0.0", "-1.0")
_UUID_SHAPE = "-".join("_" * digits for digits in (8, 4, 4, 4, 12))
# All of the above match this. Most real ids do not, and are spared the slower tests.
_WORTH_A_LOOK = "[-@]|^[^1-8]*$"

_FEWEST_ROWS = 10
_FEWEST_SHARERS = 3


@dataclass(frozen=True)
class IdPlan:
    """What is done to one id column.

    `placeholders` are in lower case, and `found` has the rows of each that the user has neither named nor filtered
    out. `uuid_counts` counts the UUIDs in `lower` and `upper` case; `uuid_case` is the one to write.
    """

    placeholders: list[str] = field(default_factory=list)
    found: dict[str, int] = field(default_factory=dict)
    uuid_counts: dict[str, int] = field(default_factory=dict)
    uuid_case: str | None = None


def plan_ids(engine: Files, source: Source, rows: str, mapped: Mapping[str, Column]) -> dict[str, IdPlan]:
    """One pass over the id columns. `rows` can follow `from`, and has the columns that `mapped` speaks of."""
    columns = {name: mapped[name] for name in ID_COLUMNS if name in mapped}
    if not columns:
        return {}
    named = ", ".join(f"({column.sql}) as {name}" for name, column in columns.items())
    ids = f"(select {named} from {rows}) as ids"
    classes = ", ".join(f"{_class_of(engine, name, each)} as {name}" for name, each in columns.items())
    counted = engine.query(f"select {classes}, count(*) as row_count from {ids} group by all")

    plans = {}
    for name in columns:
        spellings: Counter[str] = Counter()
        for row in counted:
            spellings[row[name]] += row["row_count"]
        uuid_counts = {case: spellings.pop(case, 0) for case in ("lower", "upper")}
        own = [plain_id(each) for each in source.placeholder_ids.get(name, [])]
        settled = {*own, *map(plain_id, source.real_ids.get(name, []))}
        found: Counter[str] = Counter()
        for written, count in spellings.items():
            if written is None or written in MISSING_WORDS or plain_id(written) in settled:
                continue
            if _is_word(written) or _stands_out(engine, source, ids, list(columns), name, written, count):
                found[plain_id(written)] += count
        placeholders = [*own, *sorted(found)]
        if found and source.where:
            found = _passing_the_filter(engine, source.where, rows, name, columns[name], found)
        plans[name] = IdPlan(placeholders, dict(sorted(found.items())), uuid_counts)
    return plans


def _passing_the_filter(
    engine: Files, where: str, rows: str, name: str, column: Column, found: Counter[str]
) -> Counter[str]:
    ids = (
        f"(select ({column.sql}) as {name} from {rows} where cast(({where}) as boolean) is not false) as ids"
    )
    passing: Counter[str] = Counter()
    for row in engine.query(
        f"select {_class_of(engine, name, column)} as id, count(*) as n from {ids} group by 1"
    ):
        if row["id"] and row["id"] not in MISSING_WORDS and plain_id(row["id"]) in found:
            passing[plain_id(row["id"])] += row["n"]
    return passing


def _class_of(engine: Files, name: str, column: Column) -> str:
    """SQL for an id as it is written if it may be a placeholder, for the case of a UUID, and else for NULL."""
    if column.family in ("integer", "fraction"):
        return f"case when {name} in ({', '.join(_NUMBERS)}) then cast({name} as string) end"
    raw, text = f"cast({name} as string)", f"trim(cast({name} as string))"
    mailboxes = engine.literals([*_MAILBOXES, *_DOUBTFUL_MAILBOXES])
    known = [*_WORDS, *_NUMBERS, *_ZEROS]
    return f"""case
        when not {engine.matches(raw, _WORTH_A_LOOK)} then null
        when lower({text}) in ({engine.literals(known)}) then {text}
        when contains({text}, '@') then case when lower(split_part({text}, '@', 1)) in ({mailboxes}) then {text} end
        when length({text}) = 36 and {text} like '{_UUID_SHAPE}' then
            case when {text} <> lower({text}) then 'upper' when {text} <> upper({text}) then 'lower' end
    end"""


def plain_id(written: str) -> str:
    """As row typing spells it, in lower case."""
    return re.sub(r"^(-?\d+)[.]0+$", r"\1", written.strip().lower())


def _is_word(written: str) -> bool:
    return written.lower() in _WORDS or written.lower().partition("@")[0] in _MAILBOXES


def _stands_out(
    engine: Files, source: Source, ids: str, columns: Sequence[str], name: str, written: str, row_count: int
) -> bool:
    """A customer is weighed by their rows. An order, an event or a linked visitor is by the customers who share it."""
    is_person = name == "customer_id" or (name == "visitor_id" and source.input == "events")
    people = [f"cast({each} as string)" for each in ("customer_id", "visitor_id") if each in columns]
    weight = "count(*)" if is_person else f"count(distinct coalesce({', '.join(people)}, null))"
    fewest = _FEWEST_ROWS if is_person else _FEWEST_SHARERS
    if row_count < fewest or source.input == "attributes":
        return False

    text = f"trim(cast({name} as string))"
    own = engine.query(f"select {weight} as weight from {ids} where {text} = {engine.literal(written)}")[0][
        "weight"
    ]
    if own < fewest:
        return False
    (others,) = engine.query(f"""
        select max(weight) as most, percentile_cont(0.99) within group (order by weight) as high
        from (
            select {weight} as weight from {ids}
            where {text} <> {engine.literal(written)}
                and lower({text}) not in ({engine.literals([*_WORDS, "", "-1", "-1.0", "0", "0.0"])})
            group by {name}
        ) as weights
    """)
    return others["most"] is not None and own > min(2 * others["most"], 5 * others["high"])
