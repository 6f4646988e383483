"""Says in plain words what moved each score most."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from landmark.learning import phrases
from landmark.learning.encoding import Input, numbers
from landmark.learning.reference import median_of
from landmark.learning.scorer import Scorer

_COUNT = 3


def top_reasons(scorer: Scorer, frame: pd.DataFrame, reference: Mapping[str, Any]) -> dict[str, pa.Array]:
    """Such as "3 orders in the last 28 days (raises the score)"; NULL once nothing else moves it.

    The first points the way that all of them do together, since it is often shown alone.
    """
    inputs = scorer.predictor.inputs
    if not inputs or not len(frame):
        return {f"reason_{place + 1}": pa.nulls(len(frame), pa.string()) for place in range(_COUNT)}
    parts = scorer.predictor.contributions(frame)
    sizes, rows = np.abs(parts), np.arange(len(frame))
    reasons = {}
    for place in range(_COUNT):
        strongest = (
            sizes
            if place
            else parts * np.where(parts.sum(axis=1, keepdims=True) < 0, -1, 1).astype(parts.dtype)
        ).argmax(axis=1)
        effect = pa.array([" (lowers the score)", " (raises the score)"]).take(
            pa.array((parts[rows, strongest] > 0).astype(int), mask=sizes[rows, strongest] < 1e-6)
        )
        facts = _facts(frame, inputs, strongest, reference)
        reasons[f"reason_{place + 1}"] = pc.binary_join_element_wise(facts, effect, "")
        sizes[rows, strongest] = 0
    return reasons


def _facts(
    frame: pd.DataFrame, inputs: list[Input], chosen: np.ndarray, reference: Mapping[str, Any]
) -> pa.Array:
    """For each row, its chosen input's value in words. Each distinct value is worded once."""
    order = np.argsort(chosen, kind="stable")
    positions, starts = np.unique(chosen[order], return_index=True)
    pieces = []
    for position, rows in zip(positions, np.split(order, starts[1:]), strict=True):
        each = inputs[position]
        description, column = (
            each.description or each.name,
            frame.reindex(columns=[each.name])[each.name].take(rows),
        )
        if each.categories is None:
            values = numbers(column).astype(float)
            codes, distinct = pd.factorize(np.where(np.abs(values) < 10, values.round(2), values.round()))
            median = round(median_of(reference, each.name), 2)
            words = [phrases.of_number(description, value, median) for value in [*distinct.tolist(), np.nan]]
        else:
            codes, distinct = pd.factorize(column)
            words = [phrases.of_category(description, value) for value in [*distinct, None]]
        pieces.append(pa.array(words, pa.string()).take(codes % len(words)))
    return pa.concat_arrays(pieces).take(np.argsort(order))
