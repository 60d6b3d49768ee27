"""A server that can be killed and started again, as a supervisor would."""

import asyncio
import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

POLL_SECONDS = 0.05
START_SECONDS = 180
STOP_SECONDS = 30


class Service:
    def __init__(
        self,
        command: Sequence[object],
        log: Path,
        *,
        is_ready: Callable[[], bool] = lambda: True,
        stop_signal: int = signal.SIGTERM,
        **options: Any,
    ) -> None:
        self.command, self.log, self.options = list(map(str, command)), log, options
        self.is_ready, self.stop_signal = is_ready, stop_signal
        self.process: subprocess.Popen[bytes] | None = None

    async def start(self) -> None:
        """Again if it ends at once, as a web process does while the database is away."""
        give_up_at = time.monotonic() + START_SECONDS
        while not (self.runs and await asyncio.to_thread(self.is_ready)):
            if time.monotonic() > give_up_at:
                ending = self.log.read_text(errors="replace")[-2000:]
                raise RuntimeError(f"{self.log.stem} did not start. Its log ends:\n{ending}")
            if not self.runs:
                self._launch()
            await asyncio.sleep(POLL_SECONDS)

    async def stop(self) -> None:
        family = self._family()
        if family:
            family[0].send_signal(self.stop_signal)
        with suppress(TimeoutError):
            async with asyncio.timeout(STOP_SECONDS):
                while self.runs:
                    await asyncio.sleep(POLL_SECONDS)
        self._kill(family)

    def kill(self) -> None:
        """With its children, and before any of them can tidy up."""
        if self.runs and self.process:
            self.process.send_signal(signal.SIGSTOP)  # or it could start another
        self._kill(self._family())

    async def freeze_child(self, pid: int, seconds: float) -> bool:
        """False if it has ended."""
        for child in (member for member in self._family() if member.pid == pid):
            with suppress(psutil.NoSuchProcess):
                child.suspend()
                try:
                    await asyncio.sleep(seconds)
                finally:
                    child.resume()
                return True
        return False

    @property
    def runs(self) -> bool:
        return self.process is not None and self.process.poll() is None

    def _launch(self) -> None:
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                self.command, stdout=log, stderr=log, start_new_session=True, **self.options
            )

    def _family(self) -> list[psutil.Process]:
        if not (self.runs and self.process):
            return []
        head = psutil.Process(self.process.pid)
        return [head, *head.children(recursive=True)]

    def _kill(self, family: list[psutil.Process]) -> None:
        for member in family:
            with suppress(psutil.NoSuchProcess):
                member.kill()
        if self.process:
            self.process.wait()
