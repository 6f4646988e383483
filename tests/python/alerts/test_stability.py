import numpy as np
import pandas as pd
import pytest

from landmark.monitoring.stability import assess, assess_scores

SHAPES = {
    "amount": lambda random, size: random.lognormal(3, 1, size),
    "rare count": lambda random, size: random.poisson(0.02, size).astype(float),
    "sparse spend": lambda random, size: random.lognormal(3, 1, size) * (random.random(size) < 0.1),
    "mostly missing": lambda random, size: np.where(random.random(size) < 0.1, random.random(size), np.nan),
    "category": lambda random, size: random.zipf(1.5, size).astype(str).astype(object) + "x",
    "numeric text": lambda random, size: random.integers(18, 90, size).astype(str),
}


def draw(shape, size=2000, seed=0):
    return pd.Series(SHAPES[shape](np.random.default_rng(seed), size))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("size", [3, 12, 40, 300])
def test_chance_is_not_a_change(shape, size):
    statuses = {assess(draw(shape, size, seed), [draw(shape, size, seed + 99)]).status for seed in range(40)}
    assert statuses <= {"stable", "not_assessable"}


@pytest.mark.parametrize(
    ("shape", "fault"),
    [
        ("amount", lambda values: values * 3),
        ("sparse spend", lambda values: values * 100),
        ("rare count", lambda values: values + 1),
        ("rare count", lambda values: values - 1),
        ("category", lambda values: values.str.upper()),
        ("numeric text", lambda values: (values.astype(int) * 12).astype(str)),
        ("numeric text", lambda values: values + " years"),
    ],
)
def test_a_shift_is_drift(shape, fault):
    verdict = assess(fault(draw(shape, seed=1)), [draw(shape)])
    assert verdict.status == "drifted" and verdict.psi > verdict.psi_limit


def test_a_cycle_that_was_seen_before_is_not_drift():
    usual, peak = draw("amount"), draw("amount", seed=1) * 5
    assert assess(peak, [usual, usual]).status == "drifted"
    assert assess(peak, [usual, draw("amount", seed=2) * 5]).status == "stable"


def test_a_column_that_was_always_empty_differs_from_one_that_has_emptied():
    empty = pd.Series([np.nan] * 2000)
    assert assess(empty, [empty]).status == "not_assessable"
    assert assess(draw("amount"), [empty]).status == "not_assessable"
    assert assess(empty, [draw("amount")]).status == "emptied"
    assert assess(empty, [draw("mostly missing")]).status == "emptied"
    assert assess(draw("amount").where(empty.index % 2 == 0), [draw("amount")]).status == "emptied"


def test_a_column_that_grows_by_nature_can_only_empty():
    tenure = draw("amount")
    assert assess(tenure + 100, [tenure], compare_values=False).status == "not_compared"
    assert assess(tenure * np.nan, [tenure], compare_values=False).status == "emptied"


@pytest.mark.parametrize(
    ("usual", "now", "status"), [(0.2, 0.21, "stable"), (0.2, 0.3, "drifted"), (0.95, 0.9, "drifted")]
)
def test_clumped_scores_must_move_by_enough_to_matter(usual, now, status):
    assert (
        assess_scores(pd.Series([now] * 500), [pd.Series([usual] * 500)], is_probability=True).status
        == status
    )
