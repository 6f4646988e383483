"""What a model's inputs and scores looked like when it was trained, for drift checks and for importance."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from landmark.learning.data import History
from landmark.learning.directions import bands
from landmark.learning.encoding import category_counts, numbers
from landmark.learning.scorer import Scorer

_RECENT_DAYS = 28
_MIN_ROWS, _MAX_ROWS = 1_000, 20_000
_MAX_SEEN = 1_000


def describe(history: History, scorer: Scorer, sample: pd.DataFrame) -> dict[str, Any]:
    """Distributions on the sample's newest rows. Importance is a share of all movement in the scores."""
    is_recent = sample["as_of"] > sample["as_of"].max() - pd.Timedelta(days=_RECENT_DAYS)
    recent = sample.tail(max(is_recent.sum(), _MIN_ROWS))
    recent = recent.sample(min(len(recent), _MAX_ROWS), random_state=0)
    frame = history.inputs(recent, scorer.inputs)
    parts = scorer.predictor.contributions(frame)
    movement = np.abs(parts).sum(axis=0, dtype=float)
    inputs = {}
    for each, part, importance in zip(
        scorer.predictor.inputs, parts.T, movement / (movement.sum() or 1), strict=True
    ):
        if each.categories is None:
            shape = _number(numbers(frame[each.name]))
        else:
            shape = _text(frame[each.name], history.inputs(sample, [each.name])[each.name])
        inputs[each.name] = shape | {
            "importance": float(importance),
            "bands": bands(each, frame[each.name], part, recent["customer"].to_numpy()),
        }
    return {"row_count": len(recent), "score": _number(scorer.score(frame)), "inputs": inputs}


def median_of(reference: Mapping[str, Any], name: str) -> float:
    """Of a numeric input, to the nearest tenth of the rows."""
    shape = reference.get("inputs", {}).get(name, {})
    below_half = int((np.cumsum(shape.get("shares", [])) < 0.5).sum()) if "edges" in shape else 0
    return next(iter(shape.get("edges", [])[: below_half + 1][::-1]), 0.0)


def _number(values: np.ndarray) -> dict[str, Any]:
    known = values[~np.isnan(values)]
    edges = np.unique(np.quantile(known, np.arange(1, 10) / 10, method="lower")) if len(known) else known
    shares = np.bincount(np.searchsorted(edges, known), minlength=len(edges) + 1) / max(len(known), 1)
    null_share = 1 - len(known) / len(values)
    return {"type": "number", "null_share": null_share, "edges": edges.tolist(), "shares": shares.tolist()}


def _text(recent: pd.Series, ever: pd.Series) -> dict[str, Any]:
    counts = category_counts(recent)
    return {
        "type": "text",
        "null_share": float(recent.isna().mean()),
        "shares": (counts / counts.sum()).head(_MAX_SEEN).to_dict(),
        "seen": list(category_counts(ever).index[:_MAX_SEEN]),
    }
