"""Two web processes on real Postgres and Redis."""

import multiprocessing
import os
import signal
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack

import psycopg
import redis

from tests.support.services import redis_server
from webapp.database import open_database
from webapp.rehearsal.server import free_port


def at_once(work, items):
    with ThreadPoolExecutor(len(items := list(items))) as pool:
        return list(pool.map(work, items))


def _join(environment):
    os.environ.clear()
    os.environ.update(environment)
    open_database()


class Stack(ExitStack):
    def start(self, install):
        self.install, self.redis_port, self.ports = install, free_port(), [free_port(), free_port()]
        self.urls = [f"http://localhost:{port}" for port in self.ports]
        self.redis_process, self.web_processes = (self.enter_context(ExitStack()) for _ in range(2))
        self.start_redis()
        self.redis = self.enter_context(redis.Redis("127.0.0.1", self.redis_port))
        self.database = self.enter_context(self.connect(autocommit=True))
        spawn = multiprocessing.get_context("spawn")
        self.shell = self.enter_context(ProcessPoolExecutor(1, spawn, _join, [install.env]))
        self.start_web()
        return self

    def start_redis(self):
        url = self.redis_process.enter_context(redis_server(self.redis_port))
        self.install.env["REDIS_URL"] = url

    def start_web(self):
        servers = [self.install.serve(port=port) for port in self.ports]
        self.servers = at_once(self.web_processes.enter_context, servers)

    def kill_web(self):
        for server in self.servers:
            server.send_signal(signal.SIGKILL)
        self.web_processes.close()

    def call(self, function, *arguments, **options):
        """Runs it in a process that has the servers' settings, and so their database."""
        return self.shell.submit(function, *arguments, **options).result()

    def connect(self, **options):
        return psycopg.connect(self.install.env["DATABASE_URL"], **options)

    def ask(self, query, *values):
        """The first column of the answer."""
        return [row[0] for row in self.database.execute(query, values)]
