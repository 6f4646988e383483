"""Models of repeat buying, and the forecasts that they give from a short history."""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from learning.simulated import NEVER, metric, table, task, week

from landmark.learning import bgnbd
from landmark.learning.buying import fit_buying
from landmark.learning.data import KEY, History, TaskData
from landmark.learning.model import Model
from landmark.learning.pareto import GammaGamma, ParetoNBD
from landmark.learning.training import train
from landmark.plan.outcome_history import OutcomeHistory
from landmark.plan.tasks import Task


def test_the_fits_give_the_published_cdnow_parameters():
    files = list(
        Path(sys.prefix).glob(
            "lib/python*/site-packages/lifetimes/datasets/cdnow_customers_summary_with_*.csv"
        )
    )
    if not files:
        pytest.skip("the `examples` extra is not installed")
    rows = pd.read_csv(files[0])
    summary, ones = (
        np.column_stack([rows["x"] + 1, 7 * (rows["T"] - rows["t_x"]), 7 * rows["T"]]),
        np.ones(len(rows)),
    )
    assert bgnbd.fit(summary, ones) == pytest.approx([0.243, 4.414, 0.793, 2.426], rel=0.01)
    assert list(vars(ParetoNBD.fit(summary, ones)).values()) == pytest.approx(
        [0.553, 10.578, 0.606, 11.671], rel=0.01
    )
    repeats = rows[rows["x"] > 0]
    amounts = GammaGamma.fit(
        repeats["x"].to_numpy(), (repeats["x"] * repeats["zbar"]).to_numpy(), ones[: len(repeats)]
    )
    assert list(vars(amounts).values()) == pytest.approx([6.25, 3.74, 15.44], rel=0.01)


def test_a_daily_buyer_overflows_nothing():
    alive = ParetoNBD(0.5, 10, 0.6, 12).alive(
        np.array([[3000, 1, 3650], [3000, 60, 3650], [1, 0, 0], [np.nan] * 3])
    )
    assert alive[:3] == pytest.approx([1, 0, 1], abs=0.001) and np.isnan(alive[3])


@pytest.fixture(scope="module")
def orders():
    """By Pareto/NBD's own rules, from customers who join in the first 20 weeks. `left` is the day on which each leaves."""
    random, size = np.random.default_rng(0), 1500
    joined, rate = random.uniform(0, 140, size), random.gamma(1.2, 1 / 30, size)
    left = joined + random.exponential(1 / random.gamma(1, 1 / 400, size))
    day = np.arange(600)
    buys = (day >= joined[:, None]) & (day < left[:, None]) & (random.random((size, 600)) < rate[:, None])
    buys[np.arange(size), joined.astype(int)] = True
    who, when = np.nonzero(buys)
    value = random.gamma(5, 8, size)[who] * random.gamma(4, 0.25, len(who))
    return pd.DataFrame({"customer": who, "day": when + 0.5, "value": value, "left": left[who]})


def young_shop(orders, weeks=26, **label):
    """Its snapshots, and no label at all."""
    declared = Task.declared("ahead", {"population": {"has": "purchase"}, "label": label})
    past, parts = OutcomeHistory.of(declared), []
    for number in range(1, weeks + 1):
        known = orders[orders["day"] < 7 * number].groupby("customer")
        columns = [
            known.size(),
            7 * number - known["day"].max(),
            7 * number - known["day"].min(),
            known["value"].sum(),
        ]
        rows = pd.DataFrame(
            dict(zip([*past.summary, past.total or "spend"], columns, strict=True)), dtype=float
        )
        parts.append(
            rows.assign(customer_id=rows.index.astype(str), episode_id="", as_of=week(number), weight=1.0)
        )
    names = list(parts[0])[:4]
    if past.last_period:  # The history is shorter than that period.
        parts, names = (
            [each.assign(**{past.last_period: each[past.total]}) for each in parts],
            [*names, past.last_period],
        )
    catalog = pd.DataFrame({"feature": names}).assign(
        family="purchases", aggregate="count", window_days=None, data_type="number", description="its past"
    )
    return TaskData(
        declared, catalog, pd.concat(parts), task(customers=0, now=week(3)).label_versions, week(weeks)
    )


def ahead(orders, data, days):
    """The newest rows, and what each spent in the days after them."""
    rows = data.rows[data.rows["as_of"] == data.now]
    later = orders[orders["day"].between(182, 182 + days)]
    return rows, later.groupby("customer")["value"].sum().reindex(rows.index, fill_value=0).to_numpy()


def test_a_year_s_value_from_six_months(orders):
    data = young_shop(orders, event="purchase", agg="sum", horizon_days=365)
    training = train(data)
    rows, spent = ahead(orders, data, 365)
    told = Model.from_json(training.model.to_json()).predict(rows).to_pandas()

    assert told["score"].sum() == pytest.approx(spent.sum(), rel=0.15)
    assert np.corrcoef(told["score"], spent)[0, 1] > 0.6
    assert 0.06 < (spent > told["score_high"]).mean() < 0.15 and (told["score_low"] <= told["score"]).all()
    is_there = orders.groupby("customer")["left"].first()[rows.index] > 182
    assert told["probability_alive"].mean() == pytest.approx(is_there.mean(), abs=0.08)
    assert told["reason_1"].notna().all()

    assert (
        "Over the 91 days from 2023-04-03" in training.message
        and "274 days are extrapolation" in training.message
    )
    before = orders[orders["day"] < 91]["value"].sum()
    assert 1 + metric(training, "bias", "last_period") == pytest.approx(
        before / table(training, "test_scores")["label"].sum(), rel=0.02
    )
    assert table(training, "splits").set_index("split").loc["test", "horizon_days"] == 91
    assert table(training, "test_scores")["label"].sum() == pytest.approx(
        orders[orders["day"].between(91, 182) & (orders.groupby("customer")["day"].transform("min") < 91)][
            "value"
        ].sum()
    )


def test_trees_keep_the_total_and_move_nobody_far(orders):
    data = young_shop(orders, event="purchase", agg="sum", horizon_days=365)
    model, (rows, _) = train(data).model, ahead(orders, data, 365)
    plain, moved = np.exp(model.buying.margin(rows)), model.scorer.score(rows)
    assert model.predictor == "pareto_xgboost" and moved.sum() == pytest.approx(plain.sum())
    assert 0.05 < np.abs(moved - plain).max() / plain.mean() <= 0.25 + 1e-9


def test_nothing_after_the_test_s_start_shapes_its_scores(orders):
    richer = orders.assign(value=orders["value"] * np.where(orders["day"] > 91, 3, 1))
    one, other = (
        train(young_shop(each, event="purchase", agg="sum", horizon_days=365)) for each in (orders, richer)
    )
    assert table(one, "test_scores")["score"].tolist() == table(other, "test_scores")["score"].tolist()
    assert metric(other, "bias", other.model.predictor) < -0.5


@pytest.mark.parametrize("outcome", ["event", "absent"])
def test_a_young_shop_gets_chances_too(orders, outcome):
    data = young_shop(orders, **{outcome: "purchase"}, horizon_days=200)
    training = train(data)
    rows, spent = ahead(orders, data, 200)
    assert training.model.predictor == "pareto_nbd" and metric(training, "roc_auc", "pareto_nbd") > 0.68
    assert np.mean(training.model.predict(rows)["score"]) == pytest.approx(
        ((spent > 0) == (outcome == "event")).mean(), abs=0.05
    )


def test_a_few_weeks_or_a_few_buyers_are_still_too_little(orders):
    label = {"event": "purchase", "agg": "sum", "horizon_days": 365}
    assert train(young_shop(orders, weeks=10, **label)).status == "needs_data"
    assert train(young_shop(orders[orders["customer"] < 40], **label)).status == "needs_data"
    data = young_shop(orders, **label)
    assert train(replace(data, catalog=data.catalog[1:])).status == "needs_data"


def test_a_failed_test_is_reported_even_where_trees_came_too_late_for_it(orders):
    few = orders[orders["customer"] < 250]
    collapsed = few.assign(value=few["value"] * np.where(few["day"] > 91, 0.1, 1))
    training = train(young_shop(collapsed, event="purchase", agg="sum", horizon_days=365))
    assert "too high" in training.message and "no better than chance" in training.message


def test_refunds_leave_the_interval_wide_enough_for_large_customers(orders):
    signed = orders.assign(
        value=orders["value"] * np.where(np.random.default_rng(0).random(len(orders)) < 0.12, -1, 1)
    )
    data = young_shop(signed, event="purchase", agg="sum", horizon_days=365)
    rows, spent = ahead(signed, data, 365)
    told = train(data).model.predict(rows).to_pandas().assign(spent=spent).nlargest(150, "score")
    assert told["spent"].between(told["score_low"], told["score_high"]).mean() > 0.65


def test_held_out_customers_shape_no_model_of_buying(orders):
    def fitted(rows):
        history = History(young_shop(rows, event="purchase", agg="sum", horizon_days=365))
        learned = history.keys[history.keys["customer_id"].astype(int) % 2 == 0]
        return fit_buying(history.without_held_out(learned), history.catalog, history.now)

    assert fitted(orders) == fitted(
        orders.assign(value=orders["value"] * np.where(orders["customer"] % 2, 5, 1))
    )


@pytest.mark.parametrize(
    ("keys", "is_answered"),
    [
        ({"population": {"has": "purchase", "within_days": 90}}, True),
        ({"population": {"has": "email_open", "within_days": 90}}, False),
        ({"population": {"has": "purchase", "within_days": 14}, "every": "month"}, False),
        ({"population": {"has": "view", "lacks": "purchase"}}, False),
    ],
)
def test_only_a_population_that_keeps_its_buyers_is_forecast(keys, is_answered):
    label = {"event": "purchase", "agg": "sum", "horizon_days": 365}
    assert Task.declared("value", keys | {"label": label}).is_about_buying == is_answered


def test_a_population_of_the_recently_active_gives_the_same_model(orders):
    data = young_shop(orders, event="purchase", agg="sum", horizon_days=365)
    recent = replace(data, rows=data.rows[data.rows[OutcomeHistory.of(data.task).recency] < 30])
    whole, active = (fit_buying(History(each), data.catalog, data.now).visits for each in (data, recent))
    assert vars(active) == pytest.approx(vars(whole), rel=0.01)


def test_the_forecast_serves_on_while_the_first_labels_cannot_be_tested(orders):
    data = young_shop(orders, event="purchase", horizon_days=160)
    rows = data.rows[data.rows["as_of"] <= week(3)]
    end = rows["as_of"] + pd.Timedelta(days=160)
    labels = rows[KEY].assign(
        label=rows.index % 2 * 1.0, is_indeterminate=False, duration=1.0, outcome_value=1.0,
        label_end=end, label_available_at=end, label_superseded_at=NEVER,
    )  # fmt: skip
    assert len(labels) > 200 and train(replace(data, label_versions=labels)).model.predictor == "pareto_nbd"


@pytest.mark.parametrize(("labelled_count", "is_forecast"), [(40, True), (400, False)])
def test_the_labels_of_a_few_customers_do_not_replace_a_forecast(
    orders, monkeypatch, labelled_count, is_forecast
):
    monkeypatch.setattr("landmark.learning.short_history.Forecast.has_passed", False)
    data = young_shop(orders, event="purchase", agg="sum", horizon_days=365)
    first = data.rows[data.rows["as_of"] == week(12)].head(labelled_count)
    labels = task(customers=labelled_count, weeks=[12]).label_versions.assign(
        **{name: first[name].to_numpy() for name in KEY}, label=np.arange(labelled_count, dtype=float)
    )
    assert ("too short to learn from" in train(replace(data, label_versions=labels)).message) == is_forecast
