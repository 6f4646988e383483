"""Checks on what training actually used. A failed one quarantines the model."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from landmark.learning.data import History
from landmark.learning.encoding import Input, learn_inputs

_MAX_ROWS = 30_000
_BINS = 32
_NEARLY_PERFECT, _STRONG = 0.99, 0.9
# A value gives the outcome away if it is this sure of it, for this many rows and this share of the outcomes.
_SURE, _SURE_ROWS, _SURE_SHARE = 0.98, 30, 0.2


@dataclass(frozen=True)
class Finding:
    check_name: str
    is_passed: bool
    detail: str


@dataclass(frozen=True)
class Use:
    """A sample that a model learned from at a cut-off, and the sample that it was then judged on."""

    name: str
    learned: pd.DataFrame
    cutoff: pd.Timestamp
    judged: pd.DataFrame


def check_split(uses: list[Use]) -> Finding:
    """From the rows alone: every window learned from closed before the first row judged."""
    notes = []
    for use in uses:
        if use.judged.empty:
            continue
        first = use.judged["as_of"].min()
        overlapping = int((use.learned["label_end"] > first).sum())
        if not overlapping:
            notes.append(
                f"every label learned before {use.name} had ended by its first row, {first:%Y-%m-%d}"
            )
        elif use.name == "validation" and not use.judged["customer"].isin(use.learned["customer"]).any():
            notes.append(
                "validation holds out whole customers, as the history is too short to purge it by time"
            )
        else:
            return Finding(
                "temporal_split",
                False,
                f"{overlapping:,} training labels end after the first row of {use.name} ({first:%Y-%m-%d}), "
                "so the model saw the period that it was judged on. Split by time, and purge.",
            )
    return Finding("temporal_split", True, "; ".join(notes).capitalize() + ".")


def check_maturity(history: History, uses: list[Use]) -> Finding:
    """Every label learned from had its whole window behind it, and the value that stood at the cut-off."""
    for use in uses:
        versions = history.versions[history.versions["label_available_at"] <= use.cutoff]
        standing = versions.sort_values("label_available_at").drop_duplicates("row", keep="last")
        is_unknown = use.learned["row"].map(standing.set_index("row")["label"]) != use.learned["label"]
        is_early = use.learned["label_end"] > use.learned["label_available_at"].clip(upper=use.cutoff)
        if (guilty := use.learned[is_unknown | is_early]).size:
            return Finding(
                "mature_labels",
                False,
                f"{len(guilty):,} labels were not known at the cut-off {use.cutoff:%Y-%m-%d}, or were dated "
                f"before their window closed; the first has as_of {guilty['as_of'].min():%Y-%m-%d}.",
            )
    return Finding(
        "mature_labels", True, "Each model learned only labels that had matured, as they stood then."
    )


def check_inputs(history: History, catalog: pd.DataFrame, sample: pd.DataFrame) -> Finding:
    """Look for an input that gives the outcome away.

    Inputs that Landmark computes from events are proved by time travel, and set the bar. Suspects are the
    values that were supplied with a date taken on trust: attributes, a decision's own fields, users' models.
    """
    sample = _balanced(sample, history.is_binary)
    frame = history.inputs(sample, list(catalog["feature"]))
    is_supplied = catalog["aggregate"].isin(["value", "supplied"])
    is_trusted = catalog["feature"].isin(history.task.trusted_inputs)
    suspects = {
        each.name: _alone(each, frame, sample)
        for each in learn_inputs(frame, catalog[is_supplied & ~is_trusted])
    }
    if not suspects:
        return Finding(
            "suspicious_input", True, "Every input is computed from events as they were known, or trusted."
        )

    bar = _STRONG
    if max(auc for auc, _ in suspects.values()) >= bar:
        honest = max(
            (_alone(each, frame, sample)[0] for each in learn_inputs(frame, catalog[~is_supplied])), default=0
        )
        bar = float(np.clip(1 - (1 - honest) / 2, _STRONG, _NEARLY_PERFECT))
    guilty = [
        f"`{name}` alone reaches AUC {auc:.3f}"
        if auc >= bar
        else f"`{name}` gives away {share:.0%} of the outcomes"
        for name, (auc, share) in suspects.items()
        if auc >= bar or share >= _SURE_SHARE
    ]
    if guilty:
        return Finding(
            "suspicious_input",
            False,
            f"{'; '.join(guilty)}. That usually means a value written after the outcome and dated before it. "
            "Correct its dates or remove it; if it was known then, list it in the task's `trusted_inputs`.",
        )
    name = max(suspects, key=suspects.__getitem__)
    return Finding(
        "suspicious_input", True, f"The strongest supplied input, `{name}`, has AUC {suspects[name][0]:.3f}."
    )


def _balanced(sample: pd.DataFrame, is_binary: bool) -> pd.DataFrame:
    """A bounded, reweighted sample in which `label` marks the rarer class, or a number's upper half."""
    label = sample["label"]
    if not is_binary:
        label = label > label.median() if label.max() > label.median() else label < label.median()
    sample = sample.assign(label=label != (label.mean() > 0.5))
    rate = _MAX_ROWS / 2 / sample.groupby("label")["row"].transform("size")
    is_kept = np.random.default_rng(0).random(len(sample)) < rate
    return sample.assign(weight=sample["weight"] / rate.clip(upper=1))[is_kept]


def _alone(each: Input, frame: pd.DataFrame, sample: pd.DataFrame) -> tuple[float, float]:
    """One input's AUC, each half of the customers predicted from the other, and the share it gives away."""
    values, label, weight = each.encode(frame), sample["label"].to_numpy(), sample["weight"].to_numpy()
    known = values[~np.isnan(values)]
    edges = np.quantile(known, np.arange(_BINS + 1) / _BINS) if each.categories is None else known
    edges = np.unique(np.append(edges, [0, np.inf]))
    cell = np.searchsorted(edges, values, side="right")
    cell[np.isnan(values)] = len(edges) + 1

    def tally(amounts: np.ndarray) -> np.ndarray:
        return np.bincount(cell, amounts, len(edges) + 2)

    is_odd = sample["customer"].to_numpy() % 2 == 1
    rate = np.average(label, weights=weight)
    from_odd, from_even = (
        (tally(weight * half * label) + rate) / (tally(weight * half) + 1) for half in (is_odd, ~is_odd)
    )
    auc = roc_auc_score(label, np.where(is_odd, from_even[cell], from_odd[cell]), sample_weight=weight)
    is_sure = tally(weight * label) >= _SURE * tally(weight)
    given_away = label & is_sure[cell]
    is_telling = given_away.sum() >= _SURE_ROWS and rate < 1 / 3
    return float(auc), float(given_away.sum() / label.sum()) if is_telling else 0.0
