"""A simulated shop whose orders are in another warehouse, and the dbt project that scores them."""

from uuid import uuid4

import pandas as pd
from harness import Warehouse, host_project
from state import hosted_shop
from state.hosted_shop import monday


class Shop:
    def __init__(self, remote):
        self.remote, self.project = remote, host_project(remote.folder)
        self.orders = hosted_shop.orders().assign(
            available_at=lambda rows: rows.event_time + pd.Timedelta(minutes=5)
        )
        self.events = {"connection": "warehouse", "from": f"{remote.shop}.orders", "event_type": "purchase"}

    def load(self, week):
        """The orders that have arrived by that Monday."""
        self.remote.load("orders", self.orders[self.orders.available_at < monday(week)])

    def job(self, week, home=None, target="prod", **settings):
        """In a folder that is empty, unless `home` names an earlier job's."""
        own = {"events": self.events, "publish": self.remote.publish, "now": monday(week)}
        own["campaigns"] = {"offer": hosted_shop.SETTINGS["campaigns"]["offer"] | {"holdout": 0.25}}
        home = self.project / "homes" / (home or uuid4().hex)
        return Warehouse(home, self.project, target, **hosted_shop.SETTINGS | own | settings)


def in_order(rows, *without):
    rows = rows.drop(columns=list(without))
    return rows.sort_values(list(rows), ignore_index=True)
