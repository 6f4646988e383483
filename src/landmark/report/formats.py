"""How the report writes numbers, dates and lists."""

from datetime import datetime


def day(moment: datetime) -> str:
    return f"{moment.day} {moment:%b %Y}"


def span(first: datetime, last: datetime) -> str:
    return f"on {day(first)}" if day(first) == day(last) else f"from {day(first)} to {day(last)}"


def percent(share: float) -> str:
    """With a decimal only where the whole number would hide much."""
    return f"{share:.0%}" if 0.1 <= share <= 0.99 else f"{share:.2%}" if 0 < share < 0.001 else f"{share:.1%}"


def amount(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:,.2f}"


def expected(count: float) -> str:
    """A sum of chances."""
    return f"{count:,.0f}" if count >= 9.5 else f"{count:.1f}"


def show(value: float | None, pattern: str = ",") -> str:
    return "\N{EN DASH}" if value is None else format(value, pattern)


def listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
