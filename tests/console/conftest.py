import pytest

from tests.console.office import Staff
from tests.support.paid import Lab


@pytest.fixture(autouse=True)
def _database(db, files):
    pass


@pytest.fixture
def ada():
    return Staff("admin")


@pytest.fixture
def lab(standin):
    return Lab(standin)
