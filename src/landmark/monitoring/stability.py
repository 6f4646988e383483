"""Whether a column looks as it did, allowing for the size of the samples. One row stands for one customer."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import tee

import numpy as np
import pandas as pd
from scipy.special import chdtri

# The population stability index (PSI) from which a shift is conventionally called large.
LARGE_SHIFT = 0.25
# How often chance alone may pass the allowance for sampling noise; a build makes thousands of comparisons.
FALSE_ALARM_RATE = 1e-5
LARGE_RISE_IN_MISSING = 0.25
MATERIAL_MOVE = 0.25
MIN_VALUES = 10
MAX_CATEGORIES = 20


@dataclass(frozen=True)
class Verdict:
    """`status` is stable, drifted, emptied, not_assessable or not_compared."""

    status: str
    psi: float | None = None
    psi_limit: float | None = None


def assess(current: pd.Series, earlier: Iterable[pd.Series], *, compare_values: bool = True) -> Verdict:
    """Compare a column with earlier periods, nearest first.

    It has changed only if it is unlike every one of them, so a cycle that has been seen before is no drift.
    Without `compare_values`, only a loss of values counts: for columns that grow by nature.
    """
    change = None
    for reference in earlier:
        verdict = _compare(current, reference, compare_values)
        if verdict.status in ("stable", "not_compared"):
            return verdict
        if verdict.status != "not_assessable":
            change = change or verdict
    return change or Verdict("not_assessable")


def assess_scores(current: pd.Series, earlier: Iterable[pd.Series], *, is_probability: bool) -> Verdict:
    """As `assess`, but the scores must also have moved by enough to matter.

    Trees give clumps of nearly equal scores, and slight ageing carries a whole clump into the next bin.
    """
    earlier, again = tee(earlier)
    verdict = assess(current, earlier)
    if verdict.status != "drifted":
        return verdict
    shares = np.linspace(0.01, 0.99, 99)
    for reference in again:
        move = np.abs(np.quantile(current, shares) - np.quantile(reference, shares)).mean()
        size = reference.abs().mean()
        if move < MATERIAL_MOVE * (min(size, 1 - size) if is_probability else size):
            return replace(verdict, status="stable")
    return verdict


def _compare(current: pd.Series, reference: pd.Series, compare_values: bool) -> Verdict:
    now, before = current.dropna(), reference.dropna()
    if current.empty or len(before) < MIN_VALUES:
        return Verdict("not_assessable")
    if _has_emptied(len(now), len(current), len(before), len(reference)):
        return Verdict("emptied")
    if len(now) < MIN_VALUES:
        return Verdict("not_assessable")
    if not compare_values:
        return Verdict("not_compared")
    psi, limit = max(_shifts(now, before), key=lambda shift: shift[0] / shift[1])
    return Verdict("drifted" if psi > limit else "stable", psi, limit)


def _has_emptied(filled: int, rows: int, filled_before: int, rows_before: int) -> bool:
    fall = filled_before / rows_before - filled / rows
    if filled and fall < LARGE_RISE_IN_MISSING:
        return False
    pooled = (filled + filled_before) / (rows + rows_before)
    return bool(fall**2 > chdtri(1, FALSE_ALARM_RATE) * pooled * (1 - pooled) * (1 / rows + 1 / rows_before))


def _shifts(now: pd.Series, before: pd.Series) -> list[tuple[float, float]]:
    if not pd.api.types.is_numeric_dtype(before):
        counts = before.value_counts()
        if len(counts) <= MAX_CATEGORIES or pd.to_numeric(counts.index, errors="coerce").isna().any():
            common = counts.sort_index().nlargest(MAX_CATEGORIES).index
            return [_psi(common.get_indexer(now) + 1, common.get_indexer(before) + 1)]
        # Attributes are text even when they hold numbers.
        now, before = (pd.to_numeric(values, errors="coerce") for values in (now, before))
    new, old = now.to_numpy(float), before.to_numpy(float)
    shifts = [_numeric_psi(new, old)]
    # Most counts and sums are zero, which would hide even a change of currency in the rest.
    new, old = new[new != 0], old[old != 0]
    if min(len(new), len(old)) >= MIN_VALUES:
        shifts.append(_numeric_psi(new, old))
    return shifts


def _numeric_psi(now: np.ndarray, before: np.ndarray) -> tuple[float, float]:
    ordered = np.sort(before)
    # The first edge lets a fall below a column that was constant be seen.
    edges = np.unique([np.nextafter(ordered[0], -np.inf), *ordered[np.arange(1, 10) * len(ordered) // 10]])
    return _psi(np.searchsorted(edges, now), np.searchsorted(edges, before))


def _psi(now: np.ndarray, before: np.ndarray) -> tuple[float, float]:
    """The PSI of two samples of bin numbers, and its limit: a large shift plus what chance could give."""
    size = max(now.max(), before.max()) + 1
    counts = np.array([np.bincount(bins, minlength=size) for bins in (now, before)])
    counts = counts[:, counts.any(axis=0)] + 0.5
    new, old = counts / counts.sum(axis=1, keepdims=True)
    noise = chdtri(max(len(new) - 1, 1), FALSE_ALARM_RATE) * (1 / len(now) + 1 / len(before))
    return float((new - old) @ np.log(new / old)), float(LARGE_SHIFT + noise)
