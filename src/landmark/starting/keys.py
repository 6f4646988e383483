"""Finds the two things that every row needs: whose it is, and when it happened."""

import re
from typing import Any

from landmark.plan.sources.columns import Column
from landmark.plan.sources.sample import ISO_DATE, OTHER_DATE
from landmark.starting import names
from landmark.starting.draft import Noted
from landmark.starting.look import Look

_DATE = rf"{ISO_DATE}|{OTHER_DATE}|\d\d?[-/. ](\d\d?|[A-Za-z]{{3,9}})[-/. ]\d\d( .*)?"
_COMPACT = r"(19|20)\d\d[01]\d[0-3]\d(\d{6})?"
# A number is a time only in a column that is named as one.
_COUNTS = {
    "epoch_seconds": r"(9|1\d)\d{8}(\.\d+)?",
    "epoch_milliseconds": r"(9|1\d)\d{11}",
    "epoch_microseconds": r"(9|1\d)\d{14}",
    "excel_days": r"[34]\d{4}([.,]\d+)?",
}


def customer(look: Look) -> Noted:
    """An id, unless far more rows have an e-mail address, as where guests get no id."""
    if look.is_given("customer_id"):
        return Noted(look.given["columns"]["customer_id"], "The customer is as you gave it.")
    found = [each for each in (look.named(names.CUSTOMER_ID), look.named(names.EMAIL)) if each]
    found = (
        found
        or look.all_named(names.CUSTOMER_NAME)
        or [each for each in look.columns if _has_addresses(look, each)]
    )
    if not found:
        raise look.unknown("no column's name says which is the customer.", "columns.customer_id=<column>")
    column = next(
        each for each in found if look.filled[each] >= 0.8 * max(look.filled[other] for other in found)
    )
    lacking = look.totals("count(*)")[0] - look.filled[column]
    return Noted(
        column.name,
        f"{column.name} is the customer."
        + f" The {lacking:,} rows without one are left out." * bool(lacking),
    )


def _has_addresses(look: Look, column: Column) -> bool:
    cells = look.sample[column.name].dropna()
    return len(cells) > 0 and bool(cells.str.fullmatch(r"\S+@\S+").mean() >= 0.95)


def order_time(look: Look) -> Column | None:
    """None if the user has given SQL for it."""
    if look.is_given("event_time"):
        return look.chosen("event_time")
    own = [
        each
        for each in look.columns
        if look.filled[each] and not re.search(names.OF_SOMETHING_ELSE, each.key)
    ]
    times = [each for each in own if is_time(look, each)]
    for words in names.OF_THE_ORDER:
        if called := [each for each in times if re.search(words, each.key)]:
            return max(called, key=look.filled.__getitem__)
    if len(times) == 1:
        return times[0]
    for column in own:
        if _has_time_name(column) and look.holds(column, r"\d\d?[-/.]\d\d?"):
            raise look.unknown(
                f"{column.name} holds dates such as '{look.values(column)[0]}', and nothing says of which year.",
                f"""columns.event_time="{{sql: concat('<year>-', {look.sql(column)})}}" if the month comes first""",
            )
    cause = "several columns hold times, and no name says" if times else "no column holds a date that says"
    raise look.unknown(
        f"{cause} when the order was placed.",
        "columns.event_time=<column>, and --set time_format=<pattern> if need be",
    )


def is_time(look: Look, column: Column) -> bool:
    if column.family in ("time", "instant") or look.holds(column, _DATE):
        return True
    return _has_time_name(column) and look.holds(column, "|".join([_COMPACT, *_COUNTS.values()]))


def time_format(look: Look, column: Column | None) -> dict[str, Any]:
    """The key for a time that is written as a count. Any other is found when the source is read."""
    for name, pattern in _COUNTS.items() if column and column.family not in ("time", "instant") else ():
        if column and look.holds(column, pattern):
            return {
                "time_format": Noted(
                    name, f"{column.name} is read as {name.replace('_', ' ')}, by the size of its numbers."
                )
            }
    return {}


def _has_time_name(column: Column) -> bool:
    return bool(re.search("date|time|datum|creat|placed|(^|_)(at|ts|dt|day)$", column.alias))
