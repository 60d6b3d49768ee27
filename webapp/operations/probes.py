"""Asks the database and Redis how they are, from threads that nobody ever waits for."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Generic, TypeVar

from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.models import QuerySet
from django.utils import timezone

from crowd.models import Pulse
from crowd.sql import Prepared
from game.models import IN_GAME, Player
from game.sitting import SLACK
from modelserver.jobs.models import Job
from modelserver.jobs.published.models import PublishedModel

logger = logging.getLogger(__name__)

EVERY_SECONDS = 2
SILENT_SECONDS = 8  # one query that stalls for five is not yet an outage

Answer = TypeVar("Answer")


class Unmigrated(Exception):
    pass


@dataclass(frozen=True)
class Stored:
    read_at: datetime
    pulses: dict[str, datetime]
    first_deadline: datetime | None
    job_waits: bool
    published_at: datetime | None = None  # of the live model

    @property
    def overdue_seconds(self) -> float:
        """Beyond the slack that the sweep leaves for a move that is on its way."""
        late = self.read_at - SLACK - (self.first_deadline or self.read_at)
        return max(0.0, late.total_seconds())


class Probe(Generic[Answer]):
    def __init__(self, name: str, ask: Callable[[bool], Answer]) -> None:
        """`ask` is told whether it follows a start or an outage."""
        self.name, self.ask = name, ask
        self.error: type[Exception] | None = None
        self.up_since = timezone.now()
        self.has_looked = threading.Event()
        self._last: tuple[Answer | None, float] = None, 0

    @property
    def answer(self) -> Answer | None:
        """None if it fails or hangs."""
        answer, at = self._last
        return answer if time.monotonic() - at < SILENT_SECONDS else None

    def look(self) -> None:
        try:
            answer = self.ask(self.answer is None)
        except Exception as error:
            if type(error) is not self.error:
                cause = f"{type(error).__name__}: {error}"
                logger.warning("A probe met %s", cause, extra={"check": self.name})
            self._last, self.error = (None, 0), type(error)
        else:
            if self.answer is None:
                self.up_since = timezone.now()
            self._last, self.error = (answer, time.monotonic()), None

    def keep_looking(self, stop: threading.Event) -> None:
        while not stop.is_set():
            self.look()
            self.has_looked.set()
            stop.wait(EVERY_SECONDS if self.answer is not None else EVERY_SECONDS / 4)


def read_database(afresh: bool) -> Stored:
    try:
        if afresh:
            _require_migrated()
        now, deadline = timezone.now(), _deadlines.first()
        waits, live = bool(_queued_jobs()), _live_since.first()
        return Stored(now, dict(_pulses()), deadline and deadline[0], waits, live and live[0])
    finally:
        if not connection.in_atomic_block:
            connection.close_if_unusable_or_obsolete()


def _require_migrated() -> None:
    connection.ensure_connection()  # first, as loading the migrations is slow
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        raise Unmigrated


@Prepared
def _pulses() -> QuerySet[Pulse, tuple[str, datetime]]:
    return Pulse.objects.values_list("name", "seen_at")


@Prepared
def _deadlines() -> QuerySet[Player, tuple[datetime | None]]:
    due = Player.objects.filter(IN_GAME)
    return due.order_by("deadline").values_list("deadline")[:1]


@Prepared
def _queued_jobs() -> QuerySet[Job, tuple[int]]:
    return Job.objects.filter(status=Job.Status.QUEUED).values_list("pk")[:1]


@Prepared
def _live_since() -> QuerySet[PublishedModel, tuple[datetime]]:
    return PublishedModel.objects.filter(is_live=True).values_list("published_at")
