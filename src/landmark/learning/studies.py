"""Studies over several origins: a rolling backtest, ablation by family, and a comparison of look-backs."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd

from landmark.learning.candidates import XGBOOST
from landmark.learning.data import History
from landmark.learning.evaluation import Row, Trial
from landmark.learning.lists import MAP, RECALL, list_metrics
from landmark.learning.metrics import Resampler, interval, is_clearly_positive
from landmark.learning.names import measure_of
from landmark.learning.procedure import Procedure
from landmark.learning.selection import select_inputs, without_date_markers
from landmark.learning.short_history import is_too_short
from landmark.learning.splits import NeedsDataError, evidence
from landmark.plan.labels import MIN_TO_JUDGE, MIN_TO_LEARN

_FOLDS = 3
_LOOKBACK_DAYS = (28, 91, 182, 364)
_BACKTEST_METRICS = ("roc_auc", "brier", "ece", "mae", "rmse", "bias", MAP, RECALL)


def backtest(procedure: Procedure) -> Iterator[Row]:
    """At each origin, the model that a build dated then would have served, judged until the next origin."""
    history = procedure.history
    for origin, rows in folds(history, history.now):
        if is_too_short(history, origin):
            continue
        try:
            trial, served = backtest_fold(history, origin, rows)
        except NeedsDataError:
            continue
        for model, metrics in trial.estimates().items():
            for metric in sorted(metrics.keys() & _BACKTEST_METRICS):
                row = {
                    "study": "backtest",
                    "variant": f"{origin:%Y-%m-%d}",
                    "origin_at": origin,
                    "model": model,
                }
                row |= {"metric": metric, "row_count": len(rows), "is_recommended": model == served}
                yield row | interval(metrics[metric])


def backtest_fold(history: History, origin: pd.Timestamp, rows: pd.DataFrame) -> tuple[Trial, str]:
    procedure = Procedure.decide(history, origin)
    candidates = procedure.fit(history.labelled(origin))
    return Trial.run("backtest", history, rows, candidates), procedure.served(candidates).name


def ablation(procedure: Procedure) -> Iterator[Row]:
    """What leaving out each family costs."""
    catalog = procedure.catalog
    variants = {
        f"without {family}": catalog[catalog["family"] != family] for family in sorted(set(catalog["family"]))
    }
    metric, size, estimates = _compare(procedure, {"all inputs": catalog} | variants)
    for variant, estimate in estimates.items():
        row = {"study": "ablation", "variant": variant, "model": XGBOOST, "row_count": size}
        yield row | {"metric": metric} | interval(estimate)
        yield row | {"metric": f"{metric}_change"} | interval(estimate - estimates["all inputs"])


def lookback(procedure: Procedure) -> Iterator[Row]:
    """Recommends the shortest look-back that is not clearly worse than the best."""
    history = procedure.history
    variants = {
        f"{days} days" if days else "all history": without_date_markers(
            history, select_inputs(history.catalog, history.task.families, days), procedure.split.development
        )
        for days in (*_LOOKBACK_DAYS, None)
    }
    metric, size, estimates = _compare(procedure, variants)
    if not estimates:
        return
    best = max(estimates.values(), key=lambda estimate: estimate[0])
    shortest = next(
        variant for variant, estimate in estimates.items() if not is_clearly_positive(best - estimate)
    )
    for variant, estimate in estimates.items():
        row = {"study": "lookback", "variant": variant, "model": XGBOOST, "row_count": size}
        row["is_recommended"] = variant == shortest
        yield row | {"metric": metric} | interval(estimate)
        yield row | {"metric": f"{metric}_change"} | interval(estimate - best)


STUDIES = {"backtest": backtest, "ablation": ablation, "lookback": lookback}


def folds(history: History, cutoff: pd.Timestamp) -> Iterator[tuple[pd.Timestamp, pd.DataFrame]]:
    """Consecutive blocks of the later half of the rows labelled at the cut-off, each with its origin."""
    sample = history.labelled(cutoff)
    positions = len(sample) * np.arange(_FOLDS, 2 * _FOLDS) // (2 * _FOLDS)
    origins = list(sample["as_of"].iloc[positions].dt.floor("D").unique())
    for origin, end in zip(origins, [*origins[1:], cutoff], strict=True):
        rows = sample[(sample["as_of"] >= origin) & (sample["as_of"] < end)]
        if evidence(rows) >= MIN_TO_JUDGE and evidence(history.labelled(origin)) >= MIN_TO_LEARN:
            yield origin, rows


def _compare(
    procedure: Procedure, variants: dict[str, pd.DataFrame]
) -> tuple[str, int, dict[str, np.ndarray]]:
    """XGBoost on each set of inputs, on identical rows. This informs choices, so it stops before the test."""
    history = procedure.history
    metric = measure_of(history.task).metric
    blocks = list(folds(history, procedure.split.cutoff))
    if not blocks:
        return metric, 0, {}
    resampler = Resampler(pd.concat(rows for _, rows in blocks))
    measure: Callable[..., dict[str, np.ndarray]] = (
        resampler.rank_metrics if history.is_binary else resampler.number_metrics
    )
    if history.task.label.per:
        measure = partial(list_metrics, resampler)
    estimates = {}
    for variant, catalog in variants.items():
        scores = []
        for origin, rows in blocks:
            candidates = procedure.restricted_to(catalog).fit(history.labelled(origin))
            richest = candidates.get(XGBOOST) or next(iter(candidates.values()))
            scores.append(richest.replay(history, rows))
        estimates[variant] = measure(np.concatenate(scores))[metric]
    return metric, len(resampler.sample), estimates
