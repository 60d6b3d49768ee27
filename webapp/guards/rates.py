import time
from collections.abc import Callable, Hashable

from webapp.guards.limits import Rate

MOST_KEYS = 50_000


class Buckets:
    """A token bucket for each key, kept as the time at which it will be full again."""

    def __init__(self, rate: Rate, clock: Callable[[], float] = time.monotonic) -> None:
        self._step, self._clock = 1 / rate.per_second, clock
        self._slack = (rate.burst - 0.5) * self._step  # the half absorbs rounding
        self._full_at: dict[int, float] = {}

    def take(self, key: Hashable) -> bool:
        now, slot = self._clock(), hash(key)  # so that a long key costs no memory
        full_at = max(now, self._full_at.get(slot, now))
        if full_at - now > self._slack:
            return False
        if len(self._full_at) >= MOST_KEYS:
            emptiest = sorted(self._full_at.items(), key=lambda item: -item[1])
            self._full_at = dict(emptiest[: MOST_KEYS // 10])
        self._full_at[slot] = full_at + self._step
        return True
