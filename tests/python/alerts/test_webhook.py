import socket
import time

import pytest

from landmark.monitoring import webhook


def notify(*arguments):
    return {alert_id: delivery.words for alert_id, delivery in webhook.notify(*arguments).items()}


def alert(name, message="It broke."):
    return {
        "alert_id": name,
        "severity": "warning",
        "subject": name,
        "message": message,
        "remedy": "Mend it.",
    }


def test_an_alert_is_sent_once_and_again_after_it_clears(receiver, tmp_path):
    assert notify([alert("a")], tmp_path, "main") == {"a": "sent"}
    assert notify([alert("a", "Worse."), alert("b")], tmp_path, "main") == {"a": "sent earlier", "b": "sent"}
    assert notify([alert("b")], tmp_path, "main") == {"b": "sent earlier"}
    assert notify([alert("a"), alert("b")], tmp_path, "main") == {"a": "sent", "b": "sent earlier"}
    assert receiver.take() == [f"WARNING in {name}: It broke.\nMend it." for name in "aba"]


def test_datasets_do_not_share_a_memory(receiver, tmp_path):
    notify([alert("a")], tmp_path, "demo")
    assert notify([alert("a")], tmp_path, "main") == {"a": "sent"}
    assert notify([alert("a")], tmp_path, "demo") == {"a": "sent earlier"}


@pytest.mark.parametrize("status", [302, 404, 500])
def test_a_refused_alert_is_sent_by_the_next_build(receiver, tmp_path, status):
    receiver.status = status
    assert notify([alert("a")], tmp_path, "main") == {"a": f"failed: HTTP {status}"}
    receiver.status = 200
    assert notify([alert("a")], tmp_path, "main") == {"a": "sent"}


def test_an_alert_waits_until_there_is_a_webhook(receiver, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.delenv("LANDMARK_WEBHOOK_URL")
        assert notify([alert("a")], tmp_path, "main") == {"a": "no webhook"}
    assert notify([alert("a")], tmp_path, "main") == {"a": "sent"}


def test_a_bad_address_is_reported_without_being_repeated(receiver, tmp_path, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("LANDMARK_WEBHOOK_URL", f"http://127.0.0.1:{deaf.getsockname()[1]}/s3cr3t")
        assert notify([alert("a")], tmp_path, "main") == {"a": "failed: ConnectionError"}
    monkeypatch.setenv("LANDMARK_WEBHOOK_URL", "s3cr3t")
    assert notify([alert("a")], tmp_path, "main") == {"a": "failed: MissingSchema"}


def test_text_stays_text(receiver, tmp_path):
    text = "<!channel> <@U1> <https://example.com|here> *bold* & {braces}"
    notify([alert("a", text)], tmp_path, "main")
    (message,) = receiver.messages
    assert "<" not in message["text"] and "&lt;!channel&gt;" in message["text"]
    assert message["mrkdwn"] is False
    assert {block["text"]["type"] for block in message["blocks"]} == {"plain_text"}
    assert text in receiver.take()[0]


def test_many_long_alerts_are_split_and_paced(receiver, tmp_path, monkeypatch):
    pauses = []
    monkeypatch.setattr(webhook.time, "sleep", pauses.append)
    notify(
        [alert(str(number), "x" * length) for number, length in enumerate([5000, 1500] * 10 + [9] * 60)],
        tmp_path,
        "main",
    )
    assert max(len(message["blocks"]) for message in receiver.messages) <= 50
    assert max(len(message["text"]) for message in receiver.messages) <= 4000
    assert sum(pauses) == len(receiver.messages) - 1
    texts = receiver.take()
    assert len(texts) == 80 and max(map(len, texts)) <= 3000
    assert all(text.endswith("Mend it.") for text in texts)


def test_a_busy_webhook_is_tried_again_after_the_wait_that_it_asks_for(receiver, tmp_path):
    receiver.busy_count, started = 1, time.monotonic()
    assert notify([alert("a")], tmp_path, "main") == {"a": "sent"}
    (message,) = receiver.messages
    assert message["received_at"] >= started + 1
