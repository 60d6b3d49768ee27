"""Throw-away servers on loopback, for tests and benchmarks."""

import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from uuid import uuid4

import psycopg

from webapp.rehearsal.server import free_port

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def find_program(name):
    """Debian keeps Postgres's programs off the PATH."""
    folders = [os.environ["PATH"], *map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin")))]
    return shutil.which(name, path=os.pathsep.join(folders))


def wait_until(condition, seconds=60):
    give_up_at = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < give_up_at, f"still false after {seconds} s: {condition}"
        time.sleep(0.1)
    return result


def listens(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port), 1):
        return True
    return False


@contextmanager
def running(command, *, port=None, stop=signal.SIGTERM, **options):
    process = subprocess.Popen(list(map(str, command)), start_new_session=True, **options)
    try:
        if port:
            wait_until(lambda: process.poll() is not None or listens(port))
            assert process.poll() is None, f"{command} ended at once"
        yield process
    finally:
        process.send_signal(stop)
        with suppress(subprocess.TimeoutExpired):
            process.wait(15)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@dataclass
class Postgres:
    port: int
    pid: int = 0
    command: list = field(default_factory=list)
    options: dict = field(default_factory=dict)

    def url(self, database):
        return f"postgresql://postgres@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        name = f"epithet_{uuid4().hex}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def is_ready(self):
        with suppress(psycopg.OperationalError), psycopg.connect(self.url("postgres")):
            return True
        return False


@contextmanager
def postgres_cluster():
    """A new cluster, with the command and the options that start its server."""
    programs, port = Path(find_program("initdb")).resolve().parent, free_port()
    with tempfile.TemporaryDirectory() as folder:
        options = {"cwd": folder}
        if os.geteuid() == 0:  # Postgres refuses to run as root
            options["user"] = pwd.getpwnam("nobody").pw_uid
            shutil.chown(folder, options["user"])
        create = [programs / "initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "-N", folder]
        subprocess.run(create, check=True, **options, **QUIET)
        serve = [programs / "postgres", "-D", folder, "-k", folder, "-h", "127.0.0.1", "-p", port]
        yield Postgres(port, command=serve, options=options)


@contextmanager
def postgres_server():
    with postgres_cluster() as server:
        options = {"port": server.port, "stop": signal.SIGINT, **server.options, **QUIET}
        with running(server.command, **options) as process:
            server.pid = process.pid
            wait_until(server.is_ready)
            yield server


def redis_command(port):
    return ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", ""]


@contextmanager
def redis_server(port=None):
    port = port or free_port()
    with running(redis_command(port), port=port, stdout=subprocess.DEVNULL):
        yield f"redis://127.0.0.1:{port}/0"
