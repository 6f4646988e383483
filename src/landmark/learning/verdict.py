"""Says in a few sentences what serves, how it did, and whether a simple rule would have done as well."""

from collections.abc import Iterator, Mapping

import numpy as np

from landmark.learning.buying import BLEND
from landmark.learning.candidates import XGBOOST, Choices
from landmark.learning.data import History
from landmark.learning.evaluation import Estimates
from landmark.learning.metrics import is_clearly_positive
from landmark.learning.names import capitalised, measure_of, model_name
from landmark.learning.phrases import plain_name
from landmark.learning.procedure import Procedure
from landmark.learning.rules import BEST_INPUT
from landmark.learning.short_history import Forecast

_WITH_TREES = (XGBOOST, BLEND)


def verdict(procedure: Procedure, estimates: dict[str, Estimates], heads: dict[str, Choices]) -> str:
    """`estimates` is by split, model and metric."""
    history, split, choices = procedure.history, procedure.split, procedure.choices
    metric = measure_of(history.task)[0]
    is_tested = any(np.isfinite(each[metric][0]) for each in estimates.get("test", {}).values())
    where = "test" if is_tested else "validation"
    names = {model: model_name(model) for model in estimates[where]}
    for best in history.catalog[history.catalog["feature"] == choices.best_input].itertuples():
        names[BEST_INPUT] = f'"{plain_name(best.description or best.feature)}" alone'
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
        f"Serving {model_name(served)}, as the history is too short to learn from {history.label_days:.0f}-day outcomes."
    ]
    if "test" not in estimates:
        return f"{sentences[0]} No earlier snapshot had enough buyers to test it on, so all of it is extrapolation."
    look = forecast.looks[-1]
    figure = _figure(history, "test", estimates["test"][served])
    sentences.append(f"Over the {look.days:.0f} days from {look.start:%Y-%m-%d}: {figure}.")
    sentences += _against_the_rest(
        history, served, estimates["test"], {model: model_name(model) for model in estimates["test"]}
    )
    if (rest := history.label_days - look.days) > 7:
        sentences.append(f"The other {rest:.0f} days are extrapolation.")
    if history.task.predict:
        sentences.append("What the task also predicts waits for outcomes to mature.")
    return " ".join(sentences)


def _figure(history: History, where: str, metrics: Mapping[str, np.ndarray]) -> str:
    metric, unit, _ = measure_of(history.task)
    bias = metrics["bias"][0] if "bias" in metrics else np.nan
    total = (
        f", with a total {abs(bias):.0%} too {'high' if bias > 0 else 'low'}" if abs(bias) >= 0.005 else ""
    )
    return f"{where} {unit} {metrics[metric][0]:.3f}{total}"


def _against_the_rest(
    history: History, served: str, estimates: Estimates, names: Mapping[str, str]
) -> Iterator[str]:
    metric, _, chance = measure_of(history.task)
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
    yield f"{capitalised(names[rich])} {claim} {names[rival]} ({results[rich][0]:.3f} against {results[rival][0]:.3f})."
