import shutil

import pytest
from state import hosted_shop


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    return hosted_shop.project(tmp_path_factory.mktemp("host") / "shop")


@pytest.fixture(scope="session")
def first_night(project, tmp_path_factory):
    """Prod, after one build on Monday of week 20."""
    return hosted_shop.shop(tmp_path_factory.mktemp("first_night"), project).build(now=hosted_shop.monday(20))


@pytest.fixture
def prod(first_night, project, tmp_path):
    """A copy of that, for a test to change. Its builds are a week on."""
    home = shutil.copytree(first_night.home, tmp_path / "home", ignore=shutil.ignore_patterns("target"))
    return hosted_shop.shop(home, project, now=hosted_shop.monday(21))
