"""An R-learner (Nie and Wager): trees that predict how much a contact changes each customer's outcome.

An experiment is a frame with a row per customer: `customer_id`, `as_of`, `outcome`, `is_treated` and `holdout_share`.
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
# A test that is tried again on every build passes in the end by chance. So it is tried only at these sizes, and at
# each by a margin that keeps the chance of ever passing, with no effect to find, under about 5%.
_LOOKS = (200 * 1.5 ** np.arange(16)).astype(int)
_STANDARD_ERRORS = 2.75


def fit_uplift(experiment: pd.DataFrame, features: pd.DataFrame, catalog: pd.DataFrame) -> tuple[Trees, Qini]:
    """The model of all rows, and the Qini curve of the earliest customers, up to the last size at which it is tested."""
    experiment = experiment.assign(
        draw=pd.util.hash_array(experiment["customer_id"].to_numpy(object))
    ).sort_values(["as_of", "draw"])
    size = max(_LOOKS[len(experiment) >= _LOOKS], default=len(experiment))
    features = features.loc[experiment.index]
    return _fit(experiment, features, catalog), _curve(experiment[:size], features[:size], catalog)


def beats_random(curve: Qini) -> bool:
    return curve.coefficient > _STANDARD_ERRORS * (curve.upper - curve.lower) / (2 * 1.96)


def _curve(experiment: pd.DataFrame, features: pd.DataFrame, catalog: pd.DataFrame) -> Qini:
    """Of predictions for customers that their model never saw."""
    folds = np.arange(len(experiment)) % _FOLDS
    rank = np.empty(len(experiment))
    for fold in range(_FOLDS):
        is_unseen = folds == fold
        uplift = _fit(experiment[~is_unseen], features[~is_unseen], catalog).margin(features[is_unseen])
        # Ranked within the fold: its model's overall level is the mirror image of the fold's own luck.
        # Ties are broken by the draw, or the earliest customers would rank highest.
        rank[is_unseen] = np.argsort(np.lexsort((experiment["draw"][is_unseen], -uplift))) / len(uplift)
    columns = (experiment[name].to_numpy() for name in ("outcome", "is_treated", "holdout_share"))
    return qini(rank, *columns)


def _fit(experiment: pd.DataFrame, features: pd.DataFrame, catalog: pd.DataFrame) -> Trees:
    # XGBoost needs a column, even where no input varies.
    inputs = learn_inputs(features, catalog) or [Input("", "nothing")]
    types = ["q" if each.categories is None else "c" for each in inputs]
    outcome = experiment["outcome"].to_numpy(float)
    rows = xgb.DMatrix(
        encode(features, inputs), outcome, feature_types=types, enable_categorical=True, nthread=1
    )
    # Each half's outcomes are predicted from the other's. A model's own rows would hide part of the effect in its fit.
    surprise, is_odd = outcome.copy(), np.arange(len(outcome)) % 2 == 1
    for is_unseen in (is_odd, ~is_odd):
        seen, unseen = rows.slice(np.flatnonzero(~is_unseen)), rows.slice(np.flatnonzero(is_unseen))
        surprise[is_unseen] -= xgb.train(_PARAMETERS, seen, _ROUNDS).predict(unseen)

    dose = experiment["is_treated"].to_numpy(float) - (1 - experiment["holdout_share"].to_numpy())
    rows.set_info(label=surprise / dose, weight=dose**2 / np.mean(dose**2))
    return Trees(inputs, xgb.train(_PARAMETERS, rows, _ROUNDS), None, Growth(_ROUNDS, _DEPTH))
