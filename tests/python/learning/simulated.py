"""Small simulated tasks with known effects, in the shape that training is given."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit

from landmark.learning.data import KEY, TaskData
from landmark.plan.tasks import Task

START = pd.Timestamp("2023-01-02")
NEVER = pd.Timestamp("9000-01-01")
CATALOG = pd.DataFrame(
    [
        ("purchase_recency", "purchases", "recency", None, "number", "days since the last order"),
        ("purchase_tenure", "purchases", "tenure", None, "number", "days since the first order"),
        ("purchase_days_all", "purchases", "active_days", None, "number", "days with an order"),
        ("purchase_orders_all", "purchases", "orders", None, "number", "orders to date"),
        ("purchase_spend_all", "purchases", "sum", None, "number", "spend to date"),
        ("views_7d", "usage", "count", 7, "number", "views in the last 7 days"),
        ("views_91d", "usage", "count", 91, "number", "views in the last 91 days"),
        ("country", "relationship", "value", None, "text", "country"),
    ],
    columns=["feature", "family", "aggregate", "window_days", "data_type", "description"],
)


def week(number):
    return START + pd.Timedelta(weeks=number)


def usual_log_odds(rows):
    return -2.5 + 0.7 * rows["views_7d"] + (rows["country"] == "DE") - rows["purchase_recency"] / 100


def task(
    customers=200, weeks=range(30), horizon_days=7, log_odds=usual_log_odds, now=None, name="buys", **keys
):
    """Outcomes come sooner with more views, and are worth more with more orders."""
    random = np.random.default_rng(1)
    rows = pd.merge(
        pd.DataFrame({"customer_id": [f"{number:04}" for number in range(customers)], "episode_id": ""}),
        pd.DataFrame({"as_of": [week(number) for number in weeks], "week": weeks}),
        how="cross",
    )
    size = len(rows)
    recency, orders = random.exponential(60, size), 1.0 + random.poisson(2, size)
    rows = rows.assign(
        weight=1.0,
        purchase_recency=recency,
        purchase_tenure=recency + (orders - 1) * random.exponential(30, size),
        purchase_days_all=orders,
        purchase_orders_all=orders,
        purchase_spend_all=orders * random.gamma(2, 20, size),
        views_7d=random.poisson(1, size).astype(float),
        views_91d=random.poisson(13, size).astype(float),
        country=random.choice(["DE", "US", "GB"], size),
    )
    rows["chance"] = expit(log_odds(rows))
    label = random.random(size) < rows["chance"]
    end = rows["as_of"] + pd.Timedelta(days=horizon_days)
    versions = rows[KEY].assign(
        label=label.astype(float),
        is_indeterminate=False,
        duration=np.where(label, horizon_days * random.beta(2, 1 + 2 * rows["views_7d"]), np.nan),
        outcome_value=label * orders * random.gamma(4, 5, size),
        label_end=end,
        label_available_at=end,
        label_superseded_at=NEVER,
    )
    now = now or end.max()
    label = {"event": "purchase", "horizon_days": horizon_days} | keys.pop("label", {})
    declared = Task.declared(name, {"label": label, "predict": []} | keys)
    return TaskData(declared, CATALOG, rows[rows["as_of"] <= now], versions[end <= now], now)


def redeclared(data, **keys):
    """The same rows, with these keys of the task declared otherwise."""
    written = data.task.model_dump(mode="json", by_alias=True, exclude_unset=True)
    return replace(data, task=Task.declared(data.task.name, written | keys))


def table(training, name):
    return training.tables[name].to_pandas()


def metric(training, name, model="xgboost", split="test"):
    return table(training, "metrics").set_index(["model", "split", "metric"]).loc[model, split, name]["value"]


def with_input(data, name, values, family="custom", aggregate="supplied", data_type="number"):
    entry = {
        "feature": name,
        "family": family,
        "aggregate": aggregate,
        "data_type": data_type,
        "description": name,
    }
    catalog = pd.DataFrame([*data.catalog.to_dict("records"), entry])
    return replace(data, catalog=catalog, rows=data.rows.assign(**{name: values}))
