from dataclasses import replace

import numpy as np
import pytest
from learning.simulated import metric, table, task, usual_log_odds, week

from landmark.learning.data import History
from landmark.learning.procedure import Procedure
from landmark.learning.studies import ablation, backtest_fold, folds, lookback
from landmark.learning.training import train


def as_at(data, now):
    versions = data.label_versions[data.label_versions["label_available_at"] <= now]
    return replace(data, rows=data.rows[data.rows["as_of"] <= now], label_versions=versions, now=now)


def test_a_backtest_fold_is_a_build_at_its_origin():
    data = task(horizon_days=14)
    history = History(data)
    origin, rows = list(folds(history, data.now))[1]
    trial, served = backtest_fold(history, origin, rows)

    model = train(as_at(data, origin)).model
    for as_of in rows["as_of"].unique():
        tonight = as_at(data, as_of)
        recent = replace(tonight, rows=tonight.rows[tonight.rows["as_of"] >= model.level_rows_from(as_of)])
        scores = model.predict(data.rows[data.rows["as_of"] == as_of], model.level(recent, as_of))["score"]
        assert scores.to_pylist() == list(trial.scores[served][rows["as_of"] == as_of])


def test_ablation_finds_the_families_that_matter():
    data = task(log_odds=lambda rows: rows["views_7d"] - 2.5)
    rows = ablation(Procedure.decide(History(data), data.now))
    changes = {row["variant"]: row for row in rows if row["metric"] == "roc_auc_change"}
    assert changes["without usage"]["upper"] < -0.1
    assert abs(changes["without relationship"]["value"]) < 0.01


@pytest.mark.parametrize(
    ("column", "mean", "shortest"), [("views_7d", 1, "28 days"), ("views_91d", 13, "91 days")]
)
def test_the_shortest_look_back_that_ties_is_recommended(column, mean, shortest):
    data = task(log_odds=lambda rows: (rows[column] - mean) / np.sqrt(mean) - 1.5, families=["usage"])
    procedure = Procedure.decide(History(data), data.now)
    rows = list(lookback(procedure))
    assert {row["variant"] for row in rows if row["is_recommended"]} == {shortest}
    assert {row["row_count"] for row in rows} == {len(procedure.split.development) // 2}


def test_the_level_follows_a_change_that_labels_have_shown():
    data = task(customers=500, log_odds=lambda rows: usual_log_odds(rows) + (rows["week"] >= 24))
    periods = table(train(data), "periods").set_index("period_start")
    error = periods["actual"] - periods["predicted"]
    assert error[week(24)] > 0.1
    assert abs(error[week(27) :].mean()) < 0.035


def test_the_level_expects_last_years_peak_before_any_label_shows_it():
    def peak(rows):
        return usual_log_odds(rows) + 1.2 * np.exp(-0.5 * ((rows["week"] % 52 - 20) / 3) ** 2)

    training = train(
        task(customers=300, weeks=range(76), horizon_days=42, log_odds=peak, test_from=str(week(70)))
    )
    periods = table(training, "periods").query("split == 'test'")
    assert periods["actual"].mean() > 0.28
    assert periods["predicted"].mean() == pytest.approx(periods["actual"].mean(), abs=0.05)
    assert metric(training, "ece") < 0.05
