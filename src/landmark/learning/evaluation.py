"""Judges candidates on held-out rows, and lays the results out as tables."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from landmark.learning.data import History, week_start
from landmark.learning.lists import MAP, list_metrics
from landmark.learning.metrics import Resampler, deciles, interval
from landmark.learning.scorer import Scorer
from landmark.learning.tiers import TIERS, assign

Row = dict[str, Any]
# By model, then by metric.
Estimates = dict[str, dict[str, np.ndarray]]
_MAX_PERIODS = 26


@dataclass(frozen=True)
class Trial:
    """Candidates' scores on a block of rows, given as in service. `rows` includes the indeterminate.

    For a probability, `recall` is the task's, and `ranked_with` says which rows are ranked together for the tiers.
    """

    name: str
    rows: pd.DataFrame
    scores: dict[str, np.ndarray]
    recall: float | None = None
    ranked_with: np.ndarray | None = None

    @classmethod
    def run(cls, name: str, history: History, rows: pd.DataFrame, scorers: dict[str, Scorer]) -> "Trial":
        """Each snapshot is ranked on its own; decisions made one at a time are ranked together."""
        scores = {model: each.replay(history, rows) for model, each in scorers.items()}
        groups = rows["as_of"].to_numpy() if history.task.decided == "grid" else np.zeros(len(rows))
        return cls(name, rows, scores, history.task.recall if history.is_binary else None, groups)

    @property
    def labelled(self) -> "Trial":
        is_labelled = self.rows["label"].notna().to_numpy()
        return Trial(
            self.name,
            self.rows[is_labelled],
            {model: each[is_labelled] for model, each in self.scores.items()},
        )

    def estimates(self) -> Estimates:
        is_labelled, trial = self.rows["label"].notna().to_numpy(), self.labelled
        if trial.rows.empty:
            return {}
        resampler = Resampler(trial.rows)
        if not self.recall:
            return {model: resampler.number_metrics(score) for model, score in trial.scores.items()}
        return {
            model: resampler.probability_metrics(score, self.tiers(model)[is_labelled] != TIERS[-1])
            | (list_metrics(resampler, score) if "list" in trial.rows else {})
            for model, score in trial.scores.items()
        }

    def tiers(self, model: str) -> np.ndarray:
        places = (
            pd.Series(self.scores[model])
            .groupby(self.ranked_with)
            .transform(lambda each: assign(each.to_numpy(), self.recall or 1))
        )
        return np.array(TIERS, object)[places.to_numpy(int)]


def with_leads(estimates: Estimates, served: str) -> Estimates:
    """Each other model also gets the served one's lead over it, which is positive where the served one did better."""

    def leads(metrics: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        signs = {
            name: sign
            for name, sign in (("roc_auc", 1), (MAP, 1), ("mae", -1), ("rmse", -1))
            if name in metrics
        }
        return {
            f"{name}_lead": sign * (estimates[served][name] - metrics[name]) for name, sign in signs.items()
        }

    return {
        model: each if model == served or served not in estimates else each | leads(each)
        for model, each in estimates.items()
    }


def metric_rows(split: str, estimates: Estimates, served: str) -> Iterator[Row]:
    for model, metrics in estimates.items():
        for metric, estimate in metrics.items():
            yield {"model": model, "split": split, "metric": metric, "is_served": model == served} | interval(
                estimate
            )


def decile_rows(trial: Trial) -> Iterator[Row]:
    """For lift and gain, whose deciles count from the top, and reliability, whose bins count upwards."""
    for model, score in trial.scores.items() if len(trial.rows) else ():
        table = deciles(trial.rows, score).assign(model=model, decile=range(1, 11), bin=range(10, 0, -1))
        share = table["actual"] / table["actual"].sum() if table["actual"].min() >= 0 else np.nan
        yield from table.assign(lift=10 * share, gain=pd.Series(share).cumsum()).to_dict("records")


def period_rows(trial: Trial, model: str) -> Iterator[Row]:
    """Predicted against actual by week, or by month over a long block."""
    rows = trial.rows.assign(score=trial.scores[model])
    is_long = rows["week"].nunique() > _MAX_PERIODS
    starts = rows["as_of"].dt.to_period("M").dt.start_time if is_long else week_start(rows["week"])
    for start, period in rows.groupby(starts):
        predicted, actual = np.average(period[["score", "label"]], axis=0, weights=period["weight"])
        size = round(period["weight"].sum())
        yield {
            "split": trial.name,
            "period_start": start,
            "row_count": size,
            "predicted": predicted,
            "actual": actual,
        }


def tier_rows(trial: Trial, tiers: np.ndarray) -> Iterator[Row]:
    rows = trial.rows.assign(tier=tiers, found=trial.rows["label"] * trial.rows["weight"]).dropna(
        subset="label"
    )
    totals = rows.groupby("tier")[["weight", "found"]].sum().reindex(TIERS, fill_value=0)
    conversion = totals["found"] / totals["weight"]
    if len(rows):
        yield from totals.assign(
            split=trial.name,
            tier=TIERS,
            tier_rank=range(1, len(TIERS) + 1),
            row_count=totals["weight"].round(),
            share=totals["weight"] / totals["weight"].sum(),
            conversion=conversion,
            lift=conversion / np.average(rows["label"], weights=rows["weight"]),
        ).to_dict("records")


def split_row(history: History, name: str, sample: pd.DataFrame, cutoff: pd.Timestamp) -> Row:
    """The rows as they were used, not reweighted, and the indeterminate ones over the same dates."""
    mature = history.mature(cutoff)
    alongside = mature[mature["as_of"].between(sample["as_of"].min(), sample["as_of"].max())]
    return {
        "split": name,
        "first_as_of": sample["as_of"].min(),
        "last_as_of": sample["as_of"].max(),
        "cutoff_at": cutoff,
        "row_count": sample["label"].count(),
        "customer_count": sample["customer"].nunique(),
        "positive_count": sample["label"].sum() if history.is_binary else None,
        "indeterminate_count": alongside["label"].isna().sum(),
        "horizon_days": history.task.label.horizon_days,
    }
