import os
import shutil

import pytest
from filelock import FileLock
from harness import Warehouse
from webhook_receiver import listening, receiver  # noqa: F401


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
