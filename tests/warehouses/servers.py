"""A real Postgres and the stand-ins for Snowflake and BigQuery, each on loopback, and a line to them that can be cut."""

import os
import shutil
import socket
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path

STAND_INS = Path(__file__).parents[2] / ".stand-ins"
PASSWORD = "s3cr3t 'p@ss\\word"

# Without these the clients would ask cloud metadata addresses where they run.
NO_PROBES = {
    "DO_NOT_TRACK": "1",
    "SNOWFLAKE_DISABLE_PLATFORM_DETECTION": "true",
    "AWS_EC2_METADATA_DISABLED": "true",
    "NO_GCE_CHECK": "true",
    "no_proxy": "127.0.0.1",
}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def postgres_programs():
    """Their folder, or None."""
    found = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)]
    return next((Path(each).resolve().parent for each in found if each), None)


@contextmanager
def postgres():
    """The dbt target of its superuser. Its own zone and date style are not those that Landmark wants."""
    programs, port = postgres_programs(), free_port()
    # It will not run as root.
    user = {"user": "postgres"} if os.geteuid() == 0 else {}
    with tempfile.TemporaryDirectory(prefix="postgres-") as folder:
        Path(folder, "password").write_text(PASSWORD)
        if user:
            shutil.chown(folder, "postgres")

        def call(program, *words):
            subprocess.run(
                [programs / program, "-D", "data", *words],
                cwd=folder,
                check=True,
                capture_output=True,
                **user,
            )

        call(
            "initdb",
            "--auth=scram-sha-256",
            "--username=postgres",
            "--pwfile=password",
            "--encoding=UTF8",
            "--no-sync",
        )
        options = "-c listen_addresses=127.0.0.1 -c fsync=off -c timezone=Asia/Tokyo -c datestyle=German"
        call("pg_ctl", "-l", "log", "-w", "start", "-o", f"-p {port} -k {folder} {options}")
        try:
            yield {
                "type": "postgres",
                "host": "127.0.0.1",
                "port": port,
                "user": "postgres",
                "password": PASSWORD,
                "dbname": "postgres",
                "schema": "public",
            }
        finally:
            call("pg_ctl", "-m", "immediate", "-w", "stop")


@contextmanager
def snowflake():
    port = free_port()
    with _serving([STAND_INS / "snowflake/bin/fakesnow", "-s", "--host", "127.0.0.1", "-p", str(port)], port):
        yield {
            "type": "snowflake",
            "account": "fakesnow",
            "user": "fake",
            "password": PASSWORD,
            "host": "127.0.0.1",
            "port": port,
            "protocol": "http",
            "database": "db",
            "schema": "public",
            "connect_timeout": 3,
        }


@contextmanager
def bigquery():
    port = free_port()
    settings = {
        "BQEMU_REST_PORT": str(port),
        "BQEMU_GRPC_PORT": str(free_port()),
        "BQEMU_ENABLE_FORMAT_EXTENSIONS": "false",
        "BQEMU_TRACING_ENABLED": "false",
    }
    with _serving([STAND_INS / "bigquery/bin/bqemulator", "start"], port, **settings):
        yield {
            "type": "bigquery",
            "method": "oauth-secrets",
            "token": "s3cr3t-token",
            "project": "test-project",
            "dataset": "public",
            "api_endpoint": f"http://127.0.0.1:{port}",
            "job_retry_deadline_seconds": 1,
        }


@contextmanager
def _serving(command, port, **settings):
    environment = os.environ | NO_PROBES | settings | {"HOME": str(STAND_INS)}
    with tempfile.TemporaryDirectory() as folder, Path(folder, "log").open("w+") as log:
        server = subprocess.Popen(command, env=environment, cwd=folder, stdout=log, stderr=log)
        try:
            deadline = time.monotonic() + 90
            while True:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                assert server.poll() is None and time.monotonic() < deadline, Path(log.name).read_text()
                time.sleep(0.2)
            yield
        finally:
            server.kill()
            server.wait()


class Line:
    """Passes bytes on to a target's server. `target` is the same target, by way of this line.

    It breaks once the server has sent `down` bytes or the client `up`, or just after passing on the client's
    `last_words`. It then stays broken, unless it `heals`.
    """

    def __init__(self, target, down=float("inf"), up=float("inf"), last_words=None, heals=False):
        self._port = target.get("port") or int(target["api_endpoint"].rpartition(":")[2])
        self._left, self._last_words, self._heals = {"down": down, "up": up}, last_words, heals
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.is_broken, self.heard = False, bytearray()
        port = self._listener.getsockname()[1]
        self.target = target | (
            {"port": port} if "port" in target else {"api_endpoint": f"http://127.0.0.1:{port}"}
        )
        threading.Thread(target=self._accept, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                if self.is_broken and not self._heals:
                    client.close()
                    continue
                server = socket.create_connection(("127.0.0.1", self._port))
                for ends in ((client, server, "up"), (server, client, "down")):
                    threading.Thread(target=self._pass_on, args=ends, daemon=True).start()

    def _pass_on(self, sender, receiver, way):
        with suppress(OSError):
            while chunk := sender.recv(8192):
                self._left[way] -= len(chunk)
                if self._left[way] < 0:
                    self.is_broken = True
                    break
                if way == "up":
                    self.heard += chunk
                if way == "up" and self._last_words and self._last_words in chunk and not self.is_broken:
                    self.is_broken = True
                    sender.shutdown(socket.SHUT_WR)
                    receiver.sendall(chunk)
                    time.sleep(0.5)
                    break
                receiver.sendall(chunk)
        for end in (sender, receiver):
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
        sender.close()
