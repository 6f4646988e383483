"""The harness on Spark, and the data and declarations that both engines are given."""

import re

import numpy as np
import pandas as pd
from harness import WORK, Warehouse
from random_events import START, random_inputs, write_in_zones

from landmark.engines.spark.session import open_session

# Text that Spark would read as an escape, a quote's end and a variable.
AWKWARD = "it's a \\n ${env:HOME}\\"

SETTINGS = {
    "now": "2024-04-22 06:00:00",
    "audit_cutoffs": 1,
    "studies": [],
    "tasks": {
        "weekly": {
            "population": {"has": "purchase", "within_days": 10, "lacks": "return", "lacks_within_days": 3},
            "targeting": {"attributes": {"plan": AWKWARD}},
            "label": {"event": "purchase", "gap_days": 1, "horizon_days": 3},
            "predict": ["value", "survival"],
        },
        "monthly": {
            "every": "month",
            "score_every": "day",
            "label": {"absent": "purchase", "horizon_months": 1},
        },
        "spend": {"every": "36 hours", "label": {"event": "purchase", "agg": "sum", "horizon_hours": 30}},
        "next": {
            "every": "week",
            "label": {"event": "purchase", "per": "item_id", "horizon_days": 7},
            "candidates": 4,
            "top": 2,
        },
        "lines": {
            "every": "event",
            "population": {"event": "purchase"},
            "label": {"event": "return", "horizon_days": 9},
        },
        "churn": {
            "population": {"episode": "trial"},
            "label": {"episode_ends": True, "horizon_days": 14, "grace_days": 4},
        },
    },
    "default_features": False,
    "features": {
        agg: {"event": ["purchase", "view"], "agg": agg, "days": [7, "all"]}
        for agg in [
            "sum",
            "stddev",
            "orders",
            "active_days",
            "active_weeks",
            "sessions",
            "gap_mean",
            "min",
            "max",
        ]
    }
    | {
        "recency": {"event": "purchase", "agg": "recency"},
        "tenure": {"event": "purchase", "agg": "tenure"},
        "awkward": {"event": "purchase", "agg": "count", "days": [30], "where": {"channel": [AWKWARD]}},
        "plan": {"attribute": "plan"},
    },
}


class SparkWarehouse(Warehouse):
    """A process has one Spark session, and so one home."""

    @property
    def session(self):
        return open_session("local[1]", self.home, {})

    def query(self, sql):
        self.session.sql("create schema if not exists main")
        self.session.catalog.setCurrentDatabase("main")
        # Spark has no search path.
        for name in set(re.findall(r"(?<![.\w])landmark__\w+", sql)):
            if self.session.catalog.tableExists(f"{WORK}.{name}"):
                sql = re.sub(rf"(?<![.\w]){name}\b(?!\.)", f"{WORK}.{name}", sql)
        return self.session.sql(sql).toArrow().to_pandas()

    def _places(self):
        return [*super()._places(), "--target=spark"]

    def _dag_shape(self, settings):
        return "spark" + super()._dag_shape(settings)


def write_inputs(warehouse):
    events, identities = random_inputs(seed=2)
    events["channel"] = events.channel.replace("it's", AWKWARD)
    write_in_zones(warehouse, events, ["America/Santiago", "Australia/Sydney"])
    # Versions that arrive together are ordered by their content, NULLs included.
    instants = warehouse.settings["events"][0]["from"]
    rows = pd.read_parquet(instants)
    twins = rows.dropna(subset=["event_id", "value"]).head(40)
    pd.concat([rows, twins.assign(value=None).astype(rows.dtypes)]).to_parquet(instants, index=False)

    random = np.random.default_rng(2)

    def days(high):
        return pd.to_timedelta(random.integers(high, size=40), unit="D")

    customers = [f"c{n % 5}" for n in range(40)]
    attributes = pd.DataFrame(
        {"customer_id": customers, "attribute": "plan", "valid_from": START + days(100)}
    )
    attributes["value"] = random.choice(["free", AWKWARD, None], 40)
    attributes["available_at"] = attributes.valid_from + days(9)
    episodes = pd.DataFrame({"customer_id": customers, "episode_id": range(40), "episode_type": "trial"})
    episodes["started_at"] = START + days(100)
    episodes["ended_at"] = episodes.started_at + days(50)
    episodes["end_available_at"] = episodes.ended_at + days(4)
    # Some ends are announced ahead, and some are moved or withdrawn by a later row.
    episodes.loc[:9, "end_available_at"] = episodes.started_at + days(5)
    news = episodes[5:20].assign(available_at=episodes.started_at + days(60), end_available_at=pd.NaT)
    news["ended_at"] = (news.ended_at + pd.Timedelta(days=9)).where(news.episode_id % 2 == 0)
    episodes = pd.concat([episodes, news.astype(episodes.dtypes)])

    warehouse.write("identities", identities).write("attributes", attributes, is_zoned=False)
    return warehouse.write("episodes", episodes, is_zoned=False)
