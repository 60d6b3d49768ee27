"""`python -m modelserver.jobs.tether COMMAND…` runs the command until standard input closes.

A worker holds the other end, which the system closes however the worker dies.
"""

import select
import subprocess
import sys
from contextlib import suppress

import psutil

POLL_SECONDS = 0.1
BY_SIGNAL = 128  # plus the signal's number, as in a shell


def run_tethered(command: list[str]) -> int:
    child = subprocess.Popen(command, stdin=subprocess.DEVNULL)
    while child.poll() is None:
        if select.select([sys.stdin], [], [], POLL_SECONDS)[0]:
            # Not by process group, since torchrun starts each rank in one of its own.
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            child.wait()
    return BY_SIGNAL - child.returncode if child.returncode < 0 else child.returncode


if __name__ == "__main__":
    sys.exit(run_tethered(sys.argv[1:]))
