"""Keeps the dashboard's counting to a small share of the server's time, however many watch."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, TypeVar

from cachetools import LRUCache, cached

from crowd.models import Study

REST = 50  # a result is kept for this many times as long as it took

Result = TypeVar("Result")


@dataclass
class _Kept:
    counting: threading.Lock = field(default_factory=threading.Lock)
    result: Any = None
    until: float = 0


@cached(LRUCache(maxsize=64), lock=threading.Lock())
def _kept(*key: object) -> _Kept:
    return _Kept()


def paced(count: Callable[[Study], Result]) -> Callable[[Study], Result]:
    """One thread counts, and the others get the last result. A change of settings counts anew."""

    @wraps(count)
    def latest(study: Study) -> Result:
        kept = _kept(count, study.link_key, study.protocol_version, study.status)
        if kept.counting.acquire(blocking=kept.result is None):
            try:
                if (began := time.monotonic()) >= kept.until:
                    kept.result = count(study)
                    ended = time.monotonic()
                    kept.until = ended + REST * (ended - began)
            finally:
                kept.counting.release()
        return kept.result

    return latest
