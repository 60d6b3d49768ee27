"""What a web process does besides serving. With Redis, Celery takes the sweep and the jobs."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import Any

from django.conf import settings
from django.db import close_old_connections

from game import relay
from game.sweep import sweep
from modelserver.jobs import runner
from modelserver.jobs.services import settle_silent_jobs

logger = logging.getLogger(__name__)

PAUSE_SECONDS = 0.5


async def lifespan(scope: Any, receive: Any, send: Any) -> None:
    await receive()
    chores = {"sweep": sweep, "jobs": lambda: asyncio.to_thread(_work_on_jobs)}
    tasks = [asyncio.create_task(_repeat(chores[name])) for name in settings.SERVER_CHORES if name]
    tasks.append(asyncio.create_task(relay.listen()))
    await send({"type": "lifespan.startup.complete"})
    await receive()
    runner.shutting_down.set()
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
    await asyncio.get_running_loop().shutdown_default_executor()  # lets a job stop its child
    await send({"type": "lifespan.shutdown.complete"})


async def _repeat(chore: Callable[[], Awaitable[None]]) -> None:
    while True:
        try:
            await chore()
        except Exception:
            logger.exception("A chore failed, and will be tried again")
        await asyncio.sleep(PAUSE_SECONDS)


def _work_on_jobs() -> None:
    try:
        settle_silent_jobs()
        runner.run_next_job()
    finally:
        close_old_connections()
