import threading
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.dashboard.simulation import coverage
from webapp.dashboard import pacing
from webapp.dashboard.estimates import Crowd, days_for, project, proportion, seeded, summarise


def crowd(rows):
    cost, output, at_work = np.array(rows, float).reshape(-1, 3).T
    return Crowd(cost, output, at_work > 0, 0 * cost)


@pytest.mark.parametrize("stories", [100, 1000])
def test_the_intervals_hold_the_truth_about_nine_times_in_ten(stories):
    cost, days, _ = coverage(stories, studies=300)
    assert 0.85 <= cost <= 0.96
    assert 0.85 <= days <= 0.96


def test_quick_drop_outs_among_people_at_work_do_not_raise_the_forecast():
    people = crowd([(300, 3, 0)] * 20 + [(0, 0, 1)] * 2 + [(35, 0, 0), (100, 1, 1)] * 20)
    assert summarise(project(people, 1000, seeded()).cost).value == 100_000


def test_one_straggler_does_not_hold_up_the_forecast():
    assert project(crowd([(0, 0, 1)] + [(300, 3, 0)] * 20), 1000, seeded()).cost[0] == 100_000


@pytest.mark.parametrize("rows", [[], [(300, 3, 0)] * 15, [(35, 0, 0)] * 40, [(9, 1, 1)] * 40])
def test_too_early(rows):
    assert project(crowd(rows), 1000, seeded()) is None


@given(
    st.lists(st.tuples(st.integers(0, 999), st.integers(0, 9), st.just(0)), min_size=16),
    st.integers(0, 10**7),
)
def test_a_forecast_is_finite_and_never_under_what_is_spent(rows, target):
    if projection := project(crowd(rows), target, seeded()):
        cost = summarise(projection.cost)
        assert crowd(rows).cost.sum() <= cost.low <= cost.value <= cost.high < np.inf


def test_the_date_follows_the_pace():
    ten_a_day = np.arange(50, 0, -1) / 10
    assert days_for(np.full(4000, 300.0), ten_a_day, seeded()) == pytest.approx(30)
    assert days_for(np.full(4000, 300.0), ten_a_day[:15], seeded()) is None


def test_wilsons_interval():
    found = proportion(8, 10)
    assert (found.low, found.high) == pytest.approx((0.541, 0.931), abs=0.001)


def test_watchers_share_one_count_and_do_not_wait_for_the_next(monkeypatch):
    study = SimpleNamespace(link_key="paced", protocol_version=1, status="open")
    counts, began, go_on = [], threading.Event(), threading.Event()

    @pacing.paced
    def count(study):
        counts.append(1)
        if len(counts) == 2:
            began.set()
            go_on.wait(30)
        return len(counts)

    assert count(study) == 1
    monkeypatch.setattr(pacing, "REST", 10**12)
    slow = threading.Thread(target=count, args=[study])
    slow.start()
    began.wait(30)
    assert count(study) == 1
    go_on.set()
    slow.join()
    assert [count(study), count(study)] == [2, 2]
    study.protocol_version = 2
    assert count(study) == 3
