from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from learning.simulated import NEVER, metric, redeclared, table, task, week

from landmark.learning.data import KEY, History
from landmark.learning.model import Model
from landmark.learning.survival import THIRDS, shares_by_median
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
    assert table(training, "tiers").empty
    assert (label > predictions["score_high"]).mean() == pytest.approx(0.1, abs=0.03)
    assert (label < predictions["score_low"]).mean() == pytest.approx(0.1 * is_signed, abs=0.03)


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


def with_lifetimes(data, days):
    """The score's label and the outcomes, both from each row's days to its outcome."""
    outcomes = data.rows[KEY].assign(outcome_at=data.rows["as_of"] + pd.to_timedelta(days, "D").as_unit("us"))
    versions = data.label_versions.assign(label=pd.Series(days < data.task.label_days, dtype=float))
    return with_outcomes(replace(data, label_versions=versions), outcomes)


def test_survival_finds_lifetimes_past_the_horizon_and_says_when_they_are_out_of_sight():
    data = task(predict=["survival"], label={"follow_up_days": 1000})
    mean_days = data.rows["country"].map({"DE": 20, "GB": 100, "US": 2000})
    training = train(with_lifetimes(data, np.random.default_rng(0).exponential(mean_days)))
    assert metric(training, "concordance", training.model.predictor) > 0.75
    told = Model.from_json(training.model.to_json()).predict(data.rows).to_pandas().groupby(mean_days)
    assert list(told["survival_days"].median()[:2]) == pytest.approx(
        [20 * np.log(2), 100 * np.log(2)], rel=0.2
    )
    assert told["survival_days"].count()[2000] == told["survival_exceeds_days"].count()[20] == 0
    assert 100 < told["survival_exceeds_days"].min()[2000] < 210


def test_medians_agree_with_the_score_and_are_met_by_half_under_a_falling_hazard():
    data = task(
        customers=400, weeks=range(40), horizon_days=28, predict=["survival"], label={"follow_up_days": 400}
    )
    days = (
        40
        * np.exp(-0.5 * data.rows["views_7d"].to_numpy())
        * np.random.default_rng(0).weibull(0.6, len(data.rows))
    )
    training = train(with_lifetimes(data, days))
    told = training.model.predict(data.rows).to_pandas()
    assert ((told["score"] > 0.5) == (told["survival_days"] < 28)).all()
    for third in THIRDS:
        assert metric(training, f"by_median_{third}", training.model.predictor) == pytest.approx(
            0.5, abs=0.06
        )


def test_medians_that_are_twice_too_long_show_in_their_calibration():
    days = np.random.default_rng(0).exponential(10, 3000)
    rows = pd.DataFrame(
        {"customer": range(3000), "weight": 1.0, "label": days.clip(max=40), "is_observed": days < 40}
    )
    shares = shares_by_median(rows, np.full(3000, 20 * np.log(2)))
    assert [each[0] for each in shares.values()] == pytest.approx([0.75] * 3, abs=0.04)
