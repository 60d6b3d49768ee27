"""What a web process does besides serving. With Redis, Celery takes the sweep, jobs and model."""

import asyncio
import gc
import logging
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from django.conf import settings
from django.db import close_old_connections
from django.urls import reverse

from crowd.errors import OUTAGE
from game import practice, relay
from game.pulse import BEAT_SECONDS, heart
from game.rules.clues import check_clue
from game.upkeep import catch_up
from modelserver.jobs import runner
from modelserver.jobs.attempt import shutting_down
from modelserver.jobs.services import settle_silent_jobs
from webapp.periodic import SCHEDULE, SERVER_SCHEDULE, run_duty, run_sweep
from webapp.published.loop import start_guessing, stop_guessing

YOUNG_OBJECTS = 20_000  # Python's 700 would have it collect within nearly every request

logger = logging.getLogger(__name__)


async def lifespan(scope: Any, receive: Any, send: Any) -> None:
    await receive()
    _warm_up()
    heart.is_started = True
    chores = [relay.listen(), _repeat(catch_up, seconds=BEAT_SECONDS)]
    if "sweep" in settings.SERVER_CHORES:
        chores.append(_repeat(run_sweep, seconds=1))
    duties = SERVER_SCHEDULE | (SCHEDULE if "sweep" in settings.SERVER_CHORES else {})
    for duty, seconds in duties.items():
        chores.append(_repeat(partial(asyncio.to_thread, run_duty, duty), seconds=seconds))
    if "jobs" in settings.SERVER_CHORES:
        chores.append(_repeat(partial(_in_own_thread, settle_silent_jobs), seconds=10))
        chores.append(_repeat(partial(_in_own_thread, runner.run_next_job), seconds=1))
    if "infer" in settings.SERVER_CHORES:
        start_guessing()
    tasks = [asyncio.create_task(chore) for chore in chores]
    await send({"type": "lifespan.startup.complete"})
    await receive()
    shutting_down.value = True
    stop_guessing()
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
    await asyncio.get_running_loop().shutdown_default_executor()  # lets a job stop its child
    await send({"type": "lifespan.shutdown.complete"})


def _warm_up() -> None:
    """Load now what the first player would otherwise wait for."""
    reverse("admin:index")
    check_clue("the cook", story=practice.STORY.text, names=practice.STORY.names, max_story_words=0)
    gc.freeze()  # or each full collection walks all of it again
    gc.set_threshold(YOUNG_OBJECTS)


async def _repeat(chore: Callable[[], Awaitable[None]], *, seconds: float) -> None:
    while True:
        try:
            await chore()
        except OUTAGE as error:
            logger.warning("A chore must wait for the database: %s", error)
        except Exception:
            logger.exception("A chore failed, and will be tried again")
        await asyncio.sleep(seconds)


async def _in_own_thread(work: Callable[[], None]) -> None:
    """Not in the game's, since jobs wait for their storage."""

    def then_close() -> None:
        try:
            work()
        finally:
            close_old_connections()

    await asyncio.to_thread(then_close)
