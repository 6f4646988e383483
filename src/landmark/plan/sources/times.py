"""Settles how a source writes times as text: the order of day and month, and the patterns to try."""

from collections.abc import Sequence
from dataclasses import dataclass

from landmark.engines.files import Files
from landmark.errors import Refusal

_DAY, _MONTH = "(1[3-9]|[23][0-9])", "(0?[1-9]|1[0-2])"

# Row typing turns each run of dashes, slashes, commas and spaces into one space before it tries these.
_DATES = ("%Y %m %d", "%Y.%m.%d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
_ORDERED_DATES = {"day_first": ("%d %m %Y", "%d.%m.%Y"), "month_first": ("%m %d %Y", "%m.%d.%Y")}
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p")
_COMPACT = "%Y%m%d%H%M%S"


@dataclass(frozen=True)
class DateEvidence:
    """Values of one text column: one that must put the day first, one the month, and one with the year last."""

    day_first: str | None
    month_first: str | None
    either: str | None


@dataclass(frozen=True)
class TimePatterns:
    """What to try on text that is not ISO 8601, in the engine's own spelling.

    `patterns` holds the user's one pattern if `is_declared`, and otherwise the built-in ones; `compact` is then
    for a time of digits alone. `has_offset` says that the pattern gives an instant, and `has_short_year` that its
    year has two digits. `reads_iso` is false where the pattern gives 2024-03-04 another meaning.
    """

    patterns: list[str]
    compact: str
    is_declared: bool
    has_offset: bool
    has_short_year: bool
    reads_iso: bool


def date_aggregates(engine: Files, text: str) -> dict[str, str]:
    """SQL for each field of `DateEvidence`, over trimmed text."""

    def where(first: str, second: str) -> str:
        return f"filter (where {engine.matches(text, f'^{first}[-/.]{second}[-/.][0-9]{{4}}')})"

    return {
        "day_first": f"min({text}) {where(_DAY, _MONTH)}",
        "month_first": f"min({text}) {where(_MONTH, _DAY)}",
        "either": f"max({text}) {where('[0-9]{1,2}', '[0-9]{1,2}')}",
    }


def settle_order(evidence: Sequence[DateEvidence], place: str) -> str | None:
    """`day_first` or `month_first`, None if no date needs one, or a `Refusal` if the dates allow both or neither."""
    day_first = next((each.day_first for each in evidence if each.day_first), None)
    month_first = next((each.month_first for each in evidence if each.month_first), None)
    either = next((each.either for each in evidence if each.either), None)
    if not either:
        return None
    if bool(day_first) != bool(month_first):
        return "day_first" if day_first else "month_first"
    examples = f"'{day_first}' and '{month_first}'" if day_first else f"'{either}'"
    raise Refusal(
        f"{place} holds dates such as {examples}, which could put the day or the month first. "
        "Beside `from`, set time_format: day_first or time_format: month_first."
    )


def time_patterns(engine: Files, time_format: str | None, place: str) -> TimePatterns | None:
    """None for a format that counts units from some day, since that needs no pattern."""
    declared = time_format if time_format and "%" in time_format else ""
    if time_format and not declared and time_format not in _ORDERED_DATES:
        return None
    dates = _DATES + _ORDERED_DATES.get(time_format or "", ())
    patterns = [declared] if declared else [date + clock for clock in _CLOCKS for date in dates]
    return TimePatterns(
        patterns=[engine.time_pattern(pattern, place) for pattern in patterns],
        compact=engine.time_pattern(_COMPACT, place),
        is_declared=bool(declared),
        has_offset="%z" in declared.lower(),
        has_short_year="%y" in declared,
        reads_iso="%Y-%d" not in declared,
    )
