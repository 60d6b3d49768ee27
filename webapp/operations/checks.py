"""Judges each part of an install from what the probes found."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from django.conf import settings

from crowd.models import Pulse
from webapp.operations import presence, pulses
from webapp.operations.probes import Stored
from webapp.operations.wording import WORDING
from webapp.periodic import GUESSING, SCHEDULE

LATE_SECONDS = 10  # for a web process's pulse, the sweep's, and a deadline
DUTY_SECONDS = 60  # what a duty may take beyond its interval
GUESSING_SECONDS = 120  # which includes loading a model
RECONNECT_SECONDS = 8  # what Celery is given once Redis answers

State = Literal["ok", "down", "failing", "unknown"]


@dataclass(frozen=True)
class Facts:
    now: datetime
    stored: Stored | None  # None while the database is down, as is `present` while Redis is
    present: set[str] | None
    # Nothing is held against a part from before these, when it could not have shown itself.
    database_since: datetime
    redis_since: datetime
    celery_since: datetime


@dataclass(frozen=True)
class Check:
    name: str
    state: State
    title: str
    effect: str
    remedy: str
    seconds_since_pulse: float | None

    @property
    def alerts(self) -> bool:
        return self.state in ("down", "failing")


def judge(facts: Facts) -> list[Check]:
    """A part that depends on one that is down is unknown, so that one fault gives one alert."""
    found = [_check("database", "ok" if facts.stored else "down"), _game(facts)]
    if settings.REDIS_URL:
        found += _celery(facts)
    found.append(_sweep(facts))
    for duty, seconds in SCHEDULE.items():
        found.append(_recurring(facts, pulses.name_of(duty), "default", seconds + DUTY_SECONDS))
    if facts.stored and facts.stored.published_at:
        found.append(_guessing(facts, facts.stored, facts.stored.published_at))
    return found


def _check(name: str, state: State, age: float | None = None) -> Check:
    return Check(name, state, *WORDING[name], seconds_since_pulse=age and round(age, 1))


def _game(facts: Facts) -> Check:
    if not facts.stored:
        return _check("game", "unknown")
    seen = [at for name, at in facts.stored.pulses.items() if name.startswith(Pulse.WEB)]
    return _by_pulse("game", facts.stored, max(seen, default=None), facts.database_since)


def _celery(facts: Facts) -> Iterator[Check]:
    yield _check("redis", "down" if facts.present is None else "ok")
    needed: dict[str, str] = {}
    if "sweep" not in settings.SERVER_CHORES:
        needed |= {"worker": "default", "beat": presence.BEAT}
    if "jobs" not in settings.SERVER_CHORES and facts.stored and facts.stored.job_waits:
        needed |= {"train": "train"}
    if "infer" not in settings.SERVER_CHORES and facts.stored and facts.stored.published_at:
        needed |= {"infer": "infer"}
    had_time = (facts.now - facts.redis_since).total_seconds() > RECONNECT_SECONDS
    for name, sign in needed.items():
        if sign in (facts.present or ()):
            yield _check(name, "ok")
        else:
            yield _check(name, "down" if facts.present is not None and had_time else "unknown")


def _sweep(facts: Facts) -> Check:
    """It goes on past a player whom it cannot settle, so its pulse is not the whole story."""
    check = _recurring(facts, pulses.SWEEP, "sweep", LATE_SECONDS)
    if check.state == "ok" and facts.stored:
        had = (facts.stored.read_at - _able_since(facts)).total_seconds()
        if min(facts.stored.overdue_seconds, had) > LATE_SECONDS:
            return _check(check.name, "failing", check.seconds_since_pulse)
    return check


def _recurring(facts: Facts, name: str, queue: str, limit: float) -> Check:
    by_celery = settings.REDIS_URL and "sweep" not in settings.SERVER_CHORES
    if not facts.stored or (by_celery and not {presence.BEAT, queue} <= (facts.present or set())):
        return _check(name, "unknown")
    return _duty(name, facts.stored, _able_since(facts), limit)


def _guessing(facts: Facts, stored: Stored, published_at: datetime) -> Check:
    name = pulses.name_of(GUESSING)
    by_celery = settings.REDIS_URL and "infer" not in settings.SERVER_CHORES
    if by_celery and "infer" not in (facts.present or ()):
        return _check(name, "unknown")
    return _duty(name, stored, max(facts.database_since, published_at), GUESSING_SECONDS)


def _duty(name: str, stored: Stored, since: datetime, limit: float) -> Check:
    seen, failed = stored.pulses.get(name), stored.pulses.get(pulses.FAILED + name)
    check = _by_pulse(name, stored, seen, since, limit)
    if failed and not (seen and seen > failed):
        return _check(name, "failing", check.seconds_since_pulse)
    return check


def _able_since(facts: Facts) -> datetime:
    return max(facts.database_since, facts.celery_since)


def _by_pulse(
    name: str, stored: Stored, seen: datetime | None, since: datetime, limit: float = LATE_SECONDS
) -> Check:
    age = max(0.0, (stored.read_at - seen).total_seconds()) if seen else None
    if age is not None and age <= limit:
        return _check(name, "ok", age)
    had_time = (stored.read_at - since).total_seconds() > limit
    return _check(name, "down" if had_time else "unknown", age)
