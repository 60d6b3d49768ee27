from types import SimpleNamespace

import pytest

from game import frames
from modelserver.jobs import comparison
from modelserver.serving.messages import Reply
from tests.access.scene import Scene
from tests.access.sockets import serving
from webapp.published import scoring
from webapp.work import trials


@pytest.fixture
def scene(db, files, monkeypatch):
    """Nothing runs its queued jobs, its rehearsals start no bots, and no model is loaded."""
    no_bots = SimpleNamespace(Popen=lambda *_, **__: SimpleNamespace(wait=lambda: 0))
    monkeypatch.setattr(trials, "subprocess", no_bots)
    monkeypatch.setattr(scoring, "ask_model", lambda query: Reply())
    monkeypatch.setattr(comparison, "render_comparison", lambda _: "The job's report")
    return Scene()


@pytest.fixture
def open_socket(transactional_db, monkeypatch):
    monkeypatch.setattr(frames, "BURST_FRAMES", 10**6)  # or the tests would be slowed to its pace
    with serving() as open_socket:
        yield open_socket
