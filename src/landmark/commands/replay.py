"""Recompute a published score from the inputs, with the settings and the model that gave it."""

import argparse
import json
import math
from datetime import datetime
from itertools import chain, repeat
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from landmark.commands import project
from landmark.commands.project import Project
from landmark.commands.scratch import Scratch
from landmark.errors import Refusal
from landmark.loading.inputs import Inputs
from landmark.plan.base import as_list
from landmark.plan.inputs import EpisodeSource

_REBUILT = {
    "spine": "spine",
    "catalog": "feature_catalog",
    "features": "features",
    "episode_features": "episode_features",
}

_PUBLISHED = """
    select scores.*, runs.now_at, runs.settings, models.model_json
    from {score_log} as scores
    inner join {runs} as runs on scores.run_id = runs.run_id
    inner join {registry} as models on scores.model_id = models.model_id and models.part = 'model'
    where scores.task = $task
        and (scores.customer_id = $customer_id or ($customer_id like '%@%' and lower(scores.customer_id) = lower($customer_id)))
        and scores.episode_id = coalesce($episode_id, scores.episode_id)
        and scores.as_of = coalesce($as_of, scores.as_of)
        and scores.run_id = coalesce($run_id, scores.run_id)
        and scores.dataset = coalesce($dataset, (select max_by(dataset, run_started_at) from {runs}))
    order by scores.as_of desc, scores.episode_id, runs.run_started_at
    limit 1
"""
_DECISION = """
    select task, customer_id, episode_id, as_of
    from {spine}
    where task = $task and customer_id in ($customer_id, lower($customer_id)) and episode_id = $episode_id and as_of = $as_of
    order by customer_id = $customer_id desc
    limit 1
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("task")
    parser.add_argument("customer_id")
    parser.add_argument("--as-of", type=datetime.fromisoformat, help="UTC; default: the customer's newest")
    parser.add_argument("--episode-id")
    parser.add_argument("--run-id", help="default: the first build that published the key")
    parser.add_argument("--dataset", help="default: that of the last build")
    project.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    with TemporaryDirectory(prefix="landmark-replay-") as folder:
        dbt = Project.of(arguments).require_engine()
        scratch = Scratch(Path(folder), dbt)
        published = _find(scratch, arguments)
        subject = "" if published["episode_id"] == "none" else f" for {published['episode_id']}"
        print(f"Published {published['score']:.6f}{subject} as of {published['as_of']}.")
        print(f"Model {published['model_id']}, build {published['run_id']}. Rebuilding.", flush=True)
        score = _recompute(scratch, published, _settings_then(published, dbt))

    if score is not None and math.isclose(score, published["score"], rel_tol=1e-6, abs_tol=1e-9):
        print(f"Replayed {score:.6f}: the same.")
        return 0
    found = (
        "That row, or an input of its model, no longer exists" if score is None else f"Replayed {score:.6f}"
    )
    print(f"{found}. Source rows, or models that lead to them, have changed since that build.")
    return 1


def _find(scratch: Scratch, arguments: argparse.Namespace) -> dict[str, Any]:
    with scratch.open("score_log", "runs", "registry") as warehouse:
        found = warehouse.rows(_PUBLISHED, **vars(arguments))
    if not found:
        raise Refusal(
            f"no such score of {arguments.task} was published for '{arguments.customer_id}'. "
            "landmark__score_history lists those that were."
        )
    return found[0]


def _settings_then(published: dict[str, Any], dbt: Project) -> dict[str, Any]:
    settings = json.loads(published["settings"]) | {"now": str(published["now_at"]), "publish": None}
    if settings["events"] == "landmark__demo_events":
        del settings["events"]  # Naming any events would switch the demo off.
    if settings["episodes"]:
        # A run from when every column was a field recorded no list of them, so it takes today's.
        listed = [each.fields for each in dbt.settings.episodes]
        sources = map(EpisodeSource.expand, as_list(settings["episodes"]))
        settings["episodes"] = [
            {"fields": fields} | source
            for source, fields in zip(sources, chain(listed, repeat(None)), strict=False)
        ]
    return settings


def _recompute(scratch: Scratch, published: dict[str, Any], settings: dict[str, Any]) -> float | None:
    from landmark.learning.model import Model

    scratch.rebuild(list(_REBUILT.values()), settings)

    model = Model.from_json(published["model_json"])
    with scratch.open(**_REBUILT) as warehouse:
        inputs = Inputs(warehouse)
        if not inputs.catalog.keys() >= set(model.inputs):
            return None
        rows = warehouse.arrow(inputs.select(_DECISION, model.inputs), **published)
    if not len(rows):
        return None
    for name in model.inputs:
        print(f"  {name}: {rows[name][0]}")
    return model.predict(rows, published["level"])["score"][0].as_py()
