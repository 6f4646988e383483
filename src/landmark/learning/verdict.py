"""Says in a few sentences what serves, how it did, and whether XGBoost was worth having."""

import numpy as np

from landmark.learning.candidates import XGBOOST, Choices
from landmark.learning.metrics import is_clearly_positive
from landmark.learning.procedure import Procedure

_NAMES = {
    XGBOOST: "XGBoost",
    "base_rate": "the base rate",
    "constant": "a constant",
    "recency": "recency alone",
    "rfm_logistic": "RFM logistic regression",
    "bg_nbd": "BG/NBD",
}

Estimates = dict[str, dict[str, np.ndarray]]


def verdict(procedure: Procedure, estimates: dict[str, Estimates], heads: dict[str, Choices]) -> str:
    """`estimates` is by split, model and metric."""
    split, served = procedure.split, procedure.choices.served
    metric, unit = ("roc_auc", "AUC") if procedure.history.is_binary else ("r2", "R²")
    is_tested = any(np.isfinite(each[metric][0]) for each in estimates.get("test", {}).values())
    where = "test" if is_tested else "validation"
    results = {model: metrics[metric] for model, metrics in estimates[where].items()}
    sentences = [
        f"Serving {_NAMES[served]}, which validation preferred: {where} {unit} {results[served][0]:.3f}."
    ]

    if not is_clearly_positive(results[served] - (0.5 if procedure.history.is_binary else 0)):
        sentences.append("That is no better than chance, within noise.")

    rival = max(sorted(results.keys() - {XGBOOST}), key=lambda model: results[model][0])
    if XGBOOST not in results:
        sentences.append("No input varies, so XGBoost has nothing to learn from: check the task's families.")
    else:
        gain = results[XGBOOST] - results[rival]
        claim = "beats" if is_clearly_positive(gain) else "adds nothing measurable over"
        sentences.append(
            f"XGBoost {claim} {_NAMES[rival]} ({results[XGBOOST][0]:.3f} against {results[rival][0]:.3f})."
        )

    if split.test_from is None:
        sentences.append("The history is too short for a test period yet.")
    elif not is_tested:
        sentences.append(
            f"Too few labels from `test_from` ({split.test_from:%Y-%m-%d}) on have matured for a test yet."
        )
    if split.is_by_customer:
        sentences.append("Validation held out customers, as there are too few dates to hold out the latest.")
    for head in procedure.history.task.predict:
        if head not in heads:
            sentences.append(f"`{head}` is not predicted, as no outcome gives it.")
        elif heads[head].served != XGBOOST:
            sentences.append(f"For `{head}`, nothing beat a constant.")
    return " ".join(sentences)
