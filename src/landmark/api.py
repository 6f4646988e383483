"""Landmark from Python, as in a notebook. Nothing here stores anything."""

import json
from collections.abc import Iterator, Mapping
from contextlib import chdir, contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

import pandas as pd

from landmark.commands import tries
from landmark.commands.experiment import prepare
from landmark.commands.project import Project, home
from landmark.errors import Refusal
from landmark.learning.data import KEY
from landmark.learning.giveaways import without_giveaways
from landmark.learning.selection import select_inputs
from landmark.state.places import exports_in

__all__ = ["Landmark", "Refusal"]


class Landmark:
    """A dbt project that uses Landmark. It is read afresh by each call, so an edit of its files counts at once.

    The arguments are dbt's own. Relative paths, `LANDMARK_HOME` among them, start in `project_dir`.
    """

    def __init__(
        self,
        project_dir: str | Path = ".",
        *,
        target: str | None = None,
        profiles_dir: str | Path | None = None,
        vars: Mapping[str, Any] | None = None,
    ) -> None:
        self._folder = Path(project_dir).resolve()
        given = {
            "project-dir": self._folder,
            "profiles-dir": profiles_dir and Path(profiles_dir).resolve(),
            "target": target,
            "vars": vars and json.dumps(vars),
        }
        self._words = tuple(f"--{flag}={value}" for flag, value in given.items() if value)

    def scores(self, task: str | None = None) -> pd.DataFrame:
        """The published rows of `landmark__scores`, highest first."""
        scores = self._exported("scores")
        if task is not None and task not in set(scores["task"]):
            raise Refusal(
                f"no scores of '{task}' are published. There are some of: {', '.join(scores['task'].unique())}."
            )
        chosen = scores if task is None else scores[scores["task"] == task]
        return chosen.sort_values(
            ["task", "score", "customer_id"], ascending=[True, False, True], ignore_index=True
        )

    def customers(self) -> pd.DataFrame:
        """The published rows of `landmark__customers`."""
        return self._exported("customers").sort_values("customer_id", ignore_index=True)

    def try_task(
        self,
        task: str | None = None,
        changes: Mapping[str, Any] | None = None,
        *,
        features: Mapping[str, Any] | None = None,
        fresh: bool = False,
    ) -> pd.DataFrame:
        """What `landmark try` prints, with this try last. Its notes are in the frame's `attrs`."""
        with self._project() as dbt:
            outcome = tries.try_task(dbt, task, changes or {}, features or {}, fresh)
        outcome.table.attrs["notes"] = outcome.notes
        return outcome.table

    def training_frame(
        self,
        task: str | None = None,
        changes: Mapping[str, Any] | None = None,
        *,
        features: Mapping[str, Any] | None = None,
        known_at: str | datetime | None = None,
        fresh: bool = False,
    ) -> pd.DataFrame:
        """Each row whose label was known at `known_at` (UTC; by default now), with the label as it stood then.

        Its inputs are as they were known at its `as_of`, and their names are in the frame's `attrs`.
        """
        with self._project() as dbt:
            data = prepare(dbt, task, changes or {}, features or {}, fresh).data
        history, _ = without_giveaways(data)
        moment = pd.to_datetime(known_at, utc=True).tz_localize(None) if known_at else history.now
        rows = history.labelled(min(moment, history.now))
        catalog = select_inputs(history.catalog, history.task.families, history.task.lookback_days)
        inputs = history.inputs(rows, list(catalog["feature"])).dropna(axis="columns", how="all")
        parts = [history.keys.loc[rows["row"], KEY], rows[["label", "label_available_at", "weight"]], inputs]
        frame = pd.concat([part.reset_index(drop=True) for part in parts], axis="columns")
        frame.attrs["inputs"] = list(inputs.columns)
        return frame

    def _exported(self, table: str) -> pd.DataFrame:
        with self._project() as dbt:
            path = (
                exports_in(home().folder_of(dbt.profile.target_name), dbt.settings.dataset)
                / f"landmark__{table}.parquet"
            )
            if not path.exists():
                raise Refusal(
                    f"this target has published nothing in {home().path.resolve()}. Run `landmark run` first."
                )
            return pd.read_parquet(path)

    @contextmanager
    def _project(self) -> Iterator[Project]:
        with chdir(self._folder):
            yield Project(self._words)
