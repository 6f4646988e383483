from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from learning.simulated import NEVER, table, task, week

from landmark.learning import audit
from landmark.learning.data import History
from landmark.learning.splits import plan_split
from landmark.learning.training import train


def split_of(data):
    return plan_split(History(data), data.now)


def span(sample):
    return sample["as_of"].min(), sample["as_of"].max()


def uses(split):
    return [audit.Use("validation", split.train, split.train_cutoff, split.validation)]


def test_each_block_stops_a_horizon_before_the_next():
    split = split_of(task(weeks=range(40), horizon_days=28, test_from=str(week(32).date())))
    assert span(split.train) == (week(0), week(19))
    assert span(split.validation) == (week(23), week(28))
    assert span(split.development) == (week(0), week(28))
    assert audit.check_split(uses(split)).is_passed


def test_the_default_test_is_the_last_eight_mature_weeks():
    assert split_of(task(weeks=range(60), now=week(55))).test_from == week(47)


def test_an_18_month_horizon_still_gets_a_purged_test():
    split = split_of(task(customers=40, weeks=range(130), horizon_days=548))
    assert split.development["label_end"].max() <= split.test_from <= week(129)
    assert split.is_by_customer
    assert not set(split.train["customer"]) & set(split.validation["customer"])
    assert audit.check_split(uses(split)).is_passed


def test_three_mailings_are_train_validation_and_test():
    split = split_of(task(customers=400, weeks=[0, 12, 24], horizon_days=70))
    assert (span(split.train), span(split.validation)) == ((week(0), week(0)), (week(12), week(12)))
    assert split.test_from == week(24)


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (task(customers=600, weeks=[0]), "too short for a test period"),
        (task(weeks=range(8), test_from="2030-01-01"), "(2030-01-01) on have matured"),
    ],
)
def test_with_no_test_rows_it_trains_and_says_so(data, words):
    training = train(data, ["backtest"])
    assert training.status == "trained"
    assert words in training.message
    assert table(training, "test_scores").empty
    assert set(table(training, "metrics")["split"]) == {"validation"}


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (task(log_odds=lambda rows: -99), "0 positive and 6,000 negative"),
        (task(customers=2), "at least 25 of each"),
        (task(customers=0, now=week(3)), "Nobody was eligible"),
        (task(horizon_days=300, now=week(30), label={"event": "view"}), "matures 300 days after"),
        (task(test_from="2023-01-02"), "Move `test_from` later"),
        (task(train_on="holdout"), "in a randomised holdout"),
    ],
)
def test_too_little_data_says_what_is_needed(data, words):
    training = train(data)
    assert (training.status, training.model) == ("needs_data", None)
    assert words in training.message
    assert not any(len(each) for each in training.tables.values())


def test_a_revised_label_is_learned_as_it_stood():
    data = task(test_from=str(week(24).date()))
    versions = data.label_versions
    is_revised = (versions["as_of"] == week(22)) & (versions["label"] == 0)
    revised = versions[is_revised].assign(label=1.0, label_available_at=week(25))
    versions = versions.assign(label_superseded_at=np.where(is_revised, week(25), NEVER))
    history = History(replace(data, label_versions=pd.concat([versions, revised])))

    split = plan_split(history, data.now)
    assert list(split.development["label"]) == list(split_of(data).development["label"])
    assert history.labelled(data.now).loc[lambda rows: rows["as_of"] == week(22)]["label"].all()

    hindsight = history.labelled(data.now).loc[lambda rows: rows["as_of"] < week(24)]
    assert not audit.check_maturity(
        history, [audit.Use("the test", hindsight, week(24), hindsight[:0])]
    ).is_passed


def test_a_random_split_is_caught(monkeypatch):
    def at_random(history, now):
        split = plan_split(history, now)
        is_held = np.random.default_rng(0).random(len(split.development)) < 0.2
        return replace(split, train=split.development[~is_held], validation=split.development[is_held])

    monkeypatch.setattr("landmark.learning.procedure.plan_split", at_random)
    finding = table(train(task(weeks=range(10))), "findings").set_index("check_name").loc["temporal_split"]
    assert not finding["is_passed"]
    assert "saw the period" in finding["detail"]


def test_an_immature_label_is_caught():
    data = task(weeks=range(14), horizon_days=14)
    versions = data.label_versions
    early = versions["label_available_at"].mask(
        versions["label"] == 1, versions["as_of"] + pd.Timedelta(days=1)
    )
    training = train(replace(data, label_versions=versions.assign(label_available_at=early)))
    assert not table(training, "findings").set_index("check_name").loc["mature_labels", "is_passed"]
