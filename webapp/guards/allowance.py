import threading
from collections.abc import Iterator
from contextlib import contextmanager

from webapp.guards.limits import Rate
from webapp.guards.rates import Buckets
from webapp.guards.refusals import OverLimit

CROWDED = "The model has too many requests just now. Wait a few seconds, then try again."


class Allowance:
    """For slow work that threads wait for: a rate, and a few at once. Beyond it nobody queues."""

    def __init__(self, rate: Rate, *, at_once: int) -> None:
        self._buckets, self._counting = Buckets(rate), threading.Lock()
        self._places = threading.BoundedSemaphore(at_once)

    @contextmanager
    def use(self) -> Iterator[None]:
        with self._counting:
            admitted = self._buckets.take(None) and self._places.acquire(blocking=False)
        if not admitted:
            raise OverLimit(429, "too_fast", CROWDED)
        try:
            yield
        finally:
            self._places.release()
