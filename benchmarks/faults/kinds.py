"""Each kind of fault. It returns once its cause is gone, with how many things it struck."""

import asyncio
import random
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager

import psycopg
import redis.asyncio as redis

from benchmarks.faults.processes import POLL_SECONDS, Service
from benchmarks.faults.proxy import DOWN, UP, Line, Proxy
from benchmarks.faults.schedule import Fault
from benchmarks.faults.stack import Deployment, Stack, start, stop
from webapp.rehearsal.record import Record

STALL_SECONDS = 5
GIVE_UP_SECONDS = 90
LOCK_A_PLAYER = """SELECT 1 FROM game_player WHERE partner_id IS NOT NULL
    ORDER BY deadline DESC LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED"""
HELD_UP = "SELECT count(*) FROM pg_locks WHERE NOT granted"
CUT = """SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity
    WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()"""


async def until(condition: Callable[[], object], seconds: float = GIVE_UP_SECONDS) -> None:
    """Gives up quietly: the report shows what did not happen."""
    give_up_at = time.monotonic() + seconds
    while not condition() and time.monotonic() < give_up_at:
        await asyncio.sleep(POLL_SECONDS)


class Faults:
    """Those that suit either size."""

    def __init__(self, stack: Stack, proxy: Proxy, record: Record, rng: random.Random) -> None:
        self.stack, self.proxy, self.record, self.rng = stack, proxy, record, rng
        self.guesses_in_stalls: list[int] = []
        self._locks: defaultdict[Service, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def inject(self, fault: Fault) -> int:
        return await getattr(self, fault.kind)(fault)

    async def kill_all_web(self, fault: Fault) -> int:
        return await self._kill(self.stack.webs, fault.seconds)

    async def restart_everything(self, fault: Fault) -> int:
        """In good order, as for an upgrade."""
        stores, own = self.stack.stores, [*self.stack.webs, *self.stack.celery]
        async with self._holding([*stores, *own]):
            await stop(own)
            await stop(stores)
            await asyncio.sleep(fault.seconds)
            await start(stores)
            await start(own)
        return len(stores + own)

    async def drop_frames(self, fault: Fault) -> int:
        return await self._meddle(fault, UP, DOWN)

    repeat_frames = delay_frames = drop_frames

    async def lose_replies(self, fault: Fault) -> int:
        return await self._meddle(fault, "GET", "POST")

    async def cut_clients(self, fault: Fault) -> int:
        for line in (lines := await self._some_lines()):
            line.transport.abort()
        return len(lines)

    async def silence_clients(self, fault: Fault) -> int:
        """For good, and neither end is told: a phone changes networks."""
        for line in (lines := await self._some_lines()):
            line.is_silent = True
        await asyncio.sleep(fault.seconds)
        return len(lines)

    async def _some_lines(self) -> list[Line]:
        await until(lambda: self.proxy.lines)
        return self.rng.sample(list(self.proxy.lines), (len(self.proxy.lines) + 1) // 2)

    async def _meddle(self, fault: Fault, *ways: str) -> int:
        """For its time, and then until it has struck each way."""
        proxy, before = self.proxy, self.proxy.struck.copy()

        def struck() -> list[int]:
            return [(proxy.struck - before)[fault.kind, way] for way in ways]

        proxy.mischief.add(fault.kind)
        await asyncio.sleep(fault.seconds)
        await until(lambda: all(struck()))
        proxy.mischief.remove(fault.kind)
        return sum(struck())

    async def _kill(self, services: list[Service], seconds: float) -> int:
        async with self._holding(services):
            for service in services:
                service.kill()
            await asyncio.sleep(seconds)
            await start(services)
        return len(services)

    @asynccontextmanager
    async def _holding(self, services: list[Service]) -> AsyncIterator[None]:
        """Faults that need the same server take turns."""
        async with AsyncExitStack() as held:
            for service in sorted(services, key=lambda service: service.log):
                await held.enter_async_context(self._locks[service])
            yield


class DeployedFaults(Faults):
    stack: Deployment

    async def kill_one_web(self, fault: Fault) -> int:
        return await self._kill([self.rng.choice(self.stack.webs)], fault.seconds)

    async def kill_worker(self, fault: Fault) -> int:
        return await self._kill([self.stack.worker], fault.seconds)

    async def kill_beat(self, fault: Fault) -> int:
        return await self._kill([self.stack.beat], fault.seconds)

    async def kill_redis(self, fault: Fault) -> int:
        return await self._kill([self.stack.redis], fault.seconds)

    async def kill_postgres(self, fault: Fault) -> int:
        return await self._kill([self.stack.postgres], fault.seconds)

    async def rolling_restart(self, fault: Fault) -> int:
        for web in self.stack.webs:
            await web.stop()
            await web.start()
        return len(self.stack.webs)

    async def cut_database(self, fault: Fault) -> int:
        async with self._holding([self.stack.postgres]), await self._connect() as database:
            cut, give_up_at = 0, time.monotonic() + GIVE_UP_SECONDS
            while not cut and time.monotonic() < give_up_at:
                await asyncio.sleep(POLL_SECONDS)
                cut = await _count(database, CUT)
        return cut

    async def lose_notices(self, fault: Fault) -> int:
        """Redis keeps nothing for a subscriber who is away, and the sender is none the wiser."""
        async with self._holding([self.stack.redis]), redis.from_url(self.stack.redis_url) as bus:
            cut, began = 0, time.monotonic()
            while time.monotonic() < began + (fault.seconds if cut else GIVE_UP_SECONDS):
                cut += await bus.client_kill_filter(_type="pubsub")
                await asyncio.sleep(POLL_SECONDS)
        return cut

    async def stall_query(self, fault: Fault) -> int:
        async with await self._connect() as database, database.transaction():
            give_up_at = time.monotonic() + GIVE_UP_SECONDS
            while not await _count(database, HELD_UP) and time.monotonic() < give_up_at:
                await database.execute(LOCK_A_PLAYER)
                await asyncio.sleep(0.5)
            await asyncio.sleep(STALL_SECONDS / 2)
            before = len(self.record.guesses)
            await asyncio.sleep(STALL_SECONDS / 2)
            self.guesses_in_stalls.append(len(self.record.guesses) - before)
            return await _count(database, HELD_UP)

    async def _connect(self) -> psycopg.AsyncConnection:
        return await psycopg.AsyncConnection.connect(self.stack.database_url, autocommit=True)


async def _count(database: psycopg.AsyncConnection, query: str) -> int:
    [[count]] = await (await database.execute(query)).fetchall()
    return count
