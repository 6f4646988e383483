"""A simulated shop in a dbt project of its own, with a prod and a dev target."""

import numpy as np
import pandas as pd
from harness import Warehouse, host_project

START = pd.Timestamp("2024-01-01")
CUSTOMERS = np.array([f"customer-{number:03}" for number in range(120)])

# `twin` has prod's very tables.
PROFILES = """
landmark:
  target: dev
  outputs:
    prod: &prod {type: duckdb, path: "{{ env_var('LANDMARK_HOME') }}/prod.duckdb", schema: main}
    dev: {type: duckdb, path: "{{ env_var('LANDMARK_HOME') }}/dev.duckdb"}
    twin: *prod
    beside: {<<: *prod, schema: beside}
"""

MODELS = {
    "stg_orders": """{{ config(materialized='table') }} from '{{ env_var("LANDMARK_HOME") }}/orders.parquet'""",
    "best_customers": "{{ config(materialized='table') }} from {{ ref('landmark__scores') }} where score > 0.2",
}

SETTINGS = {
    "events": {"from": "stg_orders", "event_type": "purchase"},
    "features": {"orders": {"event": "purchase", "agg": "count", "days": [28, "all"]}},
    "default_features": False,
    "campaigns": {
        "offer": {
            "task": "purchase_7d",
            "top": 20,
            "holdout": 0,
            "frequency_cap": {"contacts": 1, "days": 10},
        }
    },
    "studies": [],
    "audit_cutoffs": 1,
    "audit_customers": 5,
}


def monday(week):
    return str(START + pd.Timedelta(weeks=week, hours=6))


def orders():
    random = np.random.default_rng(0)
    buyers = CUSTOMERS.repeat(random.poisson(random.gamma(2, 8, len(CUSTOMERS))))
    times = START + pd.to_timedelta(random.integers(0, 30 * 7 * 86400, len(buyers)), unit="s")
    return pd.DataFrame({"customer_id": buyers, "event_time": times, "value": 10.0})


def project(folder, config="", **models):
    host_project(folder, **MODELS | models)
    (folder / "profiles.yml").write_text(PROFILES)
    with (folder / "dbt_project.yml").open("a") as file:
        file.write(config)
    return folder


def shop(home, project, target="prod", rows=None, **settings):
    warehouse = Warehouse(home, project, target, **SETTINGS | settings)
    (orders() if rows is None else rows).to_parquet(warehouse.home / "orders.parquet")
    return warehouse
