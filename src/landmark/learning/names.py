"""What readers call each model, and the one measure by which a task's models are compared."""

from typing import NamedTuple

from landmark.plan.tasks import Task

_MODELS = {
    "xgboost": "XGBoost",
    "pareto_xgboost": "Pareto/NBD with trees",
    "pareto_nbd": "Pareto/NBD",
    "base_rate": "the base rate",
    "constant": "a constant",
    "recency": "recency alone",
    "rfm_logistic": "RFM logistic regression",
    "bg_nbd": "BG/NBD",
    "last_period": "the last period's outcome",
    "best_input": "the best single input",
    "popularity": "popularity",
    "own_counts": "the customer's own counts",
    "similar_customers": "what similar customers took",
}
# What an analyst could write in one line.
RULES = ("last_period", "best_input", "recency", "popularity", "similar_customers", "own_counts")


class Measure(NamedTuple):
    """Higher is better. `chance` is what a model that knows nothing gets."""

    metric: str
    name: str
    chance: float


def measure_of(task: Task) -> Measure:
    if task.label.per:
        return Measure("map_at_10", "MAP@10", 0.0)
    return Measure("roc_auc", "AUC", 0.5) if task.is_binary else Measure("r2", "R²", 0.0)


def model_name(model: str) -> str:
    return _MODELS.get(model, model.replace("_", " "))


def capitalised(words: str) -> str:
    return words[:1].upper() + words[1:]
