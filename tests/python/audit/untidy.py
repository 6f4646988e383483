"""A small shop with every kind of task, and data as untidy as Landmark accepts."""

import numpy as np
import pandas as pd
from random_events import START, random_inputs

TASKS = {
    "weekly": {
        "score_every": "day",
        "population": {"has": "purchase", "within_days": 20},
        "targeting": {"attributes": {"tier": "gold"}},
        "label": {"event": "purchase", "horizon_days": 7},
    },
    "monthly": {"every": "month", "label": {"absent": "purchase", "horizon_days": 10}},
    "hourly": {"every": "36 hours", "label": {"event": "purchase", "agg": "sum", "horizon_hours": 12}},
    "pings": {"label": {"event": "ping", "gap_days": 1, "horizon_days": 3}, "predict": ["survival"]},
    "returns": {
        "every": "event",
        "population": {"event": "purchase"},
        "label": {"event": "return", "horizon_days": 9},
    },
    "churn": {
        "population": {"episode": "plan"},
        "label": {"episode_ends": True, "horizon_days": 14},
        "predict": ["survival"],
    },
    "applications": {
        "every": "episode",
        "population": {"episode": "plan"},
        "label": {"event": "view", "indeterminate": "return", "horizon_days": 2},
    },
}


def days(numbers):
    return pd.to_timedelta(numbers, unit="D")


def stock(warehouse, seed):
    """Write the inputs: `random_inputs`, with signed-in visitors, a feed with two outages, episodes and attributes."""
    random = np.random.default_rng(seed)
    events, identities = random_inputs(seed, count=700)
    is_signed_in = events.customer_id.eq("c3") & (random.random(len(events)) < 0.3)
    events.loc[is_signed_in, "visitor_id"] = "v3"
    # Some corrections arrive together with the version that they correct.
    twins = events.dropna(subset="event_id").sample(100, random_state=seed)
    twins = twins.assign(event_time=twins.event_time - days(1))

    # The first outage is filled on day 60, and the second never.
    ping_days = np.array([day for day in np.arange(0, 115, 1 / 12) if not 80 <= day < 86])
    pings = pd.DataFrame({"event_type": "ping", "event_time": START + days(ping_days).round("s")})
    pings["customer_id"] = [f"c{n}" for n in random.integers(5, size=len(pings))]
    pings["available_at"] = pings.event_time.mask((ping_days >= 40) & (ping_days < 46), START + days(60))

    plans = pd.DataFrame({"episode_id": [f"p{n}" for n in range(40)], "episode_type": "plan"})
    plans["customer_id"] = [f"c{n}" for n in random.integers(5, size=40)]
    plans["started_at"] = START + days(random.integers(0, 200, 40) / 2)
    plans["available_at"] = plans.started_at + days(random.choice([0, 0, 3], 40))
    plans["ended_at"] = plans.started_at + days(random.choice([1, 14, 30, np.nan], 40))
    plans["end_available_at"] = plans.ended_at + days(random.choice([0, 0, 9], 40))

    # Some ends are moved or withdrawn later on, and some are renewals.
    news = plans[:12].assign(available_at=plans.end_available_at + days(2), end_available_at=pd.NaT)
    news["ended_at"] = news.ended_at + days(random.choice([10, np.nan], 12))
    renewals = (
        plans[12:24].dropna().assign(episode_id=lambda rows: rows.episode_id + "b", end_available_at=pd.NaT)
    )
    renewals["started_at"], renewals["ended_at"] = renewals.ended_at, renewals.ended_at + days(8)
    renewals["available_at"] = renewals.started_at + days(random.choice([0, 20], len(renewals)))
    plans = pd.concat([plans, news.dropna(subset="available_at"), renewals])

    tiers = pd.DataFrame({"attribute": "tier", "value": random.choice(["gold", "tin"], 30)})
    tiers["customer_id"] = [f"c{n}" for n in random.integers(5, size=30)]
    tiers["valid_from"] = START + days(random.integers(0, 110, 30))
    tiers["available_at"] = tiers.valid_from + days(random.choice([-3, 0, 7], 30))

    events = pd.concat([events, twins, pings], ignore_index=True)
    is_correction = events.available_at > events.groupby("event_id").available_at.transform("min")
    events["is_deleted"] = is_correction & (events.available_at.dt.day % 4 == 0)
    warehouse.write("events", events).write("identities", identities)
    warehouse.settings["events"] = {"from": warehouse.settings["events"], "where": "not is_deleted"}
    warehouse.write("episodes", plans).write("attributes", tiers)
    warehouse.query(
        """
        create table landmark__assignment_log as
        select
            'c' || n % 5 as customer_id, 'offer' as campaign_id, if(n % 3 = 0, 'holdout', 'treatment') as arm,
            $1 + to_days(n) as as_of, as_of + to_hours(n % 2 * 6) as assigned_at, as_of as round_at,
            'weekly' as task, 'none' as episode_id, 0.5 as score, 0.3 as holdout_share, $2 as dataset
        from range(10, 110, 3) as days (n)
        """,
        START,
        warehouse.settings.setdefault("dataset", "shop"),
    )
    return warehouse
