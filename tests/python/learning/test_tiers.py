import duckdb
import numpy as np
import pandas as pd
import pytest

from landmark.engines.duckdb.warehouse import DuckDBWarehouse
from landmark.learning.tiers import assign, tier_ends
from landmark.scoring.tier_ranks import tier_ranks


@pytest.mark.parametrize(
    ("likely_count", "ends"),
    [(0, [0, 0, 0, 20]), (1, [1, 1, 1, 20]), (14, [2, 6, 14, 20]), (15, [3, 7, 15, 20])],
)
def test_sevenths_are_rounded_up(likely_count, ends):
    assert tier_ends(likely_count, 20) == ends


@pytest.mark.parametrize("threshold", [0, 0.5, 1, 2])
def test_new_scores_get_the_tiers_that_the_test_period_was_judged_by(threshold):
    score = np.linspace(1, 0, 30)
    binary = pd.DataFrame({"task": "buys", "is_likely": pd.array(score >= threshold, "boolean")})
    numeric = pd.DataFrame({"task": ["spend"], "is_likely": pd.array([None], "boolean")})
    session = duckdb.connect()
    session.register("predictions", pd.concat([binary, numeric]))

    ranks = tier_ranks(DuckDBWarehouse(session, {"predictions": "from predictions"}))

    tiers = [(rank, row["tier"]) for row in ranks for rank in range(row["first_rank"], row["last_rank"] + 1)]
    assert tiers == list(enumerate(assign(score, threshold), 1))
