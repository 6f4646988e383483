"""An input's value as a person would say it: "last order 12 days ago", "no returns to date".

The wording is found from the input's description, which every stored model carries. A description that nothing here
matches, such as a user's own, stands before its value.
"""

import math
import re
from dataclasses import dataclass
from functools import cache


@dataclass(frozen=True)
class Phrase:
    """`text` may hold the pattern's groups, and the value as `{n}`, `{days}`, `{share}`, or `{count}` of the first group.

    An input whose number would tell a reader nothing has `low` too, and a plainer `name`. It is low below `pivot`,
    or without one where most rows are higher, and `level` at the pivot itself.
    """

    pattern: str
    text: str
    low: str | None = None
    name: str | None = None
    pivot: float | None = None
    level: str | None = None
    zero: str | None = None
    missing: str | None = None


def _of_recent_orders(half_life: int, when: str) -> Phrase:
    return Phrase(
        f"recent orders, with their weight halved every {half_life} days",
        f"more orders than most {when}",
        f"fewer orders than most {when}",
        f"orders {when}",
        zero=f"no orders {when}",
    )


_FEW_ORDERS = "too few orders to show a rhythm"
_FEW_TIMES = "has had it once at most"
_WINDOW = r"( in the last .+| to date)"

# The first that matches wins.
_PHRASES = [
    _of_recent_orders(14, "in recent weeks"),
    _of_recent_orders(45, "in recent months"),
    _of_recent_orders(150, "over the past year"),
    Phrase(
        "time since the last order, in multiples of the usual wait",
        "overdue for an order",
        "not yet due for another order",
        "how overdue the next order is",
        1,
        missing=_FEW_ORDERS,
    ),
    Phrase(
        "irregularity of orders|spread of the days between orders.*",
        "orders at uneven intervals",
        "orders at regular intervals",
        "how uneven the orders are",
        missing=_FEW_ORDERS,
    ),
    Phrase(
        "order days a month to date",
        "orders more often than most",
        "orders less often than most",
        "how often they order",
    ),
    Phrase(
        "days with an order in the coming six weeks of last year",
        "ordered at this time last year",
        name="orders at this time last year",
        zero="did not order at this time last year",
        missing="was no customer at this time last year",
    ),
    Phrase(
        "change in activity on the week before",
        "more active than the week before",
        "less active than the week before",
        pivot=0,
        level="as active as the week before",
    ),
    Phrase(
        "last week's activity against the month's",
        "a busier week than usual",
        "a quieter week than usual",
        pivot=1,
        level="a week like the rest of the month",
    ),
    Phrase(
        "weekly trend in activity",
        "activity is rising",
        "activity is falling",
        pivot=0,
        level="activity is level",
    ),
    Phrase(
        "variance of weekly activity",
        "activity comes in bursts",
        "activity is steady",
        "how uneven the weeks' activity is",
    ),
    Phrase(
        "(.+), ranked among comparable episodes",
        "above its peers in {0}",
        "below its peers in {0}",
        "{0}, against peers",
        0.5,
        "level with its peers in {0}",
        missing="too few peers to compare with",
    ),
    Phrase(
        "quantity against the usual for (.+)",
        "a larger quantity than usual for {0}",
        "a smaller quantity than usual for {0}",
        pivot=1,
        level="the usual quantity for {0}",
        missing="the first order for {0}",
    ),
    Phrase(
        f"return rate for (.+?){_WINDOW}", "about {share} returned for {0}{1}", zero="no returns for {0}{1}"
    ),
    Phrase("share of days active since the start", "active on {share} of days since the start"),
    Phrase(
        "share of their visits( in 91 days|) that had it",
        "part of {share} of their visits{0}",
        zero="part of none of their visits{0}",
        missing="part of none of their visits{0}",
    ),
    Phrase(
        r"share of its customers who (\w+) it at this time last year",
        "{share} of its customers {0} it at this time last year",
    ),
    Phrase(r"percent of (.+) who (\w+) it", "{n}% of {0} {1} it", zero="none of {0} {1} it"),
    Phrase(
        r"wait since they last \w+ it, in usual gaps",
        "overdue for it",
        "not yet due for it",
        "how overdue they are for it",
        1,
        missing=_FEW_TIMES,
    ),
    Phrase(
        r"times they (\w+) it, older ones counting less",
        "{0} it often",
        "{0} it now and then",
        "how often they {0} it",
        1.5,
        zero="never {0} it",
    ),
    Phrase(
        r"times they (\w+) it lately",
        "{0} it lately",
        "{0} it, but not lately",
        "how much they {0} it lately",
        0.4,
        zero="has not had it lately",
    ),
    Phrase(
        r"how well it goes with what they (\w+)",
        "goes well with what they {0}",
        "has little to do with what they {0}",
    ),
    Phrase(
        r"its place among all that goes with what they (\w+)",
        "number {n} of what goes with what they {0}",
        missing="has little to do with what they {0}",
    ),
    Phrase(
        "its popularity among similar customers against all",
        "a favourite of similar customers",
        "no favourite of similar customers",
        pivot=1,
    ),
    Phrase(
        "its popularity in the last 28 days against the last 91",
        "growing in popularity",
        "falling in popularity",
        "its trend in popularity",
        1,
        "as popular as before",
    ),
    Phrase(
        "times that its average customer .+",
        "its customers come back for it",
        "its customers seldom come back for it",
        "how often its customers come back for it",
    ),
    Phrase(
        "days from when they last .+ to their last visit",
        "left out of their last visit",
        name="how long they have passed it over",
        zero="part of their last visit",
        missing="has never had it",
    ),
    Phrase("usual days between the times they .+", "usually has it every {days}", missing=_FEW_TIMES),
    Phrase(
        f"average days between orders{_WINDOW}", "{days} between orders on average{0}", missing=_FEW_ORDERS
    ),
    Phrase("days between the last two orders", "{days} between the last two orders", missing=_FEW_ORDERS),
    Phrase("days since the order before last", "order before last {days} ago", missing="no second order yet"),
    Phrase("days since the start", "started {days} ago"),
    Phrase("days since the (last|first) (.+)", "{0} {1} {days} ago", missing="no {1} yet"),
    Phrase(r"days since they (last|first) (\w+) it", "{0} {1} it {days} ago", missing="never {1} it"),
    Phrase("days since (?:the )?(.+)", "{0} {days} ago"),
    Phrase("days until (.+)", "{days} until {0}", "{days} past {0}", pivot=0, missing="no date for {0}"),
    Phrase(f"spend( net of returns|){_WINDOW}", "spent {n}{0}{1}", zero="spent nothing{0}{1}"),
    Phrase(f"activity{_WINDOW}", "activity{0}: {n}", zero="no activity{0}"),
    Phrase(f"(event|order)s: (.+?){_WINDOW}", "{count} of {1}{2}", name="{1} {0}s{2}"),
    Phrase(
        r"(order|day|week|order line|line|return|active day|session|unresolved ticket|event|.+? event)s"
        r"(| (?:in the|with|on which|since the|to date|bought for|returned for)\b.*)",
        "{count}{1}",
    ),
]


@cache
def _found(description: str) -> tuple[Phrase, tuple[str, ...]]:
    for phrase in _PHRASES:
        if match := re.fullmatch(phrase.pattern, description):
            return phrase, match.groups()
    return Phrase("", "{0}: {n}"), (description,)


def plain_name(description: str) -> str:
    phrase, groups = _found(description)
    return phrase.name.format(*groups) if phrase.name else description


def has_plain_values(description: str) -> bool:
    """Whether its number means anything to a reader, as a count or an amount does."""
    phrase = _found(description)[0]
    return any(value in phrase.text for value in ("{n}", "{days}", "{share}", "{count}"))


def of_number(description: str, value: float, median: float) -> str:
    """`median` is that of the rows that the model learned from. A missing value is NaN."""
    phrase, groups = _found(description)
    pivot = median if phrase.pivot is None else phrase.pivot
    if math.isnan(value):
        return phrase.missing.format(*groups) if phrase.missing else f"{plain_name(description)}: unknown"
    is_count, is_age = "{count}" in phrase.text, phrase.text.endswith(" ago")
    if (is_count and (value < 0 or value % 1)) or (is_age and value < 0):
        return f"{description}: {number(value)}"
    if value == 0 and phrase.zero:
        text = phrase.zero
    elif value == pivot and phrase.level:
        text = phrase.level
    elif phrase.low and phrase.pivot is None and value == pivot != 0:
        return f"{plain_name(description)}: typical"
    elif phrase.low and (value < pivot or value == pivot == 0):
        text = phrase.low
    else:
        text = phrase.text
    return text.format(
        *groups,
        n=number(value),
        days="under a day" if abs(value) < 1 else _counted(round(abs(value)), "day"),
        share=f"{value:.0%}",
        count=_counted(value, groups[0] if groups else ""),
    )


def of_category(description: str, value: str | None) -> str:
    return f"{description}: {'unknown' if value is None else value}"


def number(value: float) -> str:
    """Without decimals from 10 up."""
    return f"{round(value, 2) + 0.0:g}" if abs(value) < 10 else f"{value:,.0f}"


def _counted(count: float, noun: str) -> str:
    return f"{number(count) if count else 'no'} {noun}{'s' * (count != 1)}"
