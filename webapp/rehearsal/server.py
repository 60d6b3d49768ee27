"""The server that a rehearsal plays against, and the CPU it uses."""

import os
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import psutil
from django.conf import settings

from crowd.errors import Refused

START_SECONDS = 60


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def answers(url: str) -> bool:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with direct.open(url, timeout=5):
            return True
    except (OSError, ValueError):
        return False


@contextmanager
def own_server() -> Iterator[str]:
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    # It sweeps even where Celery would, and takes no training job that would die with it.
    environment = os.environ | {"EPITHET_CHORES": "sweep", "EPITHET_URL": ""}
    command = [sys.executable, "-m", "webapp", "serve", "--port", str(port)]
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as server:
        try:
            give_up_at = time.monotonic() + START_SECONDS
            while not answers(f"{url}/healthz"):
                if server.poll() is not None or time.monotonic() > give_up_at:
                    raise Refused("The rehearsal's server did not start.")
                time.sleep(0.1)
            yield url
        finally:
            server.terminate()


class CpuMeter:
    """The CPU time of the web processes at a URL and their Celery workers, on this machine."""

    def __init__(self, url: str) -> None:
        self.processes = _server_processes(url)
        self.before = self._read()

    def seconds(self) -> float | None:
        """None if there were none to be seen, or if one has been restarted."""
        after = self._read()
        return None if after is None or self.before is None else after - self.before

    def _read(self) -> float | None:
        with suppress(psutil.Error):
            return sum(sum(process.cpu_times()[:2]) for process in self.processes) or None
        return None


def _server_processes(url: str) -> list[psutil.Process]:
    address = urlsplit(url)
    if address.hostname not in ("localhost", "127.0.0.1", "::1"):
        return []
    web, workers = [], []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            sockets = process.net_connections("tcp")
            if any(s.status == psutil.CONN_LISTEN and s.laddr[1] == address.port for s in sockets):
                web.append(process)
            elif _is_our_worker(process):
                workers.append(process)
    return web and web + workers


def _is_our_worker(process: psutil.Process) -> bool:
    command = " ".join(process.cmdline())
    is_celery = settings.REDIS_URL and "celery" in command and "webapp" in command
    return bool(is_celery and process.environ().get("REDIS_URL") == settings.REDIS_URL)
