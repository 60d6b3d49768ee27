"""The other end of the serving process. It needs no PyTorch."""

import selectors
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from modelserver.serving.messages import Query, Reply

PATIENCE_SECONDS = 300  # for loading, and for the longest story


class ServingError(Exception):
    """Its message holds nothing of the query."""


class ServingProcess:
    """For one thread at a time, though any may `kill` it. It ends when this process does."""

    def __init__(self, run: Path) -> None:
        self._child = subprocess.Popen(
            [sys.executable, "-m", "modelserver.serving", str(run)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # or the server's Ctrl+C would pass for a crash
        )

    @property
    def is_alive(self) -> bool:
        return self._child.poll() is None

    def wait_until_loaded(self) -> None:
        self._reply()

    def ask(self, query: Query) -> Reply:
        assert self._child.stdin
        with suppress(BrokenPipeError):  # the missing reply says why
            self._child.stdin.write(query.model_dump_json().encode() + b"\n")
            self._child.stdin.flush()
        return self._reply()

    def kill(self) -> None:
        self._child.kill()
        self._child.wait()

    def _reply(self) -> Reply:
        assert self._child.stdout
        with selectors.DefaultSelector() as selector:  # `select` fails past 1,024 open files
            selector.register(self._child.stdout, selectors.EVENT_READ)
            has_answered = selector.select(PATIENCE_SECONDS)
        line = self._child.stdout.readline() if has_answered else b""
        if not line.endswith(b"\n"):
            self.kill()
            ended = f"ended with status {self._child.returncode} (-9 may mean out of memory)"
            silent = f"gave no answer in {PATIENCE_SECONDS} seconds"
            raise ServingError(f"The model's process {ended if has_answered else silent}.")
        if (reply := Reply.model_validate_json(line)).error:
            raise ServingError(reply.error)
        return reply
