"""How far to trust a task's scores: beside the average and the best simple rule, when they were tested, and on whom."""

from dataclasses import dataclass

from landmark.learning.names import RULES, model_name
from landmark.report.content import TaskResults
from landmark.report.formats import amount, day, percent, span

# No top tenth can do better than to hold every outcome. All lifts are drawn on this one scale.
MAX_LIFT = 10
_STRENGTHS = {
    4: "far better than",
    2: "clearly better than",
    1.25: "somewhat better than",
    0: "hardly better than",
}
_COMMON = 0.25
_LOW_COVERAGE = 0.5


@dataclass(frozen=True)
class Bar:
    """`length` runs from 0 to 1."""

    label: str
    figure: str
    length: float


def best_rule(task: TaskResults) -> str | None:
    """The one-line rule that did best in the test, by the measure that the bars show."""
    results = {rule: _result(task, rule) for rule in RULES if rule != task.predictor}
    return max(
        (rule for rule in results if results[rule] is not None),
        key=lambda rule: results[rule] or 0,
        default=None,
    )


def _result(task: TaskResults, model: str | None) -> float | None:
    """The lift of the top tenth or, of lists, how often the first entry was right."""
    if task.declared.label.per:
        return (task.tested("precision_at_1", model) or {}).get("value")
    return next((row["lift"] for row in task.lift if row["model"] == model and row["decile"] == 1), None)


def bars(task: TaskResults) -> list[Bar]:
    """These scores first. Empty if they have not been tested."""
    if (ours := _result(task, task.predictor)) is None:
        return []
    results = {"These scores": ours}
    if rule := best_rule(task):
        results[f"Best simple rule: {model_name(rule)}"] = _result(task, rule) or 0
    if task.declared.label.per:
        if "popularity" not in (rule, task.predictor):
            results["The most popular, for everyone"] = _result(task, "popularity") or 0
        return [Bar(label, percent(share), share) for label, share in results.items()]
    results["Picking at random"] = 1.0
    return [
        Bar(label, f"{lift:.1f}\N{MULTIPLICATION SIGN}", min(lift / MAX_LIFT, 1))
        for label, lift in results.items()
    ]


def contrast(task: TaskResults) -> str:
    """What the test showed, in one sentence."""
    words = task.words
    if (ours := task.tested("precision_at_1")) and (popular := task.tested("precision_at_1", "popularity")):
        return (
            f"In the test, of customers who took anything, {percent(ours['value'])} took the first entry of their list, "
            f"and {percent(popular['value'])} the most popular one."
        )
    if not (tenths := _tenths(task)):
        return "The scores passed their test."
    top, average = tenths[0], sum(tenths) / len(tenths)
    if task.is_binary:
        found = f"{percent(top)} of the top tenth went on to {words.verb}, against {percent(average)} of"
    else:
        found = f"the top tenth's {words.amount} came to {amount(top)} each, against {amount(average)} for"
    return f"In the test, {found} all {words.rows}."


def strength(task: TaskResults) -> str:
    if (
        task.declared.label.per
        or (lift := _result(task, task.predictor)) is None
        or not (tenths := _tenths(task))
    ):
        return ""
    average = sum(tenths) / len(tenths)
    degree = next(words for least, words in _STRENGTHS.items() if max(round(lift, 2), 0) >= least)
    sentence = f"Picking the top tenth did {degree} picking at random."
    if task.is_binary and average > _COMMON:
        sentence += (
            f" With an outcome this common no ranking could pass {1 / average:.1f} times the average, so look at the "
            f"other end too: in the bottom tenth it was {percent(tenths[-1])}."
        )
    return sentence


def _tenths(task: TaskResults) -> list[float]:
    outcomes = [row["actual"] for row in task.lift if row["model"] == task.predictor]
    return [] if None in outcomes else outcomes


def dates(task: TaskResults) -> str:
    spans = {row["split"]: span(row["first_as_of"], row["last_as_of"]) for row in task.splits}
    steps = {
        "train": "The model learned from snapshots of the past taken {}.",
        "validation": "It was chosen on snapshots taken {}.",
        "test": "It was tested on snapshots taken {}, which played no part in that choice.",
    }
    sentences = [step.format(spans[name]) for name, step in steps.items() if name in spans]
    if task.cutoff_at:
        sentences.append(f"It was last trained on {day(task.cutoff_at)}, on all that was known then.")
    return " ".join(sentences)


def coverage(task: TaskResults) -> tuple[str, bool]:
    """How much of the outcome the scores can reach at all, and whether that is little."""
    sentences, shares = [], []
    for row in task.coverage:
        share = row["coverage"]
        outside = (
            ""
            if share == 1
            else " The others were new, or outside this prediction's population, and no score reaches them."
        )
        sentences.append(
            f"Of those who went on to {task.words.verb} after the snapshots {span(row['first_as_of'], row['last_as_of'])}, "
            f"{'all' if share == 1 else percent(share)} were among the scored.{outside}"
        )
        shares.append(share)
    if held := task.tested("coverage"):
        sentences.append(
            f"Of what the scored customers took, {percent(held['value'])} had been considered for their lists."
        )
    return " ".join(sentences), min(shares, default=1) < _LOW_COVERAGE
