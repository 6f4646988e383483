"""Hands a build's alerts to the webhook."""

import pyarrow as pa

from landmark.monitoring import webhook
from landmark.warehouse import Warehouse, progress

SCHEMA = pa.schema([("alert_id", pa.string()), ("delivery", pa.string())])


def send(warehouse: Warehouse) -> list[dict[str, str]]:
    """What became of each alert. Each is also shown in dbt's output."""
    alerts = warehouse.rows("select * from {alerts} as alerts order by severity, kind, subject")
    for alert in alerts:
        progress(f"{alert['severity']} in {alert['subject']}: {alert['message']} {alert['remedy']}")

    # A replay of the past says nothing about which alerts are open today.
    if warehouse.rows("select is_backdated from {this_run} as this_run")[0]["is_backdated"]:
        deliveries = {alert["alert_id"]: "backdated build" for alert in alerts}
    else:
        deliveries = webhook.notify(alerts, warehouse.build.home, warehouse.build.dataset)
    return [{"alert_id": alert_id, "delivery": delivery} for alert_id, delivery in deliveries.items()]
