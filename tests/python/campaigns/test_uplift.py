import math
import runpy

import numpy as np
import pandas as pd
import pytest
from harness import ROOT, outside_data

from landmark.campaigns.qini import qini
from landmark.campaigns.uplift import beats_random, fit_uplift

CATALOG = pd.DataFrame(
    {"feature": ["keen", "open"], "data_type": "number", "description": "", "ceiling": math.inf}
)


def experiment(effect, seed=0, count=4000):
    """`keen` customers buy anyway; only `open` ones gain `effect`. The holdout's share changed half-way."""
    random = np.random.default_rng(seed)
    rows = pd.DataFrame(
        {"customer_id": range(count), "keen": random.random(count), "open": random.random(count)}
    )
    rows["holdout_share"] = np.where(rows.keen > 0.5, 0.2, 0.5)
    rows["is_treated"] = random.random(count) >= rows.holdout_share
    chance = 0.5 * rows.keen + effect * rows.is_treated * (rows.open > 0.5)
    return rows.assign(as_of=rows.index // 100, outcome=(random.random(count) < chance).astype(float))


def fit(rows):
    return fit_uplift(rows, rows[CATALOG.feature], CATALOG)


def test_the_model_finds_who_is_moved_not_who_buys():
    model, curve = fit(experiment(0.3, count=8000))
    uplift = model.margin(pd.DataFrame({"keen": [0.2, 0.8, 0.2, 0.8], "open": [0.8, 0.8, 0.2, 0.2]}))
    assert uplift == pytest.approx([0.3, 0.3, 0, 0], abs=0.08)
    assert beats_random(curve)
    assert curve.gains[-1] == pytest.approx(0.15 * curve.customer_count, rel=0.2)


def test_the_gate_is_tried_again_only_once_the_experiment_has_grown_by_half():
    rows = experiment(0, count=1600)
    tried = [fit(rows[:count])[1] for count in (1100, 1500, 1600)]
    assert [each.customer_count for each in tried] == [1012, 1012, 1518]
    assert tried[0].coefficient == tried[1].coefficient != tried[2].coefficient


def test_without_an_effect_the_gate_stays_shut_as_the_experiment_grows():
    rows = [experiment(0, seed, 1100) for seed in range(6)]
    assert not any(beats_random(fit(each[:count])[1]) for each in rows for count in (500, 700, 1100))


def test_row_order_changes_nothing():
    rows = experiment(0.3, count=1000)
    (model, curve), (again, curve_again) = fit(rows), fit(rows[::-1])
    assert model.to_dict() == again.to_dict()
    assert curve.lower == curve_again.lower


def test_inputs_that_never_vary_give_no_usable_model():
    _, curve = fit(experiment(0.3, count=1000).assign(keen=1.0, open=np.nan, holdout_share=0.35))
    assert not beats_random(curve)


def test_the_qini_curve_of_a_perfect_ranking():
    # The first quarter buy if and only if they are contacted; nobody else buys.
    rank, is_treated = (np.arange(400) + 0.5) / 400, np.arange(400) % 2 == 0
    curve = qini(rank, (rank < 0.25) & is_treated, is_treated, np.full(400, 0.5))
    assert curve.gains == pytest.approx([0, 20, 40, 60, 80] + [100] * 16)
    assert curve.random_gains[10] == pytest.approx(50)


def test_hillstrom():
    customers = pd.read_parquet(outside_data("hillstrom") / "hillstrom.parquet")
    results = runpy.run_path(ROOT / "benchmarks" / "uplift.py")["compare"](customers)
    assert results.visit_rate.round(4).to_dict() == {"Mens E-Mail": 0.1828, "Womens E-Mail": 0.1514}
    assert set(results.control_visit_rate.round(4)) == {0.1062}
    assert results.is_used.to_dict() == {"Mens E-Mail": False, "Womens E-Mail": True}
