"""Fits an uplift model for each campaign whose experiment is large enough."""

import json
from typing import Any

import pyarrow as pa

from landmark.build import Build, progress
from landmark.engines.warehouse import Warehouse
from landmark.loading.inputs import Inputs
from landmark.plan.tasks import Task

MIN_ARM_CUSTOMERS = 100

_POINT = pa.struct([(name, pa.float64()) for name in ("targeted_share", "uplift_gain", "random_gain")])
SCHEMA = pa.schema(
    {
        "campaign_id": pa.string(),
        "status": pa.string(),
        "message": pa.string(),
        "customer_count": pa.int64(),
        "qini": pa.float64(),
        "qini_lower": pa.float64(),
        "qini_upper": pa.float64(),
        "curve": pa.list_(_POINT),
        "model_json": pa.string(),
    }
)

_CAMPAIGNS = """
    select
        campaigns.campaign_id,
        campaigns.task,
        campaigns.goal,
        tasks.definition,
        count(outcomes.label) filter (where outcomes.arm = 'treatment') as treatment_count,
        count(outcomes.label) filter (where outcomes.arm = 'holdout') as holdout_count
    from {campaigns} as campaigns
    inner join {tasks} as tasks on campaigns.task = tasks.task
    left join {outcomes} as outcomes
        on campaigns.campaign_id = outcomes.campaign_id and campaigns.task = outcomes.task
    group by campaigns.campaign_id, campaigns.task, campaigns.goal, tasks.definition
"""

# The prefix keeps these columns apart from features of the same name.
_EXPERIMENT = """
    select task, customer_id, episode_id, as_of, label, arm as landmark__arm, holdout_share as landmark__share
    from {outcomes} as outcomes
    where campaign_id = $campaign_id and task = $task and label is not null
    qualify row_number() over (order by as_of, md5(customer_id)) <= $customers
"""

_USABLE_INPUTS = """
    select * from {catalog} as catalog
    where feature not in (select feature from {left_out} as left_out where task = $task)
    order by feature
"""


def train_uplift_models(warehouse: Warehouse) -> list[dict[str, Any]]:
    return [campaign | _train(warehouse, campaign) for campaign in warehouse.rows(_CAMPAIGNS)]


def _train(warehouse: Warehouse, campaign: dict[str, Any]) -> dict[str, Any]:
    treated, held_out = campaign["treatment_count"], campaign["holdout_count"]
    if min(treated, held_out) < MIN_ARM_CUSTOMERS:
        return {
            "status": "needs_data",
            "message": f"An uplift model needs mature outcomes for {MIN_ARM_CUSTOMERS} customers per arm. "
            f"There are {treated:,} treated and {held_out:,} held out.",
            "customer_count": treated + held_out,
        }

    from landmark.campaigns.qini import SHARES
    from landmark.campaigns.uplift import beats_random, fit_uplift
    from landmark.learning.data import own_catalog
    from landmark.learning.selection import select_inputs

    progress(f"{campaign['campaign_id']}: fitting the uplift model")
    task = Task.from_json(campaign["definition"])
    catalog = warehouse.frame(_USABLE_INPUTS, task=task.name)
    catalog = select_inputs(own_catalog(catalog, task), task.families, task.lookback_days)
    rows = warehouse.frame(
        Inputs(warehouse).select(_EXPERIMENT, catalog["feature"]),
        customers=Build.of(warehouse).settings.max_uplift_customers,
        **campaign,
    )
    experiment = rows[["customer_id", "as_of"]].assign(
        outcome=rows["label"] if campaign["goal"] == "raise" else -rows["label"],
        is_treated=rows["landmark__arm"] == "treatment",
        holdout_share=rows["landmark__share"],
    )
    model, curve = fit_uplift(experiment, rows, catalog)

    is_usable = beats_random(curve)
    return {
        "status": "usable" if is_usable else "no_better_than_random",
        "message": "Targeting by uplift beats random targeting on customers that the model did not see."
        if is_usable
        else "Targeting by uplift has not been shown to beat random targeting, so it is not used.",
        "customer_count": curve.customer_count,
        "qini": curve.coefficient,
        "qini_lower": curve.lower,
        "qini_upper": curve.upper,
        "curve": list(zip(SHARES.round(2), curve.gains, curve.random_gains, strict=True)),
        "model_json": json.dumps(model.to_dict()),
    }
