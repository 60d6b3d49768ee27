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


@pytest.fixture(scope="package")
def silent_lobby(stack):
    """Somebody waits here on a dead line. Other tests run while the server finds that out."""
    room = Room(stack)
    room.open_study()
    (tab := room.arrive()).go_on()
    tab.go_silent()
    yield room
    tab.disconnect()


@pytest.fixture
def room(stack, silent_lobby):
    yield (room := Room(stack))
    for tab in room.tabs:
        tab.disconnect()
    assert stack.call(find_problems) == []
