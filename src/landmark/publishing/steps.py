"""Whether a run is whole. A selector can leave out any step, whose table is then that of an earlier build."""

import json
from collections.abc import Mapping
from datetime import datetime
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any

from landmark.build import Build
from landmark.engines.warehouse import Warehouse
from landmark.state.runs import Run

# What the macro `steps` gives.
Steps = Mapping[str, Any]


def mixed_builds(warehouse: Warehouse, run: Run, steps: Steps) -> str | None:
    """Why the run cannot be published, if it cannot."""
    built = warehouse.rows(
        "select model, max(built_at) as built_at from {steps} as steps where run_id = $opened_by group by model",
        **run,
    )
    stale = stale_steps(_with_retried(steps), {row["model"]: row["built_at"] for row in built})
    # A command that was killed has noted no steps.
    stamps = warehouse.rows(
        """
        select run_id from {gate} as gate
        union select run_id from {new_scores} as scores
        union select run_id from {unlogged_scores} as unlogged
        union select built_by from {new_audiences} as audiences
        """
    )
    if not stale and run["opened_by"] == Build.of(warehouse).run_id and stamps == [{"run_id": run["run_id"]}]:
        return None
    such_as = f", such as {', '.join(stale[:3])}" if stale else ""
    return (
        f"the selector left out steps of this run{such_as}, so its tables come from different builds. Nothing was "
        "stored or published. Run `dbt build`, or select +landmark__scores."
    )


def _with_retried(steps: Steps) -> dict[str, Any]:
    files = (Path(steps["project_dir"], folder, "run_results.json") for folder in steps["retried"])
    results = [
        result for file in files if file.exists() for result in json.loads(file.read_bytes())["results"]
    ]
    retried = {result["unique_id"] for result in results if result["status"] != "success"}
    return {
        key: step | {"is_selected": step["is_selected"] or key in retried}
        for key, step in steps["models"].items()
    }


def stale_steps(steps: Mapping[str, Any], built_at: Mapping[str, datetime]) -> list[str]:
    """Those not built since the run opened, or built before a parent was, earliest in the graph first."""
    parents = {key: [each for each in step["parents"] if each in steps] for key, step in steps.items()}
    times: dict[str, datetime] = {}
    stale = []
    for key in TopologicalSorter(parents).static_order():
        step = steps[key]
        times[key] = max((times[each] for each in parents[key]), default=datetime.min)
        own = datetime.max if step["is_selected"] else built_at.get(step["name"])
        if own is None or own < times[key]:
            stale.append(step["name"])
        else:
            times[key] = own
    return stale
