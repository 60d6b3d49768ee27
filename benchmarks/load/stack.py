"""Starts Epithet for a throng: one process, or several with Redis and Celery as compose has it."""

import os
import shlex
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import psutil
import redis
import yaml
from django.db import connection

from benchmarks.load.meter import cpu_seconds, usage
from tests.support.install import ROOT, Install
from tests.support.services import Postgres, redis_server, wait_until
from webapp.database import open_database
from webapp.rehearsal.server import free_port

if TYPE_CHECKING:
    from benchmarks.load.epithet_throng import EpithetThrong

QUIET_CORES = 0.15


@contextmanager
def epithet(
    postgres: Postgres | None, *, stories: int, workers: int, speed: float, **settings: object
) -> Iterator["EpithetThrong"]:
    """Once in a process, since Django is set up for the new database."""
    with TemporaryDirectory() as folder, ExitStack() as stack:
        url, pids = (postgres.new_database(), {"postgres": postgres.pid}) if postgres else ("", {})
        port = free_port()
        redis_url = stack.enter_context(redis_server()) if workers > 1 else ""
        install = Install(folder, DATABASE_URL=url, REDIS_URL=redis_url)
        os.environ.clear()
        os.environ.update(install.env)
        open_database()
        from benchmarks.load.epithet_throng import EpithetThrong
        from benchmarks.load.studies import post_study
        from benchmarks.synthetic import write_stories

        posting = post_study("load", stories=stories, site=f"http://127.0.0.1:{port}", **settings)
        file = write_stories(Path(folder, "stories.jsonl"), stories, described=False)
        install.json("import", file, "--study", "load")
        connection.close()  # so that only the servers' connections are counted
        if redis_url:
            pids["redis"] = redis.Redis.from_url(redis_url).info()["process_id"]
            services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
            for name, service in {"celery": "worker", "beat": "beat"}.items():
                command = shlex.split(services[service]["command"])
                process = install.start(*command, stdout=subprocess.DEVNULL)
                pids[name] = stack.enter_context(process).pid
        pids["web"] = stack.enter_context(install.serve("--workers", workers, port=port)).pid
        children = psutil.Process(pids["web"]).children()
        spawned = [child.pid for child in children if "--multiprocessing-fork" in child.cmdline()]
        pids |= {f"web {number}": pid for number, pid in enumerate(spawned, 1)}
        wait_until(lambda: _have_started(pids))
        yield EpithetThrong(posting, speed=speed, pids=pids, database_url=url)


def _have_started(pids: dict[str, int]) -> bool:
    before = usage(pids, cpu_seconds)
    time.sleep(1)
    return (usage(pids, cpu_seconds) - before).total() < QUIET_CORES
