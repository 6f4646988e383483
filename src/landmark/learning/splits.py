"""The purged time split: each block is learned with labels as they stood when the next one began."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from landmark.learning.data import History
from landmark.plan.labels import MIN_TO_JUDGE, MIN_TO_LEARN

_AMPLE = 200
_TEST_DAYS = 56
_VALIDATION_DAYS = 91


class NeedsDataError(Exception):
    """There is too little to learn from; the message says what is missing."""


@dataclass(frozen=True)
class Split:
    """What is known when choices are made. `train` and `validation` are both parts of `development`."""

    train: pd.DataFrame
    validation: pd.DataFrame
    development: pd.DataFrame
    train_cutoff: pd.Timestamp
    cutoff: pd.Timestamp
    test_from: pd.Timestamp | None

    @property
    def is_by_customer(self) -> bool:
        """History was too short to purge twice, so validation holds out customers instead of weeks."""
        return bool(self.train_cutoff == self.cutoff)


def plan_split(history: History, now: pd.Timestamp) -> Split:
    """The split that a build at `now` makes. With no room for a test period, `test_from` is None."""
    declared = history.task.test_from
    need = MIN_TO_LEARN + MIN_TO_JUDGE
    test_from = pd.Timestamp(declared) if declared else _tail_start(history, now, _TEST_DAYS, need)
    cutoff = now if test_from is None else min(test_from, now)
    development = history.labelled(cutoff)
    if evidence(development) < need:
        raise NeedsDataError(_shortfall(history, development, cutoff, now))

    start = _tail_start(history, cutoff, _VALIDATION_DAYS, max(MIN_TO_LEARN, evidence(development) // 3))
    if start is not None:
        validation = development[development["as_of"] >= start]
        return Split(history.labelled(start), validation, development, start, cutoff, test_from)

    for fold in range(4):
        is_held = development["customer"] % 4 == fold
        train, validation = development[~is_held], development[is_held]
        if min(evidence(train), evidence(validation)) >= MIN_TO_JUDGE:
            return Split(train, validation, development, cutoff, cutoff, test_from)
    raise NeedsDataError(
        f"The outcomes come from too few customers ({development['customer'].nunique():,} have a label) "
        "to hold some out for validation. It needs more customers or a longer history."
    )


def evidence(sample: pd.DataFrame) -> int:
    """The rows whose label is not the commonest one: the rarer class, for a yes-or-no label."""
    return int(_is_informative(sample["label"]).sum())


def _is_informative(label: pd.Series) -> np.ndarray:
    return (label != label.mode().min()).to_numpy()


def _tail_start(history: History, cutoff: pd.Timestamp, span_days: int, need: int) -> pd.Timestamp | None:
    """Where the newest block of mature rows begins, if purging it leaves `need` to learn from.

    The block spans `span_days`, or longer while outcomes are scarce, but starts from at most a fifth of the
    rows. It shrinks if a long horizon would purge too much, and grows if it holds too few outcomes.
    """
    sample = history.labelled(cutoff)
    if sample.empty:
        return None
    moments = sample["as_of"]
    informative = moments[_is_informative(sample["label"])]
    if len(informative) < need + MIN_TO_JUDGE:
        return None
    recent = moments[moments > moments.iloc[-1] - pd.Timedelta(days=span_days)].iloc[0]
    ample = min(recent, informative.iloc[-min(_AMPLE, len(informative))])
    for share in (0.2, 0.1, 0.05):
        start = max(ample, moments.iloc[int(len(moments) * (1 - share))])
        start = min(start, informative.iloc[-MIN_TO_JUDGE]).floor("D")
        tail = sample[moments >= start]
        if evidence(tail) >= MIN_TO_JUDGE and evidence(history.labelled(start)) >= need:
            return start
    return None


def _shortfall(history: History, sample: pd.DataFrame, cutoff: pd.Timestamp, now: pd.Timestamp) -> str:
    need = MIN_TO_LEARN + MIN_TO_JUDGE
    if history.keys.empty:
        whom = "in a randomised holdout" if history.task.train_on == "holdout" else "eligible"
        where = " and its label's `where`" if history.task.label.per and history.task.label.where else ""
        return f"Nobody was {whom} at any snapshot. Check the task's population{where}, or add history."
    if cutoff < now and evidence(history.labelled(now)) >= need:
        remedy = "Move `test_from` later, or leave it out."
    elif sample.empty:
        remedy = f"A label matures {history.label_days:g} days after its snapshot: add history."
    else:
        remedy = "Add history or customers, or change the horizon or the population."
    if history.is_binary:
        positives = int(sample["label"].sum())
        found = f"{positives:,} positive and {len(sample) - positives:,} negative labels"
        wanted = f"{need} of each"
    else:
        found = f"{len(sample):,} labels, of which {evidence(sample):,} differ from the commonest,"
        wanted = f"{need} that do"
    return f"{found} had matured by {cutoff:%Y-%m-%d}; training needs at least {wanted}. {remedy}"
