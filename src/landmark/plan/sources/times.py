"""Settles how a source writes times as text: the order of day and month, and the patterns to try."""

from collections.abc import Sequence
from dataclasses import dataclass

from landmark.engines.files import Files
from landmark.errors import Refusal
from landmark.plan.sources.columns import Column

_DAY, _MONTH = "(1[3-9]|[23][0-9])", "(0?[1-9]|1[0-2])"

# Row typing turns each run of dashes, slashes, commas and spaces into one space before it tries these.
_DATES = ("%Y %m %d", "%Y.%m.%d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y")
_ORDERED_DATES = {"day_first": ("%d %m %Y", "%d.%m.%Y"), "month_first": ("%m %d %Y", "%m.%d.%Y")}
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p")
_COMPACT = "%Y%m%d%H%M%S"
_UNIT_SECONDS = {
    "epoch_seconds": 1,
    "epoch_milliseconds": 1e-3,
    "epoch_microseconds": 1e-6,
    "excel_days": 86400,
}

# Replacements that turn 25.03.21 and 25 Mar 21 into 25 03 2021 and 25 Mar 2021, with the century of `strptime`.
_SHORT_DATE = "^([0-9]{1,2}|[A-Za-z]{3,9})[ .]([0-9]{1,2}|[A-Za-z]{3,9})[ .](%s)( .*|)$"
FULL_YEARS = (
    (_SHORT_DATE % "[0-5][0-9]|6[0-8]", r"\1 \2 20\3\4"),
    (_SHORT_DATE % "69|[7-9][0-9]", r"\1 \2 19\3\4"),
)


@dataclass(frozen=True)
class DateEvidence:
    """What the dates of one text column show.

    `day_first` is one that must put the day first and `month_first` one that must put the month first, with how
    many there are. `either` is one that starts with two numbers, and `short` such a one with a two-digit year.
    """

    name: str
    day_first: str | None
    day_first_count: int
    month_first: str | None
    month_first_count: int
    either: str | None
    short: str | None


@dataclass(frozen=True)
class TimePatterns:
    """What to try on text that is not ISO 8601, in the engine's own spelling.

    `patterns` holds the user's one pattern if `is_declared`, and otherwise the built-in ones; `compact` is then
    for a time of digits alone. `has_offset` says that the pattern gives an instant, and `has_short_year` that its
    year has two digits. `reads_iso` is false where the pattern gives 2024-03-04 another meaning. `full_years` are
    the replacements that come before the built-in patterns.
    """

    patterns: list[str]
    compact: str
    is_declared: bool
    has_offset: bool
    has_short_year: bool
    reads_iso: bool
    full_years: list[list[str]]


def date_aggregates(engine: Files, text: str) -> dict[str, str]:
    """SQL for each field of `DateEvidence` but its name, over trimmed text."""

    def where(first: str, second: str, year: str) -> str:
        return f"filter (where {engine.matches(text, f'^{first}[-/.]{second}[-/.]{year}')})"

    number, full, short = "[0-9]{1,2}", "[0-9]{4}", "[0-9]{2}($|[ ,])"
    # 25/03/21 may be 21 March 2025, but nobody writes 03/25/21 for any day but 25 March.
    day_first, month_first = where(_DAY, _MONTH, full), where(_MONTH, _DAY, f"({full}|{short})")
    return {
        "day_first": f"min({text}) {day_first}",
        "day_first_count": f"count(*) {day_first}",
        "month_first": f"min({text}) {month_first}",
        "month_first_count": f"count(*) {month_first}",
        "either": f"max({text}) {where(number, number, full)}",
        "short": f"max({text}) {where(number, number, short)}",
    }


def settle_order(evidence: Sequence[DateEvidence], place: str) -> str | None:
    """`day_first` or `month_first`, None if no date needs one, or a `Refusal` if the dates allow both or neither."""
    days = next((each for each in evidence if each.day_first), None)
    months = next((each for each in evidence if each.month_first), None)
    if days and months:
        raise Refusal(
            f"{place} mixes two orders of day and month, as in '{days.day_first}' and '{months.month_first}': the day "
            f"must be first in {days.day_first_count:,} of '{days.name}', and the month in "
            f"{months.month_first_count:,} of '{months.name}'. No setting can tell what 03/04 then means. Export it "
            "again with dates such as 2024-03-25, without opening it in a spreadsheet; if whole files differ, list "
            "each kind as a source of its own. Only if the fewer are typing errors, set time_format: "
            f"{'day_first' if days.day_first_count >= months.month_first_count else 'month_first'} to leave them out."
        )
    if days or months:
        return "day_first" if days else "month_first"
    remedy = "Beside `from`, set time_format: day_first or time_format: month_first"
    if either := next((each.either for each in evidence if each.either), None):
        raise Refusal(
            f"{place} holds dates such as '{either}', which could put the day or the month first. {remedy}."
        )
    if short := next((each.short for each in evidence if each.short), None):
        raise Refusal(
            f"{place} holds dates such as '{short}', which could put the day, the month or the year first. "
            f'{remedy}, or a pattern such as time_format: "%y/%m/%d".'
        )
    return None


def minutes(engine: Files, column: Column, time_format: str | None, place: str) -> str:
    """SQL for the minute of a time as it is written, whatever its zone. It serves to compare files with each other."""
    text = f"trim(cast({column.sql} as string))"
    form = time_patterns(engine, time_format, place)
    if column.family in ("time", "instant"):
        seconds = engine.seconds(column.sql)
    elif form is None:
        seconds = f"round(try_cast(replace({text}, ',', '.') as double) * {_UNIT_SECONDS[time_format or '']})"
    else:
        spaced = engine.replace(text, "[-/, ]+", " ")
        for pattern, replacement in form.full_years:
            spaced = engine.replace(spaced, pattern, replacement)
        compact = engine.seconds(f"rpad({text}, 14, '0')", [form.compact])
        # A declared pattern may give another meaning to what the others would read.
        declared = engine.seconds(text, form.patterns) if form.is_declared else "null"
        seconds = f"""coalesce(
            {declared},
            case when {engine.matches(text, "^[0-9]{4}-")} then {engine.seconds(text)} end,
            case when {engine.matches(text, "^[0-9]{8}([0-9]{6})?$")} then {compact} end,
            {engine.seconds(spaced, form.patterns)}
        )"""
    return f"try_cast(floor({seconds} / 60) as bigint)"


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
        full_years=[] if declared else list(map(list, FULL_YEARS)),
    )
