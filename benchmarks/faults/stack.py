"""The servers of one run: the deployed size, or the embedded one."""

import asyncio
import signal
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from datetime import datetime
from functools import partial
from pathlib import Path

import psycopg
import redis

from benchmarks.faults.processes import Service
from tests.support.install import PROGRAMS, ROOT, Install
from tests.support.services import Postgres, listens, postgres_cluster, redis_command
from webapp.rehearsal.server import answers, free_port

WEB_PROCESSES = 2
SWEPT_SINCE = "SELECT 1 FROM crowd_pulse WHERE name = 'sweep' AND seen_at > %s"
# An acknowledgement then comes up to ten seconds before the commit reaches the disk.
LAZY_COMMIT = ["-c", "synchronous_commit=off", "-c", "wal_writer_delay=10s"]


class Stack:
    """By itself the embedded size: one process on SQLite."""

    def __init__(self, install: Install, logs: Path, plants: list[str], webs: int = 1) -> None:
        self.install, self.logs, self.plants = install, logs, plants
        self.ports = [free_port() for _ in range(webs)]
        self.webs = [
            self._own(
                f"web-{number}",
                ["epithet", "serve", "--port", port],
                is_ready=partial(answers, f"http://127.0.0.1:{port}/healthz"),
            )
            for number, port in enumerate(self.ports, 1)
        ]
        self.stores: list[Service] = []
        self.celery: list[Service] = []

    def _own(self, name: str, command: list[object], **options: object) -> Service:
        program, *arguments = command
        launcher = [PROGRAMS / str(program)]
        if self.plants:
            launcher = [
                sys.executable,
                "-m",
                "benchmarks.faults.planted",
                ",".join(self.plants),
                program,
            ]
        log, env = self.logs / f"{name}.log", self.install.env
        return Service([*launcher, *arguments], log, env=env, cwd=ROOT, **options)

    @asynccontextmanager
    async def stores_running(self) -> AsyncIterator[None]:
        """At the end it stops whatever else has been started, too."""
        try:
            await start(self.stores)
            yield
        finally:
            for service in [*self.webs, *self.celery]:
                service.kill()
            await stop(self.stores)

    def missing(self, since: datetime) -> list[str]:
        """What has not come back, although players might not notice."""
        return [s.log.stem for s in [*self.stores, *self.webs, *self.celery] if not s.runs]


class Deployment(Stack):
    def __init__(self, folder: Path, logs: Path, plants: list[str], cluster: Postgres) -> None:
        port = free_port()
        self.database_url, self.redis_url = cluster.url("postgres"), f"redis://127.0.0.1:{port}/0"
        install = Install(folder, DATABASE_URL=self.database_url, REDIS_URL=self.redis_url)
        super().__init__(install, logs, plants, WEB_PROCESSES)
        self.postgres = Service(
            [*cluster.command, *(LAZY_COMMIT if "lazy_commit" in plants else [])],
            logs / "postgres.log",
            is_ready=cluster.is_ready,
            stop_signal=signal.SIGINT,
            **cluster.options,
        )
        self.redis = Service(
            redis_command(port), logs / "redis.log", is_ready=partial(listens, port)
        )
        celery: list[object] = ["celery", "--app", "webapp"]
        self.worker = self._own("worker", [*celery, "worker", "--concurrency", 3])
        self.beat = self._own("beat", [*celery, "beat"])
        self.stores, self.celery = [self.postgres, self.redis], [self.worker, self.beat]

    def missing(self, since: datetime) -> list[str]:
        found = super().missing(since)
        listening = sweeping = False
        with suppress(redis.RedisError), redis.Redis.from_url(self.redis_url) as client:
            listening = len(client.pubsub_channels("*web.*")) >= len(self.webs)
        with suppress(psycopg.OperationalError), psycopg.connect(self.database_url) as database:
            sweeping = database.execute(SWEPT_SINCE, [since]).fetchone() is not None
        return found + ["notices"] * (not listening) + ["sweep"] * (not sweeping)


@contextmanager
def new_stack(folder: Path, logs: Path, *, embedded: bool, plants: list[str]) -> Iterator[Stack]:
    if embedded:
        yield Stack(Install(folder), logs, plants)
        return
    with postgres_cluster() as cluster:
        yield Deployment(folder, logs, plants, cluster)


async def start(services: list[Service]) -> None:
    await asyncio.gather(*(service.start() for service in services))


async def stop(services: list[Service]) -> None:
    await asyncio.gather(*(service.stop() for service in services))
