import pytest

from tests.conftest import require
from tests.field.stack import Stack
from tests.field.tabs import Room
from tests.support.install import Install
from webapp.audit import find_problems


@pytest.fixture(scope="package")
def stack(tmp_path_factory, postgres):
    require("redis-server")
    settings = {"DATABASE_URL": postgres.new_database(), "EPITHET_CHORES": "sweep"}
    with Stack() as stack:
        yield stack.start(Install(tmp_path_factory.mktemp("field"), **settings))


@pytest.fixture
def room(stack):
    yield (room := Room(stack))
    for tab in room.tabs:
        tab.disconnect()
    assert stack.call(find_problems) == []
