"""A job's log and progress, from what its commands write to standard error."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

MOST_CHARACTERS = 100_000
PERCENT = re.compile(r"\[ *(\d{1,3})%\]")


class Log:
    def __init__(self, text: str = "", progress: float = 0) -> None:
        self.text, self.progress = text, progress
        self._source: IO[bytes] | None = None
        self._span = (0.0, 0.0)
        self._unfinished_line = b""

    def add(self, line: str) -> None:
        """A command repeats its latest line to show that it is alive; once is enough here."""
        line = line.replace("\0", "") + "\n"  # Postgres cannot store a NUL
        if not self.text.endswith("\n" + line):
            self.text = (self.text + line)[-MOST_CHARACTERS:]
        if percent := PERCENT.match(line):
            start, end = self._span
            self.progress = max(self.progress, start + (end - start) * int(percent[1]) / 100)

    def catch_up(self) -> None:
        if self._source:
            written = self._unfinished_line + self._source.read()
            *lines, self._unfinished_line = written.split(b"\n")
            for line in lines:
                self.add(line.decode(errors="replace"))

    @contextmanager
    def following(self, path: Path, span: tuple[float, float]) -> Iterator[None]:
        """The command's own 0% and 100% are these two shares of the job."""
        with path.open("rb") as self._source:
            self._span, self._unfinished_line = span, b""
            try:
                yield
            finally:
                self.catch_up()
                self._source = None
