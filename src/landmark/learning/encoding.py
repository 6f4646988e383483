"""Turns inputs into a matrix, by rules learned from training rows alone."""

from dataclasses import dataclass
from itertools import compress

import numpy as np
import pandas as pd

MAX_CATEGORIES = 60
_MIN_CATEGORY_ROWS = 5
# Text with no more values than this is a set of codes, even if they are written as numbers.
_MAX_CODES = 12


@dataclass(frozen=True)
class Input:
    """A number, or categories in which everything rare or unseen shares the last code."""

    name: str
    description: str
    categories: list[str] | None = None
    ceiling: float | None = None

    def encode(self, frame: pd.DataFrame) -> np.ndarray:
        if self.name not in frame:
            return np.full(len(frame), np.nan, np.float32)
        if self.categories is None:
            values = numbers(frame[self.name])
            return values if self.ceiling is None else np.where(values <= self.ceiling, values, np.nan)
        positions, distinct = pd.factorize(frame[self.name])
        codes = pd.Index(self.categories, dtype=str).get_indexer(distinct.astype(str))
        codes[codes < 0] = len(self.categories)
        return np.append(codes, np.nan).astype(np.float32)[positions]


def learn_inputs(frame: pd.DataFrame, catalog: pd.DataFrame) -> list[Input]:
    """An encoding for each catalog input that varies in these rows."""
    inputs = []
    for entry in catalog[catalog["feature"].isin(frame.columns)].itertuples():
        categories = _categories(frame[entry.feature]) if entry.data_type == "text" else None
        ceiling = float(entry.ceiling) if np.isfinite(entry.ceiling) else None
        candidate = Input(entry.feature, entry.description, categories, ceiling)
        values = candidate.encode(frame)
        is_missing = np.isnan(values)
        if not is_missing.all() and (is_missing.any() or values.min() < values.max()):
            inputs.append(candidate)
    return inputs


def encode(frame: pd.DataFrame, inputs: list[Input]) -> np.ndarray:
    """Plain numbers, of which there may be a thousand, are copied together."""
    floats = {name for name, kind in frame.dtypes.items() if kind == np.float32}
    is_plain = np.array(
        [each.name in floats and each.categories is None and each.ceiling is None for each in inputs], bool
    )
    matrix = np.empty((len(inputs), len(frame)), np.float32)
    matrix[is_plain] = frame[[each.name for each in compress(inputs, is_plain)]].to_numpy(np.float32).T
    for position in np.flatnonzero(~is_plain):
        matrix[position] = inputs[position].encode(frame)
    matrix[np.isinf(matrix)] = np.nan
    return np.ascontiguousarray(matrix.T)


def numbers(column: pd.Series) -> np.ndarray:
    """Single precision, as XGBoost reads it, with NaN for whatever is not a finite number."""
    if not pd.api.types.is_numeric_dtype(column):
        positions, distinct = pd.factorize(column)
        parsed = pd.to_numeric(pd.Series(distinct, dtype=object), errors="coerce").to_numpy(float)
        column = pd.Series(np.append(parsed, np.nan)[positions])
    with np.errstate(over="ignore"):
        values = column.to_numpy(np.float32, na_value=np.nan)
    return np.where(np.isinf(values), np.nan, values)


def category_counts(column: pd.Series) -> pd.Series:
    """Rows per value, commonest first and ties by name."""
    counts = column.dropna().astype(str).value_counts()
    return counts.sort_index().sort_values(ascending=False, kind="stable")


def _categories(column: pd.Series) -> list[str] | None:
    counts = category_counts(column)
    is_number = ~np.isnan(numbers(counts.index.to_series())) & ~counts.index.str.match(r"0\d")
    if len(counts) > _MAX_CODES and counts[is_number].sum() >= 0.95 * counts.sum():
        return None
    return list(counts[counts >= _MIN_CATEGORY_ROWS].index[:MAX_CATEGORIES])
