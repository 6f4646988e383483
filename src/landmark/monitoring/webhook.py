"""Posts each new alert once to a webhook in Slack's format."""

import hashlib
import os
from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path
from typing import Any

import requests

from landmark.files import write_text

ADDRESS_VARIABLE = "LANDMARK_WEBHOOK_URL"
TIMEOUT_SECONDS = 10
# Slack takes 50 blocks in a message, and 3,000 characters in a block.
ALERTS_PER_MESSAGE = 20
MAX_CHARACTERS = 2_900

Alert = Mapping[str, Any]


def notify(alerts: Sequence[Alert], home: Path, sender: str) -> dict[str, str]:
    """Send those of the open `alerts` that `sender` has not sent yet; give each one's delivery by `alert_id`.

    An alert is remembered while it stays open, so one that clears and returns is sent again, and so is one
    that could not be delivered.
    """
    address = os.environ.get(ADDRESS_VARIABLE, "").strip()
    memory = home / "sent_alerts" / f"{hashlib.sha256(sender.encode()).hexdigest()[:16]}.txt"
    remembered = set(memory.read_text("utf-8").splitlines()) if memory.exists() else set()
    sent = remembered & {alert["alert_id"] for alert in alerts}
    if sent != remembered:
        write_text(memory, "\n".join(sorted(sent)))

    deliveries = dict.fromkeys(sent, "sent earlier")
    waiting = [alert for alert in alerts if alert["alert_id"] not in sent]
    obstacle = None if address else "no webhook"
    for start in range(0, len(waiting), ALERTS_PER_MESSAGE):
        batch = waiting[start : start + ALERTS_PER_MESSAGE]
        obstacle = obstacle or _post(address, _message(batch, sender))
        deliveries |= {alert["alert_id"]: obstacle or "sent" for alert in batch}
        if not obstacle:
            sent |= {alert["alert_id"] for alert in batch}
            write_text(memory, "\n".join(sorted(sent)))
    return deliveries


def _message(alerts: Sequence[Alert], sender: str) -> dict[str, Any]:
    title = f"Landmark ({sender}): {len(alerts)} new alert{'s' * (len(alerts) > 1)}"
    texts = [title] + [
        f"{alert['severity'].upper()} in {alert['subject']}: {alert['message']}\n{alert['remedy']}"
        for alert in alerts
    ]
    # Slack shows the blocks, and finds no mention, link or markup in plain text. `text` is what a
    # notification shows, and it is escaped as Slack asks.
    return {
        "text": escape("\n\n".join(text[:MAX_CHARACTERS] for text in texts), quote=False),
        "mrkdwn": False,
        "parse": "none",
        "unfurl_links": False,
        "unfurl_media": False,
        "blocks": [
            {"type": "section", "text": {"type": "plain_text", "text": text[:MAX_CHARACTERS], "emoji": False}}
            for text in texts
        ],
    }


def _post(address: str, message: Mapping[str, Any]) -> str | None:
    """Why the message was not delivered, if it was not. The address is a secret, and errors quote it."""
    try:
        response = requests.post(address, json=message, timeout=TIMEOUT_SECONDS, allow_redirects=False)
    except (requests.RequestException, ValueError) as error:
        return f"failed: {type(error).__name__}"
    return None if 200 <= response.status_code < 300 else f"failed: HTTP {response.status_code}"
