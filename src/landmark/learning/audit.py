"""Checks on what training actually used. A failed one quarantines the model."""

from dataclasses import dataclass

import pandas as pd

from landmark.learning.data import History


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
