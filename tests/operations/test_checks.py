from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from webapp.operations.checks import Facts, judge
from webapp.operations.probes import Stored
from webapp.operations.pulses import name_of
from webapp.periodic import SCHEDULE

NOW = datetime(2026, 1, 1, tzinfo=UTC)
EVERYONE = {"beat", "default", "sweep", "train", "infer"}
PULSES = ["web.1", "sweep", "guess_expressions", *map(name_of, SCHEDULE)]


def ago(seconds):
    return NOW - timedelta(seconds=seconds)


def facts(ages=None, *, present=EVERYONE, up=9000, overdue=None, job_waits=False, published=None):
    ages = dict.fromkeys(PULSES, 1) | (ages or {})
    pulses = {name: ago(age) for name, age in ages.items() if age is not None}
    stored = Stored(NOW, pulses, overdue and ago(overdue), job_waits, published and ago(published))
    return Facts(NOW, stored, present, ago(up), ago(up), ago(up))


def alerts(facts):
    return {check.name: check.state for check in judge(facts) if check.alerts}


@pytest.fixture
def celery(settings):
    settings.REDIS_URL, settings.SERVER_CHORES = "redis://127.0.0.1:1/0", []


STALE = dict.fromkeys(PULSES[1:], 5000)
NO_GUESSING = {"guess_expressions": 5000}
CASES = {
    "all well": (facts(), {}),
    "just started": (facts(dict.fromkeys(PULSES), present=set(), up=2), {}),
    "database": (replace(facts(), stored=None), {"database": "down"}),
    "database just back": (replace(facts(STALE, overdue=60), database_since=ago(2)), {}),
    "redis": (facts(STALE, present=None), {"redis": "down"}),
    "redis just back": (replace(facts(STALE, present=set()), redis_since=ago(2)), {}),
    "worker": (facts(STALE, present={"beat", "train"}), {"worker": "down"}),
    "worker just back": (replace(facts(STALE), celery_since=ago(2)), {}),
    "beat": (facts(STALE, present=EVERYONE - {"beat"}), {"beat": "down"}),
    "no trainer, no job": (facts(present=EVERYONE - {"train"}), {}),
    "no trainer": (facts(present=EVERYONE - {"train"}, job_waits=True), {"train": "down"}),
    "busy trainer": (facts(job_waits=True), {}),
    "no inference, no model": (facts(NO_GUESSING, present=EVERYONE - {"infer"}), {}),
    "no inference": (
        facts(NO_GUESSING, present=EVERYONE - {"infer"}, published=500),
        {"infer": "down"},
    ),
    "a model at work": (facts(published=500), {}),
    "a model that is loading": (facts(NO_GUESSING, published=30), {}),
    "a model that hangs": (facts(NO_GUESSING, published=500), {"guess_expressions": "down"}),
    "a model that does not load": (
        facts({"failed.guess_expressions": 0}, published=5),
        {"guess_expressions": "failing"},
    ),
    "sweep": (facts({"sweep": 11}), {"sweep": "down"}),
    "a deadline left": (facts(overdue=21), {"sweep": "failing"}),
    "a deadline within the sweep's slack": (facts(overdue=12), {}),
    "a deadline to come": (facts(overdue=-100), {}),
    "game": (facts({"web.1": 11}), {"game": "down"}),
    "one process of two": (facts({"web.2": 11}), {}),
    "duty hangs": (facts({"tend_postings": 71}), {"tend_postings": "down"}),
    "rare duty": (facts({"erase_what_is_due": 610}), {}),
    "duty fails": (facts({"failed.screen_all": 0}), {"screen_all": "failing"}),
    "duty never worked": (
        facts({"failed.screen_all": 0, "screen_all": None}, up=1),
        {"screen_all": "failing"},
    ),
    "duty works again": (facts({"failed.screen_all": 2}), {}),
}


@pytest.mark.parametrize("case", CASES)
def test_one_fault_gives_one_alert(celery, case):
    found, expected = CASES[case]
    assert alerts(found) == expected


def test_the_embedded_server_misses_neither_redis_nor_celery():
    assert alerts(facts(present=None, job_waits=True)) == {}
    assert alerts(facts({"sweep": 11}, present=None)) == {"sweep": "down"}


def test_a_server_that_does_its_own_chores_needs_only_redis(celery, settings):
    settings.SERVER_CHORES = ["sweep", "jobs"]
    assert alerts(facts(present=set(), job_waits=True)) == {}
    assert alerts(facts({"sweep": 11}, present=None)) == {"redis": "down", "sweep": "down"}
