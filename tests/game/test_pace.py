import pytest

from game import frames


def test_a_burst_is_read_at_once_and_the_rest_at_the_stated_rate(monkeypatch):
    now = 1000.0
    monkeypatch.setattr(frames.time, "monotonic", lambda: now)
    pace = frames.Pace()
    assert [round(pace.delay(), 6) for _ in range(200)] == [0] * 200
    for _ in range(500):
        now += pace.delay()
    assert now == pytest.approx(1010)
    now += 4
    assert [round(pace.delay(), 6) for _ in range(201)] == [0] * 200 + [0.02]
