"""The event loop reaches the database only through bounded pools, in one hop for each call."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import ParamSpec, TypeVar

from django.db import connection
from psycopg.errors import DeadlockDetected, LockNotAvailable

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")

# For pools whose transactions are short: a process that freezes in one loses its locks.
SHORT_TRANSACTIONS = {"idle_in_transaction_session_timeout": "5s"}


class Pool:
    def __init__(self, name: str, threads: int, **postgres_settings: str) -> None:
        own_settings = (connection, "own_settings", postgres_settings)
        self._threads = ThreadPoolExecutor(threads, name, setattr, own_settings)

    async def __call__(
        self, work: Callable[Arguments, Returned], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Returned:
        def call() -> Returned:
            try:
                return work(*args, **kwargs)
            finally:
                connection.close_if_unusable_or_obsolete()

        return await asyncio.get_running_loop().run_in_executor(self._threads, call)


def is_lock_timeout(error: Exception) -> bool:
    """Or a deadlock. Either way nothing was changed, and the database is there."""
    return isinstance(error.__cause__, LockNotAvailable | DeadlockDetected)
