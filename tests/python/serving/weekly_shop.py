"""A tiny simulated shop that lives a week at a time, so that a campaign can change what its customers do."""

import numpy as np
import pandas as pd

CONTACT_EFFECT = 0.3
CUSTOMERS = np.array([f"{number:03}" for number in range(200)])

SETTINGS = {
    "tasks": {
        "buys": {
            "population": {"has": "view"},
            "label": {"event": "purchase", "horizon_days": 7},
            "predict": [],
        }
    },
    "features": {"views": {"event": "view", "agg": "count", "days": [7]}},
    "default_features": False,
    "allowance_hours": 0,
    "audit_cutoffs": 1,
    "studies": [],
}


def monday(week):
    return pd.Timestamp("2024-01-01") + pd.Timedelta(weeks=week)


class Shop:
    """Customers who viewed more last week are likelier to buy in this one, and so are those contacted."""

    def __init__(self):
        self._random = np.random.default_rng(0)
        self._views = np.zeros(len(CUSTOMERS), int)
        self._weeks = []

    @property
    def events(self):
        return pd.concat(self._weeks, ignore_index=True)

    def live(self, week, contacted=(), purchases_arrive=None, view_rate=1.5):
        chance = np.minimum(0.05 + 0.1 * self._views, 0.7) + CONTACT_EFFECT * np.isin(
            CUSTOMERS, list(contacted)
        )
        buyers = CUSTOMERS[self._random.random(len(CUSTOMERS)) < chance]
        self._views = self._random.poisson(view_rate, len(CUSTOMERS))
        self._add(week, "view", CUSTOMERS.repeat(self._views), None)
        self._add(week, "purchase", buyers, purchases_arrive)

    def _add(self, week, event_type, customers, arrival):
        times = monday(week) + pd.to_timedelta(self._random.integers(1, 7 * 86400, len(customers)), unit="s")
        events = {"customer_id": customers, "event_type": event_type, "event_time": times, "value": 10.0}
        self._weeks.append(pd.DataFrame(events | {"available_at": arrival or times}))
