"""Puts a visitor's query to the live model: in this process, or through the queue `infer`."""

from contextlib import suppress
from functools import cache
from uuid import uuid4

from celery import current_app
from django.conf import settings
from kombu.exceptions import OperationalError
from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry

from modelserver.jobs.published.engine import engine
from modelserver.jobs.published.models import live_model
from modelserver.serving.messages import Query, Reply
from modelserver.serving.process import ServingError

QUEUE, TASK = "infer", "published.score"
WAIT_SECONDS = 20
WHY_NOT = {
    "no_model": "No model is published just now.",
    "no_worker": "The worker that runs the model is not there just now. Try again later.",
    "loading": "The model is still loading. Try again in a moment.",
    "broken": "The published model does not load.",
    "busy": "The model took too long to answer. Try again in a moment.",
    "failed": "The model could not read that text.",
}


class Unavailable(Exception):
    def __init__(self, reason: str) -> None:
        super().__init__(WHY_NOT[reason])
        self.reason = reason


def score_here(query: Query) -> Reply:
    if (model := live_model()) is None:
        raise Unavailable("no_model")
    loading = engine.load(model.job)
    if not loading.done() or loading.exception():
        raise Unavailable("broken" if loading.done() else "loading")
    asking = engine.ask(loading.result(), query.model_copy(update={"seconds": WAIT_SECONDS}))
    try:
        return asking.result(WAIT_SECONDS)
    except TimeoutError:
        asking.cancel()
        raise Unavailable("busy") from None
    except ServingError:
        raise Unavailable("failed") from None


def score_on_worker(query: Query) -> Reply:
    """The text is in a key that expires, since a task would keep it for as long as it waits."""
    key, redis = f"epithet:score:{uuid4().hex}", _client(settings.REDIS_URL)
    try:
        redis.set(key, query.model_dump_json(), ex=WAIT_SECONDS)
        current_app.send_task(TASK, [key], queue=QUEUE, retry=False, ignore_result=True)
        popped = redis.blpop([f"{key}:reply"], WAIT_SECONDS)
    except (RedisError, OperationalError):
        raise Unavailable("no_worker") from None
    if popped is None:
        raise Unavailable("busy")
    if (reply := Reply.model_validate_json(popped[1])).error:
        raise Unavailable(reply.error)
    return reply


def answer_web_process(key: str) -> None:
    redis = _client(settings.REDIS_URL)
    with suppress(RedisError):  # the web process says that no answer came
        if (query := redis.getdel(key)) is None:  # expired, or delivered twice
            return
        try:
            reply = score_here(Query.model_validate_json(query))
        except Unavailable as refusal:
            reply = Reply(error=refusal.reason)
        with redis.pipeline() as replying:
            replying.rpush(f"{key}:reply", reply.model_dump_json())
            replying.expire(f"{key}:reply", WAIT_SECONDS)
            replying.execute()


@cache
def _client(url: str) -> Redis:
    timeouts = {"socket_connect_timeout": 2, "socket_timeout": WAIT_SECONDS + 2}
    return Redis.from_url(url, retry=Retry(NoBackoff(), 0), **timeouts)
