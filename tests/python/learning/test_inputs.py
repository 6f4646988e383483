import numpy as np
import pandas as pd
import pytest
from learning.simulated import CATALOG, redeclared, task, with_input

from landmark.learning.data import History
from landmark.learning.encoding import learn_inputs
from landmark.learning.giveaways import find_giveaways
from landmark.learning.selection import select_inputs

DATA = task(log_odds=lambda rows: 2.2 * np.log1p(rows["purchase_recency"]) - 10)
LABEL = DATA.label_versions["label"]
NOISE = np.random.default_rng(0).normal(size=len(LABEL))


def finding(data):
    return find_giveaways(History(data))


def learned(values):
    return learn_inputs(pd.DataFrame({"country": values}), select_inputs(CATALOG, None, None))[0]


def test_text_that_is_really_numeric_keeps_its_order():
    encoding = learned([*map(str, range(100)), "n/a", None])
    np.testing.assert_equal(
        encoding.encode(pd.DataFrame({"country": ["250.5", "n/a", "inf"]})), [250.5, np.nan, np.nan]
    )


@pytest.mark.parametrize("codes", [["1", "2", "3"], [f"{number:05}" for number in range(20)]])
def test_codes_written_as_numbers_stay_unordered(codes):
    assert learned(codes * 5).categories == codes


def test_a_look_back_keeps_purchase_totals_and_forgets_older_activity():
    data = with_input(DATA, "views_all", 1.0, "usage", "count")
    data = with_input(data, "view_recency", np.arange(len(LABEL), dtype=float), "usage", "recency")
    chosen = select_inputs(data.catalog, None, 26)
    assert set(data.catalog["feature"]) - set(chosen["feature"]) == {"views_91d", "views_all"}
    recency = learn_inputs(data.rows, chosen)[-1]
    np.testing.assert_equal(recency.encode(data.rows)[28:30], [28, np.nan])
    assert list(select_inputs(CATALOG, ["usage"], None)["feature"]) == ["views_7d", "views_91d"]


def test_a_churn_score_made_with_hindsight_is_caught_unless_trusted():
    scores = (LABEL + 0.35 * NOISE).round(3).astype(str)
    data = with_input(DATA, "churn_score", scores, "relationship", "value", "text")
    assert "alone reaches AUC 0.9" in finding(data).caught["churn_score"]
    data = redeclared(data, trusted_inputs=["churn_score"])
    assert not finding(data).caught


@pytest.mark.parametrize("share_of_outcomes", [1, 0.3])
def test_a_cancellations_sign_is_caught(share_of_outcomes):
    is_cancellation = (LABEL == 1) & (np.quantile(NOISE, share_of_outcomes) >= NOISE)
    quantity = (1 + DATA.rows["views_91d"]) * np.where(is_cancellation, -1, 1)
    result = finding(with_input(DATA, "line_quantity", quantity, "decision", "value"))
    assert list(result.caught) == ["line_quantity"]


def test_honest_strong_inputs_pass():
    supplied = finding(with_input(DATA, "own_recency", DATA.rows["purchase_recency"]))
    assert not supplied.caught and "`own_recency`, has AUC 0.8" in supplied.note
    assert not finding(with_input(DATA, "renewal_due", LABEL, "billing", "count")).caught
    assert not finding(
        with_input(DATA, "email", DATA.rows["customer_id"] + "@", aggregate="value", data_type="text")
    ).caught
