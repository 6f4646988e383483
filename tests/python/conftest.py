import os
import shutil
import threading

import pytest
from filelock import FileLock
from harness import Warehouse
from webhook_receiver import Receiver


@pytest.fixture
def warehouse(tmp_path):
    return Warehouse(tmp_path / "home")


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The default build, made once for all workers. Each gets a copy; its output is in build.log."""
    base = tmp_path_factory.getbasetemp()
    shared = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "demo"
    with FileLock(f"{shared}.lock"):
        if not (shared / "build.log").exists():
            outcome = Warehouse(shared).dbt("build")
            assert outcome.success, outcome.log
            (shared / "build.log").write_text(outcome.log)
    return Warehouse(shutil.copytree(shared, base / "demo_copy"))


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
