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
HELD_UP = """SELECT count(*) FROM pg_locks
    WHERE NOT granted AND pg_backend_pid() = ANY(pg_blocking_pids(pid))"""
CONNECTIONS = """FROM pg_stat_activity
    WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()"""
CUT = f"SELECT count(pg_terminate_backend(pid)) {CONNECTIONS}"
LATEST_CONNECTION = f"SELECT pid {CONNECTIONS} ORDER BY query_start DESC NULLS LAST LIMIT 1"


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
            return await _first(database, CUT)

    async def lose_notices(self, fault: Fault) -> int:
        """Redis keeps nothing for a subscriber who is away, and the sender is none the wiser."""
        async with self._holding([self.stack.redis]), redis.from_url(self.stack.redis_url) as bus:
            cut, began = 0, time.monotonic()
            while time.monotonic() < began + (fault.seconds if cut else GIVE_UP_SECONDS):
                cut += await bus.client_kill_filter(_type="pubsub")
                await asyncio.sleep(POLL_SECONDS)
        return cut

    async def stall_query(self, fault: Fault) -> int:
        """Behind the lock on a player's row."""
        async with await self._connect() as database, database.transaction():
            await _first(database, LOCK_A_PLAYER)
            held_up = await _first(database, HELD_UP)
            await asyncio.sleep(STALL_SECONDS / 2)  # time enough for a jam to spread
            before = len(self.record.guesses)
            await asyncio.sleep(STALL_SECONDS / 2)
            await until(lambda: len(self.record.guesses) > before, 30)  # on a busy machine
            self.guesses_in_stalls.append(len(self.record.guesses) - before)
        return held_up

    async def freeze_connection(self, fault: Fault) -> int:
        """No time-out of the database's ends this stall, so a thread of the server's is held."""
        async with self._holding([self.stack.postgres]), await self._connect() as database:
            while pid := await _first(database, LATEST_CONNECTION):
                if await self.stack.postgres.freeze_child(pid, STALL_SECONDS):
                    return 1
        return 0

    async def freeze_web(self, fault: Fault) -> int:
        """With whatever locks it holds, and for long enough to be taken for dead."""
        async with self._holding([web := self.rng.choice(self.stack.webs)]):
            assert web.process
            return await web.freeze_child(web.process.pid, STALL_SECONDS + 1)

    async def _connect(self) -> psycopg.AsyncConnection:
        return await psycopg.AsyncConnection.connect(self.stack.database_url, autocommit=True)


async def _first(database: psycopg.AsyncConnection, query: str) -> int:
    """Asks until the answer is neither nothing nor 0."""
    give_up_at = time.monotonic() + GIVE_UP_SECONDS
    while time.monotonic() < give_up_at:
        if (row := await (await database.execute(query)).fetchone()) and row[0]:
            return row[0]
        await asyncio.sleep(POLL_SECONDS)
    return 0
