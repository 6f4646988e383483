"""Models as format 1 stored them. Never regenerate these files: every release must score with them."""

from pathlib import Path

import pandas as pd
import pytest

from landmark.learning.model import Model

ROW = {"purchase_recency": 10, "purchase_tenure": 90, "purchase_days_all": 3, "views_7d": 2, "country": "DE"}


@pytest.mark.parametrize(("predictor", "score"), [("xgboost", 0.161072), ("bg_nbd", 0.175071)])
def test_a_model_of_format_1_scores_as_it_did(predictor, score):
    model = Model.from_json(Path(__file__).with_name(f"format_1_{predictor}.json").read_text())
    (prediction,) = model.predict(pd.DataFrame([ROW]), level=0.1).to_pylist()
    assert prediction["score"] == pytest.approx(score, abs=1e-6)
    assert prediction["expected_value"] == pytest.approx(54.598 * score, rel=1e-4)
