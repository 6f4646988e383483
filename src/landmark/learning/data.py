"""What training is given, and the view of it that answers "what was known at this cut-off?"."""

from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from landmark.learning.censoring import censor
from landmark.plan.outcome_history import PATTERN, OutcomeHistory
from landmark.plan.pair_features import POPULAR_SHARE
from landmark.plan.tasks import Task

KEY = ["customer_id", "episode_id", "as_of"]
_FIRST_MONDAY, _WEEK = pd.Timestamp("1970-01-05"), pd.Timedelta(weeks=1)
_LABEL_TYPES = {
    "label": "float64",
    "is_indeterminate": "bool",
    "duration": "float64",
    "outcome_value": "float64",
    "label_end": "datetime64[us]",
    "label_available_at": "datetime64[us]",
    "label_superseded_at": "datetime64[us]",
}


@dataclass(frozen=True)
class TaskData:
    """One task's rows and labels, in any order, with naive UTC times.

    `rows` holds the key, `weight` (one over the sampling rate), the catalog's inputs and, where known,
    `is_held_out` and `is_treated`. In a task with `per` it has `missed_count` too: how many things the customer took
    that were no candidates. `outcomes` and `watermarks` are read only for survival.
    """

    task: Task
    catalog: pd.DataFrame
    rows: pd.DataFrame
    label_versions: pd.DataFrame
    now: pd.Timestamp
    outcomes: pd.DataFrame | None = None
    watermarks: pd.DataFrame | None = None

    def without(self, inputs: Iterable[str]) -> "TaskData":
        """Only the catalog's columns reach a model, so these can reach none."""
        return replace(self, catalog=self.catalog[~self.catalog["feature"].isin(list(inputs))])


class History:
    """A task's rows in one fixed order, so that nothing learned depends on the order they came in.

    Its methods return *samples*: frames sorted by time, whose `row` column points into `keys`.
    """

    def __init__(self, data: TaskData) -> None:
        self.task = data.task
        self.outcome_history = OutcomeHistory.of(data.task)
        self.catalog = own_catalog(data.catalog, data.task).sort_values("feature", ignore_index=True)
        self.now = pd.Timestamp(data.now)
        self.is_binary = data.task.is_binary
        self.label_days = float(data.task.label_days)
        self.data = data
        self._readable = set(self.catalog["feature"]) & set(data.rows.columns)
        self._numbers = {
            name: data.rows[name].to_numpy() for name in self._readable if data.rows[name].dtype == np.float32
        }

        keys = data.rows[KEY].astype({"as_of": "datetime64[us]"}).reset_index(drop=True)
        keys["weight"] = data.rows["weight"].to_numpy(float)
        keys["is_treated"] = _flag(data.rows, "is_treated")
        if data.task.label.per:
            keys["list"] = keys.groupby(["as_of", "customer_id"]).ngroup()
            keys["missed_count"] = data.rows["missed_count"].to_numpy(float)
            keys["popularity"] = data.rows[POPULAR_SHARE].fillna(0).to_numpy()
        if data.task.train_on == "holdout":
            # One campaign's holdout may be another's audience.
            keys = keys[_flag(data.rows, "is_held_out") & ~keys["is_treated"]]
        keys = keys.sort_values(["as_of", "customer_id", "episode_id"])
        self._positions = keys.index.to_numpy()
        self.keys = keys.reset_index(drop=True).assign(
            row=np.arange(len(keys)),
            customer=pd.util.hash_array(keys["customer_id"].to_numpy(object)),
            week=lambda frame: week_of(frame["as_of"]),
        )
        self.versions = self._attach(data.label_versions, _LABEL_TYPES)

    def inputs(self, sample: pd.DataFrame, names: list[str]) -> pd.DataFrame:
        """The named inputs of a sample's rows. Nothing outside the catalog can be asked for."""
        positions = self._positions[sample["row"].to_numpy()]
        # Taken straight into one block, since pandas would first copy every row of each column.
        numeric = [name for name in names if name in self._numbers]
        block = np.empty((len(numeric), len(positions)), np.float32)
        for values, name in zip(block, numeric, strict=True):
            self._numbers[name].take(positions, out=values, mode="clip")
        frame = pd.DataFrame(block.T, self.data.rows.index[positions], numeric, copy=False)
        others = [name for name in names if name in self._readable and name not in self._numbers]
        return pd.concat([frame, self.data.rows[others].take(positions)], axis="columns") if others else frame

    def without_held_out(self, sample: pd.DataFrame) -> "History":
        """Less the customers who were there during a sample and are not in it, for a model that reads whole pasts."""
        customers = self.keys["customer"]
        earlier = customers[self.keys["as_of"] <= sample["as_of"].max()].unique()
        rest = copy(self)
        rest.keys = self.keys[~customers.isin(np.setdiff1d(earlier, sample["customer"].unique()))]
        return rest

    def moments(self, cutoff: pd.Timestamp) -> pd.DatetimeIndex:
        """The snapshots up to the cut-off."""
        moments = pd.DatetimeIndex(self.keys["as_of"].unique())
        return moments[moments <= cutoff]

    def newest(self, cutoff: pd.Timestamp, since: pd.Timestamp | None = None) -> pd.DataFrame:
        """Each customer's last row by the cut-off, labelled or not."""
        times = self.keys["as_of"]
        span = self.keys.iloc[
            times.searchsorted(since) if since else 0 : times.searchsorted(cutoff, side="right")
        ]
        return span[~span["customer"].duplicated(keep="last")]

    def mature(self, cutoff: pd.Timestamp) -> pd.DataFrame:
        """Rows whose label was known at the cut-off, with the value it had then."""
        return self.versions[is_standing(self.versions, cutoff)]

    def labelled(self, cutoff: pd.Timestamp) -> pd.DataFrame:
        """The mature rows that can be learned from: all but the indeterminate."""
        mature = self.mature(cutoff)
        return mature[mature["label"].notna()]

    def followed(self, cutoff: pd.Timestamp) -> pd.DataFrame:
        """Each row's days to its first outcome (`label`), or to censoring, as known at the cut-off.

        A gap in the feed is among `outcomes` as an indeterminate one, so follow-up stops there. A row that is
        censored by the start of its window was never followed, and is left out.
        """
        outcomes, watermarks = self.data.outcomes, self.data.watermarks
        if outcomes is None or watermarks is None:
            raise ValueError("A task that predicts survival needs `outcomes` and `watermarks`.")
        watermark = watermarks.loc[watermarks["recorded_at"] <= cutoff, "complete_through"].max()
        start = self.keys["as_of"] + pd.Timedelta(days=self.task.label.gap_days)
        watched = days(pd.Timestamp(watermark) - start).clip(upper=self.task.follow_up_days)

        known = outcomes[(outcomes["known_from"] <= cutoff) & (cutoff < outcomes["known_until"])]
        known = self._attach(known, {"outcome_at": "datetime64[us]", "is_indeterminate": "bool"})

        def days_to_first(events: pd.DataFrame) -> pd.Series:
            return days(events.groupby("row")["outcome_at"].min().reindex(self.keys.index) - start)

        is_unclear = known["is_indeterminate"]
        unclear = days_to_first(known[is_unclear])
        label, is_observed = censor(days_to_first(known[~is_unclear]), unclear, watched)
        sample = self.keys.assign(label=label, is_observed=is_observed)
        return sample[(watched > 0) & ~(unclear <= 0)]

    def _attach(self, frame: pd.DataFrame, types: dict[str, str]) -> pd.DataFrame:
        """Join columns that are keyed like the rows to the rows, and drop the bulky ids."""
        typed = frame[[*KEY, *types]].astype({**self.keys[KEY].dtypes.to_dict(), **types})
        joined = self.keys.merge(typed, on=KEY).drop(columns=["customer_id", "episode_id"])
        return joined.sort_values("row", ignore_index=True)


def own_catalog(catalog: pd.DataFrame, task: Task) -> pd.DataFrame:
    """Less the histories of other tasks' outcomes, so that no task's model changes when another task comes or goes."""
    past, names = OutcomeHistory.of(task), catalog["feature"].astype(str)
    is_own = names.str.startswith(f"{past.prefix}_") if past else False
    return catalog[~names.str.match(PATTERN) | is_own]


def is_standing(versions: pd.DataFrame, cutoff: pd.Timestamp) -> np.ndarray:
    """Which label versions were in force at the cut-off."""
    moment = cutoff.to_datetime64().astype("datetime64[us]")
    arrived, replaced = versions["label_available_at"].to_numpy(), versions["label_superseded_at"].to_numpy()
    return (arrived <= moment) & (moment < replaced)


def days(span: Any) -> Any:
    return span / pd.Timedelta(days=1)


def week_of(moment: Any) -> Any:
    """Whole weeks since a Monday, for a timestamp or a series of them."""
    return (moment - _FIRST_MONDAY) // _WEEK


def week_start(week: Any) -> Any:
    return _FIRST_MONDAY + week * _WEEK


def _flag(rows: pd.DataFrame, name: str) -> np.ndarray:
    return rows[name].fillna(False).to_numpy(bool) if name in rows else np.zeros(len(rows), bool)
