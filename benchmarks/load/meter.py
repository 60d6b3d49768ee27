"""Watches a throng and its servers, a stretch of time at a go."""

import asyncio
import gc
import os
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable, Coroutine, Sequence
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Any, TypeVar

import numpy as np
import psutil
import psycopg
import uvloop

from benchmarks.load.throng import Throng
from benchmarks.otree.run import family

TICK_SECONDS = 0.02
POLL_SECONDS = 0.2
PROMPT_SECONDS = 0.25
OTHER_CONNECTIONS = "SELECT count(*) - 1 FROM pg_stat_activity WHERE client_addr IS NOT NULL"

Result = TypeVar("Result")


def run(bots: Coroutine[None, None, Result]) -> Result:
    """A collection among thousands of bots would pass for a slow server."""
    gc.disable()
    try:
        return uvloop.run(bots)
    finally:
        gc.enable()


def milliseconds(seconds: Sequence[float]) -> dict[str, float]:
    if not seconds:
        return {"n": 0}
    values = (1000 * np.percentile(seconds, [50, 99, 100])).round(1).tolist()
    return {"n": len(seconds), **dict(zip(["p50", "p99", "max"], values, strict=True))}


def usage(pids: dict[str, int], read: Callable[[psutil.Process], float]) -> Counter[str]:
    """By name. A process counts for the last name that it descends from."""
    owners = {process: name for name, pid in pids.items() for process in family(pid)}
    totals: Counter[str] = Counter()
    for process, name in (owners | {psutil.Process(): "bots"}).items():
        with suppress(psutil.Error):
            totals[name] += read(process)  # type: ignore[assignment]
    return totals


def cpu_seconds(process: psutil.Process) -> float:
    """With the children that have exited."""
    return sum(process.cpu_times()[: 2 if process.pid == os.getpid() else 4])


@asynccontextmanager
async def measured(throng: Throng) -> AsyncIterator[dict[str, Any]]:
    """What it yields is filled in at the end."""
    found: dict[str, Any] = {}
    players: list[int] = []
    connections: list[int] = []

    async def watch_loop() -> None:
        while True:
            due = time.monotonic() + TICK_SECONDS
            await asyncio.sleep(TICK_SECONDS)
            throng.seconds["bots_lag"].append(max(0, time.monotonic() - due))
            players.append(throng.in_game)

    async def watch_database() -> None:
        async with await psycopg.AsyncConnection.connect(throng.database_url, autocommit=True) as c:
            while True:
                [(count,)] = await (await c.execute(OTHER_CONNECTIONS)).fetchall()
                connections.append(int(count))
                await asyncio.sleep(POLL_SECONDS)

    read = partial(asyncio.to_thread, usage, throng.pids)  # it takes long enough to delay a clue
    cpu = await read(cpu_seconds)
    errors, idle, start = throng.errors.copy(), psutil.cpu_times().idle, time.monotonic()
    throng.seconds.clear()
    async with asyncio.TaskGroup() as tasks:
        watchers = [tasks.create_task(watch()) for watch in (watch_loop, watch_database)]
        yield found
        for watcher in watchers:
            watcher.cancel()
    seconds, idle = time.monotonic() - start, psutil.cpu_times().idle - idle
    cores = {name: s - cpu[name] for name, s in (await read(cpu_seconds)).items()} | {"idle": idle}
    memory = await read(lambda process: process.memory_info().rss)
    relays = throng.seconds["relay"]
    prompt = sum(relay <= PROMPT_SECONDS for relay in relays)
    del memory["postgres"]  # each of its processes would count the shared buffers
    found |= {
        "seconds": round(seconds, 1),
        "at_once": {"least": min(players), "mean": round(np.mean(players)), "most": max(players)},
        "errors": dict(throng.errors - errors),
        "within_250_ms": round(prompt / len(relays), 4) if relays else None,
        **{f"{name}_ms": milliseconds(times) for name, times in sorted(throng.seconds.items())},
        "cores": {name: round(used / seconds, 3) for name, used in cores.items()},
        "rss_mb": {name: size >> 20 for name, size in memory.items()},
        "most_connections": max(connections, default=None),
    }
