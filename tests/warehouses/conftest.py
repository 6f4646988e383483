import os

import pytest
import servers
from dbt_common.context import set_invocation_context
from remotes import Remote
from webhook_receiver import listening, receiver  # noqa: F401

os.environ.update(servers.NO_PROBES)

KINDS = ["postgres", "snowflake", "bigquery"]


@pytest.fixture(autouse=True)
def _dbt_environment():
    set_invocation_context(os.environ)


@pytest.fixture(scope="session")
def postgres():
    assert servers.postgres_programs(), "Install Postgres 14 or later, such as Debian's package `postgresql`."
    with servers.postgres() as target:
        yield target


@pytest.fixture(scope="session")
def snowflake():
    with servers.snowflake() as target:
        yield target


@pytest.fixture(scope="session")
def bigquery():
    with servers.bigquery() as target:
        yield target


@pytest.fixture(params=KINDS)
def remote(request, tmp_path):
    return Remote(request.getfixturevalue(request.param), tmp_path)


@pytest.fixture
def pg(postgres, tmp_path):
    return Remote(postgres, tmp_path)
