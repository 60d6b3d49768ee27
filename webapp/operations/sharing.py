"""Lets the processes of one `epithet serve --workers N` add up their metrics, through files.

The settings call `share_metrics`, since prometheus_client reads the variable when it is imported.
"""

import multiprocessing
import os
import shutil
import socket
from contextlib import suppress
from pathlib import Path

import psutil

VARIABLE = "PROMETHEUS_MULTIPROC_DIR"


def share_metrics(data_dir: Path) -> None:
    if VARIABLE in os.environ or not multiprocessing.parent_process():
        return
    folder = data_dir / "metrics" / socket.gethostname() / _run_of(os.getppid())
    folder.mkdir(parents=True, exist_ok=True)
    os.environ[VARIABLE] = str(folder)
    for other in folder.parent.glob("[0-9]*-*"):
        if other.name != _run_of(int(other.name.partition("-")[0])):
            shutil.rmtree(other, ignore_errors=True)


def dead_processes(folder: str) -> list[int]:
    """Those that were killed, and so left their gauges behind."""
    pids = [int(file.stem.rpartition("_")[2]) for file in Path(folder).glob("gauge_live*.db")]
    return [pid for pid in pids if not psutil.pid_exists(pid)]


def _run_of(pid: int) -> str:
    """With the time of its start, since a container gives out the same ids again."""
    with suppress(psutil.Error):
        return f"{pid}-{psutil.Process(pid).create_time() - psutil.boot_time():.2f}"
    return ""
