"""The sign of hindsight that needs a task's labels: one supplied input that gives the outcome away."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from landmark.learning.data import History, TaskData
from landmark.learning.encoding import Input, learn_inputs
from landmark.learning.selection import select_inputs
from landmark.learning.splits import evidence
from landmark.plan.labels import MIN_TO_LEARN

_MAX_ROWS = 30_000
_BINS = 32
_NEARLY_PERFECT, _STRONG = 0.99, 0.9
# A value gives the outcome away if it is this sure of it, for this many rows and this share of the outcomes.
_SURE, _SURE_ROWS, _SURE_SHARE = 0.98, 30, 0.2


@dataclass(frozen=True)
class Giveaways:
    """`caught` has the evidence against each input, as a clause that follows its name. `note` is on the others."""

    caught: dict[str, str]
    note: str = "Every input is computed from events as they were known, or trusted."


def without_giveaways(data: TaskData) -> tuple[History, Giveaways]:
    """The history that may be learned from, and what was kept out of it."""
    history = History(data)
    found = find_giveaways(history)
    return History(data.without(found.caught)) if found.caught else history, found


def find_giveaways(history: History) -> Giveaways:
    """Inputs that Landmark computes from events are proved by time travel, and set the bar.

    Suspects are the values that were supplied with a date taken on trust: attributes, a decision's own fields,
    users' models. Every mature label counts, the test's too. That cannot flatter the test, because an input is
    only ever dropped for predicting too well, and never for predicting badly.
    """
    sample = history.labelled(history.now)
    catalog = select_inputs(history.catalog, history.task.families, history.task.lookback_days)
    is_supplied = catalog["aggregate"].isin(["value", "supplied"])
    is_suspect = is_supplied & ~catalog["feature"].isin(history.task.trusted_inputs)
    if not is_suspect.any() or sample.empty:
        return Giveaways({})
    sample = _balanced(sample, history.is_binary)
    if evidence(sample) < MIN_TO_LEARN:
        return Giveaways({}, "Too few labels have matured to judge the supplied inputs by.")
    frame = history.inputs(sample, list(catalog["feature"]))
    suspects = {each.name: _alone(each, frame, sample) for each in learn_inputs(frame, catalog[is_suspect])}

    bar = _STRONG
    if any(auc >= bar for auc, _ in suspects.values()):
        # An announced end is all but the outcome, and would lift the bar out of any leak's reach.
        proved = catalog[~is_supplied & (catalog["feature"] != "episode_days_to_end")]
        honest = max((_alone(each, frame, sample)[0] for each in learn_inputs(frame, proved)), default=0)
        bar = float(np.clip(1 - (1 - honest) / 2, _STRONG, _NEARLY_PERFECT))
    caught = {
        name: f"alone reaches AUC {auc:.3f}"
        if auc >= bar
        else f"has values that settle {share:.0%} of the outcomes"
        for name, (auc, share) in suspects.items()
        if auc >= bar or share >= _SURE_SHARE
    }
    if not (kept := [name for name in suspects if name not in caught]):
        return Giveaways(caught)
    name = max(kept, key=suspects.__getitem__)
    return Giveaways(caught, f"The strongest supplied input, `{name}`, has AUC {suspects[name][0]:.3f}.")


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
