import duckdb
import numpy as np
import pandas as pd
import pytest

from landmark.engines.duckdb.warehouse import DuckDBWarehouse
from landmark.learning.tiers import TIERS, assign, tier_ends
from landmark.plan.tasks import Task
from landmark.scoring.tier_ranks import tier_ranks


@pytest.mark.parametrize(
    ("likely_count", "ends"),
    [(1, [1, 1, 1, 20]), (14, [2, 6, 14, 20]), (15, [3, 7, 15, 20])],
)
def test_sevenths_are_rounded_up(likely_count, ends):
    assert tier_ends(np.append(np.linspace(0.5, 0.4, likely_count), np.zeros(20 - likely_count)), 1) == ends


def test_equal_scores_share_a_tier():
    assert set(assign(np.full(70, 0.2), 0.8)) == {TIERS.index("Likely")}
    assert tier_ends(np.repeat([0.5, 0.4, 0.3], [12, 22, 36]), 1) == [12, 34, 70, 70]


@pytest.mark.parametrize("recall", [0.01, 0.5, 1])
def test_new_scores_get_the_tiers_that_the_test_period_was_judged_by(recall):
    score = np.linspace(1, 0, 30)
    label = {"event": "purchase", "horizon_days": 7}
    tasks = [
        Task.declared("buys", {"label": label, "recall": recall}),
        Task.declared("spend", {"label": label | {"agg": "sum"}}),
    ]
    session = duckdb.connect()
    session.register(
        "predictions",
        pd.concat(pd.DataFrame({"task": each.name, "model_id": "m", "score": score[::-1]}) for each in tasks),
    )
    session.register(
        "tasks", pd.DataFrame([{"task": each.name, "definition": each.to_json()} for each in tasks])
    )

    ranks = tier_ranks(
        DuckDBWarehouse(
            session,
            {
                "predictions": "from predictions",
                "tasks": "from tasks",
                "models": "select 'm' as model_id, 0.9 as threshold",
            },
        )
    )

    tiers = [(rank, row["tier"]) for row in ranks for rank in range(row["first_rank"], row["last_rank"] + 1)]
    assert tiers == list(enumerate(np.array(TIERS)[assign(score, recall)], 1))


def test_a_quiet_season_changes_no_tier():
    score = np.random.default_rng(0).beta(1, 9, 1000)
    assert (assign(score, 0.8) == assign(score / 3, 0.8)).all()


def test_a_handful_of_safe_rows_flags_nobody():
    assert tier_ends(np.array([0.002, 0.001]), 0.8, if_few=0.05) == [0, 0, 0, 2]
    assert tier_ends(np.repeat([0.02, 0.001], 700), 0.8, if_few=0.05) == [0, 0, 700, 1400]
