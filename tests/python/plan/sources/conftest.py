import duckdb
import pytest

from landmark.engines.duckdb.files import DuckDBFiles


@pytest.fixture(scope="module")
def session():
    with duckdb.connect(config={"autoinstall_known_extensions": False, "threads": 1}) as connection:
        yield connection


@pytest.fixture
def engine(session):
    return DuckDBFiles(session)
