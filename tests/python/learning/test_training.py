import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from learning.simulated import metric, redeclared, table, task, usual_log_odds, week, with_input
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

from landmark.learning import challenge
from landmark.learning.challenge import compare
from landmark.learning.data import History
from landmark.learning.model import Model
from landmark.learning.procedure import Procedure
from landmark.learning.rules import fit_best_input
from landmark.learning.tables import PREDICTIONS, SCHEMAS
from landmark.learning.tiers import TIERS
from landmark.learning.training import train

DATA = task(customers=300, test_from=str(week(24).date()))


@pytest.fixture(scope="module")
def trained():
    with threadpool_limits(1):
        return train(DATA)


def test_it_comes_close_to_the_true_chances(trained):
    scores = table(trained, "test_scores").merge(DATA.rows, on=["customer_id", "as_of"])
    assert len(scores) == 6 * 300
    assert metric(trained, "roc_auc") == pytest.approx(roc_auc_score(scores["label"], scores["score"]))
    assert metric(trained, "roc_auc") > roc_auc_score(scores["label"], scores["chance"]) - 0.02
    assert (scores["score"] - scores["chance"]).abs().mean() < 0.035
    assert metric(trained, "roc_auc", "base_rate") == 0.5
    assert "XGBoost beats" in trained.message and "chance" not in trained.message
    drivers = table(trained, "importance").nlargest(3, "importance")["feature"]
    assert set(drivers) == {"views_7d", "country", "purchase_recency"}
    assert table(trained, "findings")["is_passed"].all()
    assert {name: each.schema for name, each in trained.tables.items()} == SCHEMAS


def test_tiers_are_sevenths_above_the_threshold_for_recall(trained):
    assert metric(trained, "recall") == pytest.approx(0.8, abs=0.05)
    scores = table(trained, "test_scores")
    expected = scores.groupby("as_of")["score"].sum()
    likely = scores[scores["tier"] != "Unlikely"].groupby("as_of")["score"].sum()
    assert (likely / expected).between(0.8, 0.805).all()
    tiers = table(trained, "tiers").query("split == 'test'")
    assert list(tiers["tier"]) == TIERS
    assert list(7 * tiers["share"][:3] / tiers["share"][:3].sum()) == pytest.approx([1, 2, 4], abs=0.06)
    assert tiers["lift"].is_monotonic_decreasing


def test_row_order_threads_and_columns_that_say_nothing_change_nothing(trained):
    data = with_input(with_input(DATA, "a_constant", 1.0), "an_empty_one", np.nan)
    shuffled = replace(
        data,
        rows=data.rows.sample(frac=1, random_state=0).assign(not_in_the_catalog=data.label_versions["label"]),
        label_versions=data.label_versions[::-1],
        catalog=data.catalog[::-1],
    )
    with threadpool_limits(2):
        assert train(shuffled).model.to_json() == trained.model.to_json()


def test_nothing_in_the_test_period_shapes_its_first_scores(trained):
    is_later = DATA.rows["as_of"] > week(24)
    data = with_input(DATA, "appears_later", DATA.rows["views_7d"].where(is_later))
    versions = data.label_versions
    flipped = versions.assign(
        label=versions["label"].mask(versions["as_of"] >= week(24), 1 - versions["label"])
    )
    other = train(replace(data, label_versions=flipped))
    assert other.model.threshold == trained.model.threshold
    before, after = (
        table(each, "test_scores").groupby("as_of")["score"].agg(list) for each in (trained, other)
    )
    assert before[week(24)] == after[week(24)]
    assert before[week(25)] != after[week(25)]


def test_a_stored_model_scores_alike_in_any_batch(trained):
    text = trained.model.to_json()
    stored = Model.from_json(text)
    rows = DATA.rows.head(4).assign(country=["FR", "ZA", None, "DE"], **DATA.rows[stored.inputs[1:]].iloc[0])
    together = stored.predict(pa.Table.from_pandas(rows), 0.1)
    assert together == trained.model.predict(rows, 0.1)
    assert together == pa.concat_tables(stored.predict(rows[each : each + 1], 0.1) for each in range(4))
    france, south_africa, _, germany = together["score"].to_pylist()
    assert france == south_africa != germany
    assert stored.to_json() == text
    assert stored.predict(rows[:0]).schema == PREDICTIONS
    assert stored.predict(rows[[]])["score"].null_count == 0
    with pytest.raises(ValueError, match="newer Landmark"):
        Model.from_json(json.dumps(json.loads(text) | {"format_version": 3}))


def test_reasons_are_in_the_catalogs_words(trained):
    row = DATA.rows.head(1).assign(views_7d=4.0, country="US", purchase_recency=60.0)
    (reasons,) = trained.model.predict(row).to_pylist()
    assert reasons["reason_1"] == "views in the last 7 days: 4 (raises the score)"
    assert "country: US (lowers the score)" in (reasons["reason_2"], reasons["reason_3"])


def test_the_reference_describes_recent_inputs(trained):
    inputs = trained.model.reference["inputs"]
    assert inputs["purchase_recency"]["shares"] == pytest.approx([0.1] * 10, abs=0.01)
    assert inputs["purchase_recency"]["edges"][4] == pytest.approx(60 * np.log(2), rel=0.15)
    assert sorted(inputs["country"]["seen"]) == ["DE", "GB", "US"]


def test_a_baseline_serves_where_xgboost_adds_nothing():
    data = task(log_odds=lambda rows: 2 - np.log1p(rows["purchase_recency"]))
    training = train(data)
    assert training.model.predictor in ("recency", "rfm_logistic", "best_input")
    assert "XGBoost beats" not in training.message
    model = Model.from_json(training.model.to_json())
    (reasons,) = model.predict(data.rows.head(1).assign(purchase_recency=0.5)).to_pylist()
    assert reasons["reason_1"] == "last order under a day ago (raises the score)"


def test_with_no_usable_input_the_base_rate_serves():
    training = train(task(weeks=range(10), families=["billing"]))
    assert training.model.predictor == "base_rate"
    assert "No input varies" in training.message and "no better than chance" in training.message
    assert training.model.predict(DATA.rows.head(1))["score"][0].as_py() == pytest.approx(0.15, abs=0.02)


def test_one_percent_of_positives_is_learned_and_sampling_weights_keep_the_rate():
    data = task(customers=1000, log_odds=lambda rows: usual_log_odds(rows) - 2.4)
    weight = np.where(data.rows["customer_id"] < "0500", 3.0, 1.0)
    label = data.label_versions["label"].where((weight == 1) | (data.rows["views_91d"] % 2 == 0), 0.0)
    training = train(
        replace(
            data, rows=data.rows.assign(weight=weight), label_versions=data.label_versions.assign(label=label)
        )
    )
    rate = np.average(label, weights=weight)
    assert rate < 0.9 * label.mean() < 0.015
    assert np.mean(training.model.predict(data.rows)["score"]) == pytest.approx(rate, rel=0.05)
    assert metric(training, "roc_auc") > 0.68


def test_indeterminate_rows_are_counted_and_scored_but_not_learned():
    data = task(weeks=range(15))
    is_grey = data.rows["customer_id"] < "0020"
    versions = data.label_versions.assign(
        is_indeterminate=is_grey, label=data.label_versions["label"].mask(is_grey)
    )
    training = train(replace(data, label_versions=versions))
    refit = table(training, "splits").set_index("split").loc["refit"]
    assert (refit["row_count"], refit["indeterminate_count"]) == (180 * 15, 20 * 15)
    grey = table(training, "test_scores").query("is_indeterminate")
    assert len(grey) == 20 * 3 and grey["score"].notna().all() and grey["label"].isna().all()


def test_training_on_the_holdout_estimates_untreated_risk():
    data = task(
        customers=400, weeks=range(12), log_odds=lambda rows: np.where(rows["customer_id"] < "0200", -2, 0)
    )
    is_treated = data.rows["customer_id"] >= "0200"  # half of them while held out of another campaign
    data = replace(
        data, rows=data.rows.assign(is_held_out=data.rows["customer_id"] < "0300", is_treated=is_treated)
    )
    mixed, untreated = (train(redeclared(data, train_on=on)).model for on in ("all", "holdout"))
    assert (mixed.treated_share, untreated.treated_share) == (0.5, 0)
    assert np.mean(untreated.predict(data.rows)["score"]) == pytest.approx(0.12, abs=0.02)


def test_a_challenger_must_be_no_worse_on_rows_new_to_both(trained):
    champion = train(task(customers=300, now=week(22))).model
    fair = compare(trained, champion)
    assert fair.is_no_worse and "1,200 rows that neither learned from" in fair.detail
    blinded = train(redeclared(DATA, families=["purchases"]))
    assert not compare(blinded, champion).is_no_worse
    assert "No label is of a snapshot that is new" in compare(blinded, trained.model).detail


@pytest.mark.parametrize("keys", [{}, {"test_from": "2030-01-01"}], ids=["with a test", "with none"])
def test_under_a_long_horizon_the_comparison_is_purged_and_the_newer_can_lose(keys, monkeypatch):
    def shop(now, **more):
        return task(customers=300, weeks=range(44), horizon_days=56, now=week(now), **keys, **more)

    champion, blinded = train(shop(48)).model, train(shop(52, families=["purchases"]))
    seen, compare_on = [], challenge._on
    monkeypatch.setattr(challenge, "_on", lambda *given: seen.append(given) or compare_on(*given))
    outcome = compare(blinded, champion)
    assert not outcome.is_no_worse and "a refit of each" in outcome.detail
    held, _, earlier, *_ = seen[0]
    assert earlier["label_end"].max() <= held["as_of"].min()
    assert compare(train(shop(52)), champion).is_no_worse


def test_one_input_that_says_all_is_a_rule_that_xgboost_does_not_beat():
    training = train(task(log_odds=lambda rows: -12 + 4 * np.log1p(rows["views_91d"])))
    assert 'adds nothing measurable over "views in the last 91 days" alone' in training.message
    assert training.model.predictor == "best_input"
    stored = Model.from_json(training.model.to_json())
    assert (
        stored.predict(DATA.rows.head(1).assign(views_91d=30.0))["reason_1"][0]
        .as_py()
        .startswith("views in the last 91")
    )


def test_a_baseline_at_chance_is_not_quoted_as_beaten():
    training = train(
        task(log_odds=lambda rows: -2 + 3 * (abs(rows["views_91d"] - 13) < 2) * (rows["country"] != ""))
    )
    assert training.message.endswith("No simple rule does better than chance.")


def test_an_input_that_only_marks_a_date_is_dropped():
    data = with_input(DATA, "clicks_value", np.where(DATA.rows["week"] < 8, np.nan, 0.0), "usage", "sum")
    data = with_input(data, "rare_flag", (DATA.rows.index == 5) * 1.0, "usage", "count")
    kept = set(Procedure.decide(History(data), data.now).catalog["feature"])
    assert set(data.catalog["feature"]) - kept == {"clicks_value"}


def test_a_number_follows_a_change_of_level_and_its_bias_is_measured():
    data = task(
        customers=400, weeks=range(40), label={"event": "view", "agg": "sum"}, test_from=str(week(28).date())
    )
    spend = np.random.default_rng(0).gamma(1, 1 + 5 * data.rows["views_7d"]) * np.where(
        data.rows["week"] < 28, 1, 0.5
    )
    training = train(replace(data, label_versions=data.label_versions.assign(label=spend)))
    weeks = table(training, "periods").query("split == 'test'")
    ratios = (weeks["predicted"] / weeks["actual"]).to_numpy()
    assert ratios[0] > 1.6 and ratios[-6:].mean() == pytest.approx(1, abs=0.12)
    bias = (
        table(training, "metrics").query("is_served and split == 'test' and metric == 'bias'")["value"].item()
    )
    assert bias == pytest.approx(weeks["predicted"].sum() / weeks["actual"].sum() - 1)


def test_the_best_single_input_is_found_among_hundreds_that_correlate_more():
    """One wild value hides it from any correlation, and takes nothing from how it ranks."""
    label, random = DATA.label_versions["label"].to_numpy(), np.random.default_rng(0)
    data = replace(DATA, rows=DATA.rows.iloc[: len(label)])
    columns = {f"weak_{n}": 0.5 * label + random.normal(size=len(label)) for n in range(220)}
    columns["strong"] = np.where(
        np.arange(len(label)) == label.argmax(), 1e30, 1 + label + random.random(len(label))
    )
    catalog = pd.DataFrame(
        {"feature": list(columns), "data_type": "number", "description": "", "ceiling": np.inf}
    )
    rows = pd.concat([data.rows, pd.DataFrame(columns, data.rows.index)], axis="columns")
    history = History(replace(data, rows=rows, catalog=catalog))
    assert fit_best_input(history, catalog, history.labelled(history.now)).inputs[0].name == "strong"
