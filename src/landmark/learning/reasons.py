"""Says in plain words what moved each score most."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from landmark.learning.encoding import Input
from landmark.learning.scorer import Scorer

_COUNT = 3


def top_reasons(scorer: Scorer, frame: pd.DataFrame) -> dict[str, pa.Array]:
    """Such as "orders in the last 28 days: 3 (raises the score)"; NULL once nothing else moves it."""
    inputs = scorer.predictor.inputs
    if not inputs or not len(frame):
        return {f"reason_{place + 1}": pa.nulls(len(frame), pa.string()) for place in range(_COUNT)}
    parts = scorer.predictor.contributions(frame)
    sizes, rows = np.abs(parts), np.arange(len(frame))
    descriptions = pa.array([f"{each.description or each.name}: " for each in inputs])
    reasons = {}
    for place in range(_COUNT):
        strongest = sizes.argmax(axis=1)
        effect = pa.array([" (lowers the score)", " (raises the score)"]).take(
            pa.array((parts[rows, strongest] > 0).astype(int), mask=sizes[rows, strongest] < 1e-6)
        )
        values = _values(frame, inputs, strongest)
        reasons[f"reason_{place + 1}"] = pc.binary_join_element_wise(
            descriptions.take(strongest), values, effect, ""
        )
        sizes[rows, strongest] = 0
    return reasons


def _values(frame: pd.DataFrame, inputs: list[Input], chosen: np.ndarray) -> pa.Array:
    """For each row, the value of its chosen input, as text."""
    order = np.argsort(chosen, kind="stable")
    positions, starts = np.unique(chosen[order], return_index=True)
    pieces = []
    for position, rows in zip(positions, np.split(order, starts[1:]), strict=True):
        each = inputs[position]
        column = frame.reindex(columns=[each.name]).take(rows)
        if each.categories is None:
            number = each.encode(column).astype(float)
            values = np.where(np.abs(number) < 10, number.round(2), number.round()) + 0.0
        else:
            values = column[each.name].astype(object)
        pieces.append(pa.array(values, from_pandas=True).cast(pa.string()))
    return pa.concat_arrays(pieces).take(np.argsort(order)).fill_null("none")
