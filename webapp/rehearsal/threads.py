import asyncio
from collections.abc import Callable

from django.db import close_old_connections


async def run_apart(chore: Callable[[], object]) -> None:
    """On a thread of its own, so that a slow recruiter holds up neither bots nor other chores."""

    def run() -> None:
        try:
            chore()
        finally:
            close_old_connections()

    await asyncio.to_thread(run)
