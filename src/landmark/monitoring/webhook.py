"""Posts each new alert once to a webhook in Slack's format."""

import hashlib
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

import requests
from requests.adapters import HTTPAdapter, Retry

from landmark.files import write_text

ADDRESS_VARIABLE = "LANDMARK_WEBHOOK_URL"
TIMEOUT_SECONDS = 10
# Slack takes 50 blocks in a message and 3,000 characters in a block. It asks for 4,000 in all, and a message a second.
ALERTS_PER_MESSAGE = 20
MAX_CHARACTERS = 2_900
MESSAGE_CHARACTERS = 3_800
NO_WEBHOOK = "no webhook"
PAUSE_SECONDS = 1.0
# Only answers which say that the message was not taken are retried, so none is posted twice.
RETRIES = Retry(
    total=3, connect=0, read=False, status_forcelist=[429, 503], allowed_methods=["POST"],
    backoff_factor=1, retry_after_max=60, raise_on_status=False,
)  # fmt: skip

Alert = Mapping[str, Any]


@dataclass(frozen=True)
class Delivery:
    words: str
    is_failed: bool = False


def webhook_address() -> str:
    return os.environ.get(ADDRESS_VARIABLE, "").strip()


def memory_in(folder: Path) -> Path:
    """It has a file for each sender, with an `alert_id` on each line."""
    return folder / "sent_alerts"


def notify(
    alerts: Sequence[Alert], folder: Path, sender: str, target: str | None = None
) -> dict[str, Delivery]:
    """Send those of the open `alerts` that `sender` has not sent yet; give each one's delivery by `alert_id`.

    An alert is remembered in the target's `folder` while it stays open, so one that clears and returns is sent
    again, and so is one that could not be delivered.
    """
    address = webhook_address()
    memory = memory_in(folder) / f"{hashlib.sha256(sender.encode()).hexdigest()[:16]}.txt"
    remembered = set(memory.read_text("utf-8").splitlines()) if memory.exists() else set()
    sent = remembered & {alert["alert_id"] for alert in alerts}
    if sent != remembered:
        write_text(memory, "\n".join(sorted(sent)))

    deliveries = dict.fromkeys(sent, Delivery("sent earlier"))
    obstacle = None if address else Delivery(NO_WEBHOOK)
    for number, batch in enumerate(_batches([alert for alert in alerts if alert["alert_id"] not in sent])):
        if not obstacle:
            time.sleep(PAUSE_SECONDS if number else 0)
            obstacle = _post(address, _message(batch, f"{sender}, {target}" if target else sender))
        deliveries |= {alert["alert_id"]: obstacle or Delivery("sent") for alert in batch}
        if not obstacle:
            sent |= {alert["alert_id"] for alert in batch}
            write_text(memory, "\n".join(sorted(sent)))
    return deliveries


def _batches(alerts: Sequence[Alert]) -> Iterator[list[Alert]]:
    batch: list[Alert] = []
    for alert in alerts:
        length = sum(len(escape(_text(each))) for each in [*batch, alert])
        if batch and (len(batch) == ALERTS_PER_MESSAGE or length > MESSAGE_CHARACTERS):
            yield batch
            batch = []
        batch.append(alert)
    if batch:
        yield batch


def _text(alert: Alert) -> str:
    """A long message is cut, and not the remedy after it."""
    remedy = f"\n{alert['remedy']}"[: MAX_CHARACTERS // 2]
    return (
        f"{alert['severity'].upper()} in {alert['subject']}: {alert['message']}"[
            : MAX_CHARACTERS - len(remedy)
        ]
        + remedy
    )


def _message(alerts: Sequence[Alert], sender: str) -> dict[str, Any]:
    texts = [
        f"Landmark ({sender[:100]}): {len(alerts)} new alert{'s' * (len(alerts) > 1)}",
        *map(_text, alerts),
    ]
    # Slack shows the blocks, and finds no mention, link or markup in plain text. `text` is what a
    # notification shows, and it is escaped as Slack asks.
    return {
        "text": escape("\n\n".join(texts), quote=False),
        "mrkdwn": False,
        "parse": "none",
        "unfurl_links": False,
        "unfurl_media": False,
        "blocks": [
            {"type": "section", "text": {"type": "plain_text", "text": text, "emoji": False}}
            for text in texts
        ],
    }


def _post(address: str, message: Mapping[str, Any]) -> Delivery | None:
    """Why the message was not delivered, if it was not. The address is a secret, and errors quote it."""
    try:
        with requests.Session() as session:
            for scheme in ("http://", "https://"):
                session.mount(scheme, HTTPAdapter(max_retries=RETRIES))
            response = session.post(address, json=message, timeout=TIMEOUT_SECONDS, allow_redirects=False)
    except (requests.RequestException, ValueError) as error:
        return Delivery(f"failed: {type(error).__name__}", is_failed=True)
    return (
        None
        if 200 <= response.status_code < 300
        else Delivery(f"failed: HTTP {response.status_code}", is_failed=True)
    )
