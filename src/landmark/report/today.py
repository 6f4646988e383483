"""What a task's newest scores say to do: how many are in each group now, and what to expect of them."""

from dataclasses import dataclass

from landmark.learning.names import capitalised
from landmark.learning.tiers import TIERS
from landmark.report.content import Row, TaskResults
from landmark.report.formats import amount, day, expected, listed, percent

_PARTS = {"Top tenth": (1,), "Next fifth": (2, 3), "The rest": tuple(range(4, 11))}
_FIRSTS_SHOWN = 5


@dataclass(frozen=True)
class Today:
    sentences: list[str]
    headings: list[str]
    rows: list[list[str]]
    note: str


def today(task: TaskResults) -> Today | None:
    """None if nobody is scored."""
    if not task.scored_as_of:
        return None
    when = f"As of {day(task.scored_as_of)}"
    if task.declared.label.per:
        return _of_lists(task, when)
    return _of_chances(task, when) if task.is_binary else _of_amounts(task, when)


def _totals(groups: list[Row]) -> tuple[int, float]:
    return sum(each["row_count"] for each in groups), sum(each["total"] or 0 for each in groups)


def _of_chances(task: TaskResults, when: str) -> Today:
    words, (count, total) = task.words, _totals(task.tenths_now)
    sentences = [
        f"{when}, {count:,} {words.rows} are scored, and about {expected(total)} of them will {words.verb} {words.window}."
    ]
    if count >= 10 and total:
        top_count, top_total = _totals(task.tenths_now[:1])
        gain = task.tested("gain")
        sentences.append(
            f"The top tenth, {top_count:,} {words.rows}, should reach {percent(top_total / total)} of those"
            + (f"; in the test it reached {percent(gain['value'])}." if gain else ".")
        )
    tiers = sorted(task.tiers_now, key=lambda each: TIERS.index(each["tier"]))
    chances = {each["tier"]: each["total"] / each["row_count"] for each in tiers}
    note = "Tiers are ranks, not levels of chance: they say whom to take first."
    if below := [tier for tier in TIERS[:-1] if chances.get(tier, 1) < total / count]:
        note += f" Here {listed(below)} {'is' if len(below) == 1 else 'are'} below the average of {percent(total / count)}."
    return Today(
        sentences,
        [
            "Tier",
            capitalised(words.rows),
            "Chance each",
            f"Expected to {words.verb}" if len(words.verb) < 15 else "Expected",
        ],
        [
            [each["tier"], f"{each['row_count']:,}", percent(chances[each["tier"]]), expected(each["total"])]
            for each in tiers
        ]
        + [["All", f"{count:,}", percent(total / count), expected(total)]],
        note,
    )


def _of_amounts(task: TaskResults, when: str) -> Today:
    words, (count, total) = task.words, _totals(task.tenths_now)
    parts = {
        name: _totals([each for each in task.tenths_now if each["tenth"] in tenths])
        for name, tenths in _PARTS.items()
    }
    adds_up = task.declared.label.agg != "mean"
    outlook = f"{amount(total)} in all" if adds_up else f"{amount(total / count)} on average"
    sentences = [
        f"{when}, {count:,} {words.rows} are scored. Expect their {words.amount} {words.window} to be {outlook}."
    ]
    top_count, top_total = parts["Top tenth"]
    if adds_up and count >= 10 and 0 < top_total <= total:
        sentences.append(
            f"The top tenth, {top_count:,} {words.rows}, should account for {percent(top_total / total)} of that."
        )
    return Today(
        sentences,
        ["By score", capitalised(words.rows), "Each", *["In all"] * adds_up],
        [
            [name, f"{size:,}", amount(part / size), *[amount(part)] * adds_up]
            for name, (size, part) in (parts | {"All": (count, total)}).items()
            if size
        ],
        "These are averages. One outcome can be far from its score, so each score comes with a range.",
    )


def _of_lists(task: TaskResults, when: str) -> Today:
    count, total = _totals(task.firsts_now)
    verb = "buy" if task.declared.label.is_purchase else "choose"
    return Today(
        [
            f"{when}, {count:,} customers have a list, and about {expected(total)} of them will {verb} "
            f"its first entry {task.words.window}."
        ],
        ["First on the list", "Customers", "Chance each", f"Expected to {verb}"],
        [
            [
                each["episode_id"],
                f"{each['row_count']:,}",
                percent(each["total"] / each["row_count"]),
                expected(each["total"]),
            ]
            for each in task.firsts_now[:_FIRSTS_SHOWN]
        ],
        f"These are the commonest of {len(task.firsts_now):,} first entries."
        if len(task.firsts_now) > _FIRSTS_SHOWN
        else "",
    )
