"""Predicts uplift for the candidates of each campaign that ranks by it and has a usable model."""

import json
from collections.abc import Iterator
from functools import partial
from typing import Any

import pyarrow as pa

from landmark.engines.warehouse import TIME, Warehouse, to_arrow
from landmark.loading.inputs import Inputs

SCHEMA = pa.schema(
    {
        "campaign_id": pa.string(),
        "customer_id": pa.string(),
        "episode_id": pa.string(),
        "as_of": TIME,
        "uplift": pa.float64(),
    }
)

_MODELS = """
    select models.campaign_id, models.model_json
    from {models} as models
    inner join {campaigns} as campaigns on models.campaign_id = campaigns.campaign_id
    where models.status = 'usable' and campaigns.rank_by = 'uplift'
"""

_CANDIDATES = f"""
    select campaign_id as landmark__campaign, task, customer_id, episode_id, as_of
    from {{candidates}} as candidates
    where campaign_id in (select in_use.campaign_id from ({_MODELS}) as in_use)
"""


def score_uplift(warehouse: Warehouse) -> Any:
    models = {row["campaign_id"]: json.loads(row["model_json"]) for row in warehouse.rows(_MODELS)}
    if not models:
        return []
    inputs = Inputs(warehouse)
    used = {each["name"] for model in models.values() for each in model["inputs"]}
    candidates = inputs.select(_CANDIDATES, [name for name in inputs.catalog if name in used])
    return warehouse.map_batches(candidates, partial(_score, models), SCHEMA)


def _score(stored: dict[str, Any], batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    from landmark.learning.trees import Trees

    models = {campaign_id: Trees.from_dict(model) for campaign_id, model in stored.items()}
    for batch in batches:
        for campaign_id, rows in batch.to_pandas().groupby("landmark__campaign"):
            scored = rows.assign(campaign_id=campaign_id, uplift=models[campaign_id].margin(rows))
            yield from to_arrow(scored, SCHEMA).to_batches()
