"""The bounded pool on which sockets and sweeps reach the database, in one hop a message."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import ParamSpec, TypeVar

from django.conf import settings
from django.db import connection

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")

_pool = ThreadPoolExecutor(settings.GAME_THREADS, thread_name_prefix="game")


async def in_thread(
    function: Callable[Arguments, Returned], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Returned:
    def call() -> Returned:
        try:
            return function(*args, **kwargs)
        finally:
            connection.close_if_unusable_or_obsolete()

    return await asyncio.get_running_loop().run_in_executor(_pool, call)
