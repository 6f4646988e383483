"""An R-learner (Nie and Wager): trees that predict how much a contact changes each customer's outcome.

An experiment is a frame with a row per customer: `customer_id`, `outcome`, `is_treated` and `holdout_share`.
The customers' features are a second frame with the same index, since a feature may have any of those names.
"""

import numpy as np
import pandas as pd
import xgboost as xgb

from landmark.campaigns.qini import Qini, qini
from landmark.learning.encoding import Input, encode, learn_inputs
from landmark.learning.trees import Growth, Trees

# Effects are far fainter than outcomes, so the trees are few and shallow.
_DEPTH = 2
_PARAMETERS = {"max_depth": _DEPTH, "eta": 0.1, "min_child_weight": 50, "max_bin": 32, "nthread": 1}
_ROUNDS = 30
_FOLDS = 5


def fit_uplift(experiment: pd.DataFrame, features: pd.DataFrame, catalog: pd.DataFrame) -> tuple[Trees, Qini]:
    """The model of all rows, and the Qini curve of predictions for customers that their model never saw."""
    experiment = experiment.sort_values("customer_id").sample(frac=1, random_state=0)
    features = features.loc[experiment.index]
    folds = np.arange(len(experiment)) % _FOLDS
    rank = np.empty(len(experiment))
    for fold in range(_FOLDS):
        is_unseen = folds == fold
        uplift = _fit(experiment[~is_unseen], features[~is_unseen], catalog).margin(features[is_unseen])
        # Ranked within the fold: its model's overall level is the mirror image of the fold's own luck.
        rank[is_unseen] = np.argsort(np.argsort(-uplift, kind="stable")) / len(uplift)
    columns = (experiment[name].to_numpy() for name in ("outcome", "is_treated", "holdout_share"))
    return _fit(experiment, features, catalog), qini(rank, *columns)


def _fit(experiment: pd.DataFrame, features: pd.DataFrame, catalog: pd.DataFrame) -> Trees:
    # XGBoost needs a column, even where no input varies.
    inputs = learn_inputs(features, catalog) or [Input("", "nothing")]
    types = ["q" if each.categories is None else "c" for each in inputs]
    outcome = experiment["outcome"].to_numpy(float)
    rows = xgb.DMatrix(
        encode(features, inputs), outcome, feature_types=types, enable_categorical=True, nthread=1
    )
    surprise = outcome - xgb.train(_PARAMETERS, rows, _ROUNDS).predict(rows)

    dose = experiment["is_treated"].to_numpy(float) - (1 - experiment["holdout_share"].to_numpy())
    rows.set_info(label=surprise / dose, weight=dose**2 / np.mean(dose**2))
    return Trees(inputs, xgb.train(_PARAMETERS, rows, _ROUNDS), None, Growth(_ROUNDS, _DEPTH))
