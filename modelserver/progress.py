"""Progress lines on standard error, each starting with a percentage in brackets."""

import threading
from typing import Self

from modelserver.commandline import is_leader, say

HEARTBEAT_SECONDS = 2.0


class Progress:
    """Repeats the latest status from a thread, so that no long step is ever silent."""

    def __init__(self) -> None:
        self._line = _format(0, "starting")
        self._printing = threading.Lock()
        self._finished = threading.Event()
        self._heartbeat = threading.Thread(target=self._repeat, daemon=True)

    def __enter__(self) -> Self:
        self._heartbeat.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._finished.set()
        self._heartbeat.join()

    def update(self, share: float, status: str) -> None:
        self._line = _format(share, status)

    def announce(self, share: float, status: str) -> None:
        self.update(share, status)
        self._print()

    def _repeat(self) -> None:
        while not self._finished.wait(HEARTBEAT_SECONDS):
            self._print()

    def _print(self) -> None:
        with self._printing:
            if is_leader():
                say(self._line)


def _format(share: float, status: str) -> str:
    return f"[{int(share * 100):3d}%] {status}"
