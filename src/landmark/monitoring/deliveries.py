"""Hands a build's alerts to the webhook."""

import pyarrow as pa

from landmark.build import Build, progress
from landmark.engines.warehouse import Warehouse
from landmark.monitoring import webhook
from landmark.monitoring.sent_alerts import kept_in_destination
from landmark.state.ownership import Claimant

SCHEMA = pa.schema([("alert_id", pa.string()), ("delivery", pa.string()), ("is_failed", pa.bool_())])


def send(warehouse: Warehouse) -> list[dict[str, object]]:
    """What became of each alert. Each is also shown in dbt's output."""
    build = Build.of(warehouse)
    alerts = warehouse.rows("select * from {alerts} as alerts order by severity, kind, subject")
    for alert in alerts:
        progress(f"{alert['severity']} in {alert['subject']}: {alert['message']} {alert['remedy']}")

    # A replay of the past says nothing about which alerts are open today.
    if warehouse.rows("select is_backdated from {this_run} as this_run")[0]["is_backdated"]:
        deliveries = {alert["alert_id"]: webhook.Delivery("backdated build") for alert in alerts}
    else:
        with kept_in_destination(Claimant.of(build), build.folder, progress):
            deliveries = webhook.notify(alerts, build.folder, build.dataset, build.target)
    return [
        {"alert_id": alert_id, "delivery": each.words, "is_failed": each.is_failed}
        for alert_id, each in deliveries.items()
    ]
