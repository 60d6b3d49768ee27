import pytest

from webapp.dashboard import pacing


@pytest.fixture(autouse=True)
def _always_count(monkeypatch):
    monkeypatch.setattr(pacing, "REST", 0)
