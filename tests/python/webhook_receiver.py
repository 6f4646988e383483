import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest


class Receiver(HTTPServer):
    """A webhook on loopback. It is busy `busy_count` times, then answers with `status`. It keeps what it accepts."""

    status = 200
    busy_count = 0

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.address = f"http://127.0.0.1:{self.server_port}/services/s3cr3t"
        self.messages = []

    def take(self):
        """The text of each alert received since the last call."""
        messages, self.messages = self.messages, []
        return [block["text"]["text"] for message in messages for block in message["blocks"][1:]]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status = 429 if self.server.busy_count else self.server.status
        self.server.busy_count -= status == 429
        if status == 200:
            self.server.messages.append(message | {"received_at": time.monotonic()})
        self.send_response(status)
        self.send_header("Retry-After", "1")
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def listening():
    with Receiver() as server, pytest.MonkeyPatch.context() as patch:
        patch.setenv("LANDMARK_WEBHOOK_URL", server.address)
        patch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def receiver(listening):
    listening.status, listening.messages = 200, []
    return listening
