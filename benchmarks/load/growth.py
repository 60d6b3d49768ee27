"""Grows a study beside a small one, and probes both at each stage."""

import resource
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import psutil
from django.db import connection
from django.utils.module_loading import import_string

from benchmarks.load.filling import Past
from benchmarks.load.meter import cpu_seconds, usage
from benchmarks.load.probes import probe, seconds_for
from benchmarks.load.studies import post_study
from webapp.periodic import SCHEDULE

SMALL = 400
LEFT_LATE = 60  # unread stories
WAITING_LATE = 100
WARM_UP = 10  # Postgres settles on a generic plan after five runs of a prepared statement
_filler = ThreadPoolExecutor(1)


def measure(stories: int, *, samples: int, active: int) -> Iterator[dict[str, Any]]:
    """With `active` players, the recurring duties are timed at the end."""
    is_postgres = connection.vendor == "postgresql"
    small, large = (Past(post_study(s, stories=10**7, site="")) for s in ("alongside", "growing"))

    def grow(past: Past, written: int, played: int, waiting: int) -> None:
        _apart(past.write_until, written)
        _apart(past.play_until, played, waiting=waiting)

    def look(stage: str) -> Iterator[dict[str, Any]]:
        for past in (large, small):
            for name, cost in probe(past.posting, samples).items():
                yield {"stage": stage, "study": past.study.slug, "hand_out": name, **cost}

    if is_postgres:
        _apart(_execute, "SET session_replication_role = replica")  # no checks of foreign keys
    grow(small, SMALL, SMALL // 10, waiting=SMALL)
    grow(large, SMALL // 2, SMALL // 20, waiting=SMALL)
    probe(large.posting, WARM_UP)
    grow(large, stories, stories // 10, waiting=stories)
    if is_postgres:
        yield from look("early, old plans")
        _analyse()
    yield from look("early")
    grow(large, stories, stories - LEFT_LATE, waiting=WAITING_LATE)
    _analyse()
    yield from look("late")
    if active:
        for past in (small, large):
            _apart(past.mark_screened)
        _apart(large.bring_to_life, active)
        _analyse()
        yield from _time_duties()


def _time_duties() -> Iterator[dict[str, Any]]:
    postgres = {}
    if connection.vendor == "postgresql":
        postgres["postgres"] = psutil.Process(connection.connection.info.backend_pid).ppid()
    for name in ["game.services.overdue_players", *SCHEDULE]:
        duty, before = import_string(name), usage(postgres, cpu_seconds)
        seconds = seconds_for(duty)
        cpu = usage(postgres, cpu_seconds) - before
        yield {
            "duty": name,
            "seconds": round(seconds, 3),
            "python_cpu_seconds": round(cpu["bots"], 2),  # which is this process
            "postgres_cpu_seconds": round(cpu["postgres"], 2),
            "peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
        }


def _apart(action: Callable[..., object], *arguments: object, **options: object) -> None:
    """On another connection, so that the probes' connection keeps its plans."""
    _filler.submit(action, *arguments, **options).result()


def _analyse() -> None:
    """As autovacuum would. Nothing gathers statistics on SQLite."""
    if connection.vendor == "postgresql":
        _apart(_execute, "VACUUM ANALYZE")


def _execute(statement: str) -> None:
    with connection.cursor() as cursor:
        cursor.execute(statement)
