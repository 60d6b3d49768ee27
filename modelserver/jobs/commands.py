"""Runs a model command in a child process, which keeps torch, CUDA and crashes out of a worker."""

import json
import os
import re
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from crowd.errors import Refused
from modelserver.jobs.attempt import BEAT_SECONDS, Attempt, Setback
from modelserver.jobs.tether import BY_SIGNAL

PYTHON = [sys.executable, "-m"]
PROGRAM = "modelserver"
OWN_ERROR = re.compile(r"^Error: (.*)", re.MULTILINE)
EXCEPTION = re.compile(r"\b\w+Error: .+")
# torchrun ends with 1 whatever befell a rank. Its summary ends with the first to fail.
RANK_STATUS = re.compile(r"^ +exitcode +: (-?\d+)", re.MULTILINE)
LESS_MEMORY = "Try a smaller batch or encoder, fewer jobs on this machine, or a larger one."


def run_command(
    attempt: Attempt,
    arguments: list[str],
    *,
    span: tuple[float, float],
    processes: int = 1,
    meanwhile: Callable[[], None] = lambda: None,
) -> dict[str, Any]:
    """Returns what it printed. `meanwhile` is called about once a second."""
    torchrun = ["torch.distributed.run", "--standalone", f"--nproc-per-node={processes}", "-m"]
    command = [*PYTHON, *(torchrun if processes > 1 else []), PROGRAM, *arguments, "--json"]
    printed, said = attempt.folder / "stdout", attempt.folder / "stderr"
    with printed.open("wb") as stdout, said.open("wb") as stderr, attempt.log.following(said, span):
        child = subprocess.Popen(
            [*PYTHON, "modelserver.jobs.tether", *command],
            cwd=attempt.folder,
            stdin=subprocess.PIPE,
            stdout=stdout,
            stderr=stderr,
            start_new_session=True,  # or the server's Ctrl+C would fail the job
        )
        try:
            while not _has_ended(child):
                attempt.beat()
                meanwhile()
        finally:
            child.communicate()  # closes the tether
            with suppress(OSError):  # in case the tether itself was killed
                os.killpg(child.pid, signal.SIGKILL)
    if child.returncode:
        raise explain_failure(arguments[0], child.returncode, said.read_text(errors="replace"))
    return json.loads(printed.read_bytes().splitlines()[-1])


def explain_failure(name: str, status: int, said: str) -> Refused | Setback:
    said = said.replace("\0", "")
    if own := OWN_ERROR.search(said):
        if own[1].startswith("Out of memory"):
            return Refused(f"Out of memory in `{name}`. {LESS_MEMORY}")
        return Refused(f"`{name}` failed: {own[1]}")
    status = int([status, *RANK_STATUS.findall(said)][-1])
    killed_by = -status if status < 0 else status - BY_SIGNAL
    if killed_by == signal.SIGKILL:
        return Refused(
            f"Out of memory, most likely: `{name}` was killed, as the system does to the largest "
            f"process when memory runs out. {LESS_MEMORY}"
        )
    if killed_by == signal.SIGTERM:
        return Setback(f"`{name}` was told to stop, as when its machine shuts down.")
    last_error = ["", *EXCEPTION.findall(said)][-1]
    return Refused(f"`{name}` ended with status {status}; see the log. {last_error}".strip())


def _has_ended(child: subprocess.Popen[bytes]) -> bool:
    with suppress(subprocess.TimeoutExpired):
        child.wait(BEAT_SECONDS)
    return child.returncode is not None
