"""Says in a few sentences what serves, how it did, and whether a simple rule would have done as well."""

from collections.abc import Iterator, Mapping

import numpy as np

from landmark.learning.buying import BLEND, PARETO
from landmark.learning.candidates import XGBOOST, Choices
from landmark.learning.data import History
from landmark.learning.evaluation import Estimates
from landmark.learning.lists import MAP
from landmark.learning.metrics import is_clearly_positive
from landmark.learning.procedure import Procedure
from landmark.learning.rules import BEST_INPUT, LAST_PERIOD, OWN_COUNTS, PEERS, POPULARITY
from landmark.learning.short_history import Forecast

_NAMES = {
    XGBOOST: "XGBoost",
    BLEND: "Pareto/NBD with trees",
    PARETO: "Pareto/NBD",
    "base_rate": "the base rate",
    "constant": "a constant",
    "recency": "recency alone",
    "rfm_logistic": "RFM logistic regression",
    "bg_nbd": "BG/NBD",
    LAST_PERIOD: "the last period's outcome",
    BEST_INPUT: "the best single input",
    POPULARITY: "popularity",
    OWN_COUNTS: "the customer's own counts",
    PEERS: "what similar customers took",
}
_WITH_TREES = (XGBOOST, BLEND)


def verdict(procedure: Procedure, estimates: dict[str, Estimates], heads: dict[str, Choices]) -> str:
    """`estimates` is by split, model and metric."""
    history, split, choices = procedure.history, procedure.split, procedure.choices
    metric = _measure(history)[0]
    is_tested = any(np.isfinite(each[metric][0]) for each in estimates.get("test", {}).values())
    where = "test" if is_tested else "validation"
    names = _NAMES | ({BEST_INPUT: f"`{choices.best_input}` alone"} if choices.best_input else {})
    served = choices.served if choices.served in estimates[where] else next(iter(estimates[where]))
    sentences = [
        f"Serving {names[served]}, which validation preferred: {_figure(history, where, estimates[where][served])}.",
        *_against_the_rest(history, served, estimates[where], names),
    ]
    if history.task.label.per:
        coverage = estimates[where][served]["coverage"][0]
        sentences.append(
            f"The candidates held {coverage:.0%} of what customers took; the rest count as misses."
        )
    if XGBOOST not in estimates[where]:
        sentences.append("No input varies, so XGBoost has nothing to learn from: check the task's families.")
    if split.test_from is None:
        sentences.append("The history is too short for a test period yet.")
    elif not is_tested:
        sentences.append(
            f"Too few labels from `test_from` ({split.test_from:%Y-%m-%d}) on have matured for a test yet."
        )
    if split.is_by_customer:
        sentences.append("Validation held out customers, as there are too few dates to hold out the latest.")
    for head in history.task.predict:
        if head not in heads:
            sentences.append(f"`{head}` is not predicted, as no outcome gives it.")
        elif heads[head].served != XGBOOST and head != "survival":
            sentences.append(f"For `{head}`, nothing beat a constant.")
    return " ".join(sentences)


def forecast_verdict(history: History, forecast: Forecast, estimates: dict[str, Estimates]) -> str:
    served = forecast.scorer.name
    sentences = [
        f"Serving {_NAMES[served]}, as the history is too short to learn from {history.label_days:.0f}-day outcomes."
    ]
    if "test" not in estimates:
        return f"{sentences[0]} No earlier snapshot had enough buyers to test it on, so all of it is extrapolation."
    look = forecast.looks[-1]
    figure = _figure(history, "test", estimates["test"][served])
    sentences.append(f"Over the {look.days:.0f} days from {look.start:%Y-%m-%d}: {figure}.")
    sentences += _against_the_rest(history, served, estimates["test"], _NAMES)
    if (rest := history.label_days - look.days) > 7:
        sentences.append(f"The other {rest:.0f} days are extrapolation.")
    if history.task.predict:
        sentences.append("What the task also predicts waits for outcomes to mature.")
    return " ".join(sentences)


def _measure(history: History) -> tuple[str, str, float]:
    """The metric, its name, and its value by chance."""
    if history.task.label.per:
        return MAP, "MAP@10", 0.0
    return ("roc_auc", "AUC", 0.5) if history.is_binary else ("r2", "R²", 0.0)


def _figure(history: History, where: str, metrics: Mapping[str, np.ndarray]) -> str:
    metric, unit, _ = _measure(history)
    bias = metrics["bias"][0] if "bias" in metrics else np.nan
    total = (
        f", with a total {abs(bias):.0%} too {'high' if bias > 0 else 'low'}" if abs(bias) >= 0.005 else ""
    )
    return f"{where} {unit} {metrics[metric][0]:.3f}{total}"


def _against_the_rest(
    history: History, served: str, estimates: Estimates, names: Mapping[str, str]
) -> Iterator[str]:
    metric, _, chance = _measure(history)
    results = {model: metrics[metric] for model, metrics in estimates.items()}
    if not is_clearly_positive(results[served] - chance):
        yield "That is no better than chance, within noise."
    rich = (
        served if served in _WITH_TREES else next((each for each in _WITH_TREES if each in results), served)
    )
    rivals = [
        each
        for each in sorted(results.keys() - {rich, *_WITH_TREES})
        if is_clearly_positive(results[each] - chance)
    ]
    if not rivals:
        yield (
            "No simple rule does better than chance."
            if served == rich
            else "No other simple rule does better than chance."
        )
        return
    # Of equals, a rule with a name of its own is clearer than the input that it shares.
    rival = max(rivals, key=lambda model: (results[model][0], model != BEST_INPUT))
    gain = results[rich] - results[rival]
    claim = (
        "beats"
        if is_clearly_positive(gain)
        else "is behind"
        if is_clearly_positive(-gain)
        else "adds nothing measurable over"
    )
    subject = names[rich][0].upper() + names[rich][1:]
    yield f"{subject} {claim} {names[rival]} ({results[rich][0]:.3f} against {results[rival][0]:.3f})."
