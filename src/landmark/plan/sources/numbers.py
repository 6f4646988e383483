"""Settles how a source writes numbers as text, from all of its values."""

from collections.abc import Sequence
from dataclasses import dataclass

from landmark.engines.files import Files
from landmark.errors import Refusal
from landmark.plan.sources.columns import Column

# What exports write for "nothing".
MISSING_WORDS = ("", "-", "NULL", "null", "None", "NA", "N/A", "n/a", "#N/A", "NaT")
# (12.50), 12.50- and a typographic minus. The groups hold the digits.
NEGATIVE_PATTERN = "^(?:[(](.+)[)]|(.+)-|\u2212(.+))$"
# Currency signs, and the spaces and apostrophes that group thousands.
ORNAMENT_PATTERN = "[$\u20ac\u00a3\u00a5\u20b9 \u00a0\u202f'\u2019]"


@dataclass(frozen=True)
class NumberEvidence:
    """What the values of one text column show.

    `point_count` and `comma_count` count those that are a number only with that decimal separator. `either` is
    one that is a number with both, such as 1,234. `other_count` counts those that are no number, or are a code
    with a leading zero.
    """

    point_count: int
    comma_count: int
    either: str | None
    other_count: int


def number_pattern(decimal_separator: str) -> str:
    """A number with an optional grouping mark. The first group never starts with 0, so 0.125 has one reading."""
    group = "," if decimal_separator == "." else "[.]"
    return (
        f"^[-+]?([0-9]*|[1-9][0-9]{{0,2}}({group}[0-9]{{2,3}})*{group}[0-9]{{3}})"
        f"([{decimal_separator}][0-9]*)?([eE][-+]?[0-9]+)?$"
    )


def bare_number(engine: Files, column: Column) -> str:
    """SQL for a column's text with a plain minus and no ornaments, or NULL where it holds nothing."""
    text = f"trim({column.sql})"
    present = f"case when {text} not in ({engine.literals(MISSING_WORDS)}) then {text} end"
    return engine.replace(engine.replace(present, NEGATIVE_PATTERN, r"-\1\2\3"), ORNAMENT_PATTERN, "")


def is_filled(engine: Files, columns: Sequence[Column]) -> str:
    """SQL for whether any of the columns holds something."""
    words = engine.literals([*MISSING_WORDS, "NaN", "nan"])
    tests = [f"coalesce(trim(cast({column.sql} as string)), '') not in ({words})" for column in columns]
    return f"({' or '.join(tests) or 'true'})"


def rough_number(engine: Files, column: Column) -> str:
    """SQL for a number whichever decimal separator it has, to compare files by. Three digits are always thousands."""
    if column.family != "text":
        return f"try_cast({column.sql} as double)"
    ungrouped = engine.replace(bare_number(engine, column), r"[.,]([0-9]{3})\b", r"\1")
    # Most values are plain, and skip the search.
    is_plain = f"substring({column.sql}, -4, 1) <> '.'"
    return (
        f"coalesce(case when {is_plain} then try_cast({column.sql} as double) end, "
        f"try_cast(replace({ungrouped}, ',', '.') as double))"
    )


def number_aggregates(engine: Files, text: str) -> dict[str, str]:
    """SQL for each field of `NumberEvidence`, over a `bare_number`."""
    is_point = engine.matches(text, number_pattern("."))
    is_comma = engine.matches(text, number_pattern(","))
    # An example with a comma comes first, since no delimiter makes that one plain.
    examples = (
        f"min({text}) filter (where {is_point} and {is_comma} and contains({text}, '{mark}'))"
        for mark in ",."
    )
    is_other = f"not ({is_point} or {is_comma}) or {engine.matches(text, '^0[0-9]')}"
    return {
        "point_count": f"count(*) filter (where {is_point} and not {is_comma})",
        "comma_count": f"count(*) filter (where {is_comma} and not {is_point})",
        "either": f"coalesce({', '.join(examples)})",
        "other_count": f"count(*) filter (where {is_other})",
    }


def settle_separator(evidence: Sequence[NumberEvidence], delimiter: str | None, place: str) -> str:
    """The decimal separator that the values show, or a `Refusal` if some of them could be read both ways."""
    points = sum(each.point_count for each in evidence)
    commas = sum(each.comma_count for each in evidence)
    examples = [each.either for each in evidence if each.either]
    if examples and bool(points) == bool(commas):
        example = next((each for each in examples if "," in each), examples[0])
        # Where commas divide the cells, or nothing does, 1.234 alone is a decimal.
        is_plain = not points and "," not in example and delimiter in (",", None)
        if not is_plain:
            raise Refusal(
                f"{place} holds numbers such as '{example}', which could have decimals or thousands. "
                'Beside `from`, set decimal_separator: "." or decimal_separator: ",".'
            )
    return "," if commas > points else "."
