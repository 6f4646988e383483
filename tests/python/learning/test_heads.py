from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from learning.simulated import NEVER, metric, redeclared, table, task, week

from landmark.learning.data import KEY, History
from landmark.learning.training import train

DAY = pd.Timedelta(days=1)


def test_days_until_and_value_beat_their_constants():
    data = task(predict=["days_until", "value"])
    training = train(data)
    assert metric(training, "days_until_mae") < 0.85 * metric(training, "days_until_mae", "constant")
    assert metric(training, "value_rmse") < 0.9 * metric(training, "value_rmse", "constant")
    predictions = training.model.predict(data.rows).to_pandas()
    assert predictions["days_until"].between(0, 7).all()
    assert predictions["expected_value"].mean() == pytest.approx(
        data.label_versions["outcome_value"].mean(), rel=0.05
    )


@pytest.mark.parametrize("valued_customers", ["0000", "0100"])
def test_value_is_learned_only_from_outcomes_that_have_one(valued_customers):
    data = task(weeks=range(8), predict=["value"])
    value = np.where(data.label_versions["customer_id"] < valued_customers, 50, np.nan)
    model = train(replace(data, label_versions=data.label_versions.assign(outcome_value=value))).model
    (row,) = model.predict(data.rows.head(1)).to_pylist()
    assert row["expected_value"] == (None if np.isnan(value).all() else pytest.approx(50 * row["score"]))


@pytest.mark.parametrize("is_signed", [True, False])
def test_a_numeric_target_may_be_negative_or_mostly_zero(is_signed):
    data = task(label={"agg": "sum"})
    noise = np.random.default_rng(0).normal(size=len(data.rows))
    label = noise - 2 * data.rows["views_7d"] if is_signed else data.label_versions["outcome_value"]
    training = train(replace(data, label_versions=data.label_versions.assign(label=label)))
    predictions = training.model.predict(data.rows).to_pandas()
    assert metric(training, "r2") > (0.75 if is_signed else 0.05)
    assert predictions["score"].mean() == pytest.approx(label.mean(), rel=0.01)
    assert (predictions["score"].min() < 0) == is_signed
    assert predictions["is_likely"].isna().all() and table(training, "tiers").empty


def with_outcomes(data, outcomes):
    defaults = {"known_from": outcomes["outcome_at"], "known_until": NEVER, "is_indeterminate": False}
    recorded = pd.Series(pd.date_range(week(0), data.now))
    watermarks = pd.DataFrame({"recorded_at": recorded, "complete_through": recorded - 2 * DAY})
    return replace(data, outcomes=outcomes.assign(**defaults | dict(outcomes)), watermarks=watermarks)


def test_survival_is_censored_at_the_watermark_as_it_stood():
    data = task(customers=5, weeks=[0], now=week(9), predict=["survival"], label={"follow_up_days": 100})
    outcomes = data.rows[KEY][:4].assign(
        outcome_at=week(0) + DAY * np.array([10, 10, 27, 5]),
        known_from=week(0) + DAY * np.array([10, 40, 27, 5]),
        is_indeterminate=[False, False, False, True],
    )
    history = History(with_outcomes(data, outcomes))
    early, late = history.followed(week(4)), history.followed(week(9))
    assert list(early["label"]) == [10, 26, 26, 5, 26]
    assert list(early["is_observed"]) == [True, False, False, False, False]
    assert list(late["label"]) == [10, 10, 27, 5, 61]
    assert list(late["is_observed"]) == [True, True, True, False, False]
    data = redeclared(data, label={"event": "purchase", "horizon_days": 7, "follow_up_days": 20})
    assert list(History(with_outcomes(data, outcomes)).followed(week(9))["label"]) == [10, 10, 20, 5, 20]


def test_survival_finds_lifetimes_longer_than_most_follow_up():
    data = task(predict=["survival"], label={"follow_up_days": 1000})
    mean_days = np.where(data.rows["country"] == "DE", 40, 300)
    lifetime = pd.to_timedelta(np.random.default_rng(0).exponential(mean_days), "D").as_unit("us")
    training = train(with_outcomes(data, data.rows[KEY].assign(outcome_at=data.rows["as_of"] + lifetime)))
    assert metric(training, "concordance") > 0.68
    assert metric(training, "concordance", "constant") == pytest.approx(0.5)
    medians = training.model.predict(data.rows).to_pandas()["survival_days"].groupby(mean_days).median()
    assert list(medians) == pytest.approx(list(np.log(2) * medians.index), rel=0.2)
