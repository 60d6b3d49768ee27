"""Which of Celery's processes are there. Each keeps a key in Redis alive, as that is their link."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cache

from django.conf import settings
from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry

BEAT = "beat"
NAMES = (BEAT, "default", "sweep", "train", "infer")  # a worker goes by the queues that it serves
LASTS_SECONDS = 6  # three of a worker's heartbeats


def show(names: Iterable[str]) -> None:
    with suppress(RedisError):
        for name in names:
            _client(settings.REDIS_URL).set(_key(name), 1, ex=LASTS_SECONDS)


def who_is_there() -> set[str]:
    found = _client(settings.REDIS_URL).mget(map(_key, NAMES))
    return {name for name, there in zip(NAMES, found, strict=True) if there}


def _key(name: str) -> str:
    return f"epithet:present:{name}"


@cache
def _client(url: str) -> Redis:
    once_more = Retry(NoBackoff(), 1)  # a kept connection may have died with an earlier server
    return Redis.from_url(url, socket_timeout=1, socket_connect_timeout=1, retry=once_more)
