"""This web process's sign of life. After a silence it comes before any move."""

import logging
import threading
import time
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from django.db import OperationalError

from crowd.errors import OUTAGE
from crowd.uptime import SILENCE
from game.outages import record_pulse
from game.relay import PROCESS
from game.threads import in_thread

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")

BEAT_SECONDS = 1
RETRY_SECONDS = 0.5  # in an outage, calls between two tries fail at once and so cannot pile up

logger = logging.getLogger(__name__)


class Heart:
    """Its times are the wall clock's, which also runs while a laptop sleeps."""

    def __init__(self) -> None:
        self.is_started = False
        self._beat_at = self._failed_at = 0.0
        self._beating = threading.Lock()

    @property
    def has_stopped(self) -> bool:
        return self._is_older_than(SILENCE.total_seconds())

    async def run(
        self, work: Callable[Arguments, Returned], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Returned:
        """Whichever call finds a beat due makes it, so that a long queue is no silence."""

        def after_beat() -> Returned:
            if self._is_older_than(BEAT_SECONDS) and self._beating.acquire(self.has_stopped):
                try:
                    self._beat()
                finally:
                    self._beating.release()
            return work(*args, **kwargs)

        return await in_thread(after_beat)

    def _is_older_than(self, seconds: float) -> bool:
        return self.is_started and abs(time.time() - self._beat_at) > seconds

    def _beat(self) -> None:
        if self._is_older_than(BEAT_SECONDS):
            self._try_to_beat()
        if self.has_stopped:  # that beat itself waited through an outage
            self._try_to_beat()
        if self.has_stopped:
            raise OperationalError("The database does not answer.")

    def _try_to_beat(self) -> None:
        began = time.time()
        if abs(began - self._failed_at) < RETRY_SECONDS:
            return
        try:
            outage = record_pulse(PROCESS)
        except OUTAGE as error:
            self._failed_at = time.time()
            logger.warning("The pulse could not be stored: %s", error)
            return
        self._beat_at = began
        if outage:
            seconds = round(outage.total_seconds())
            logger.info("Serving again after a pause", extra={"seconds": seconds})


heart = Heart()
