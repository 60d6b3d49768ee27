"""This process's hold on the live model. Guessing and scoring take turns, in order of arrival."""

import hashlib
import json
import threading
import time
import zipfile
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from modelserver.jobs.files import unpack_run
from modelserver.jobs.models import Job
from modelserver.serving.messages import Query, Reply
from modelserver.serving.process import ServingError, ServingProcess
from releases.models import Release

RETRY_SECONDS = 60  # between tries at a run that does not load
SEEN_SPLITS = ("train", "validation")


@dataclass(frozen=True)
class Loaded:
    process: ServingProcess
    seen: frozenset[bytes]

    def has_seen(self, story: str) -> bool:
        """By its text, so that a story which was imported into another study is known too."""
        return _digest(story) in self.seen


class Engine:
    def __init__(self) -> None:
        self._turns = ThreadPoolExecutor(1, "model")
        self._lock = threading.RLock()
        self._run, self._began = "", 0.0
        self.loading: Future[Loaded] | None = None
        self._process: ServingProcess | None = None

    def load(self, job: Job) -> Future[Loaded]:
        """Starts to, unless this run is loaded, on its way, or has only just failed to load."""
        with self._lock:
            if self.loading is None or self._run != job.run.name or self._is_lost(self.loading):
                self.stop()
                releases = [job.release, *job.pretrain.all()]
                self._run, self._began = str(job.run), time.monotonic()
                self.loading = self._turns.submit(self._start, job, releases)
            return self.loading

    def ask(self, loaded: Loaded, query: Query) -> Future[Reply]:
        return self._turns.submit(loaded.process.ask, query)

    def stop(self) -> None:
        with self._lock:
            if self._process:
                self._process.kill()
            self._run, self.loading, self._process = "", None, None

    def _is_lost(self, loading: Future[Loaded]) -> bool:
        if not loading.done():
            return False
        if loading.exception():
            return time.monotonic() - self._began > RETRY_SECONDS
        return not loading.result().process.is_alive

    def _start(self, job: Job, releases: list[Release]) -> Loaded:
        with TemporaryDirectory() as scratch:
            unpack_run(job, Path(scratch))
            seen = frozenset(_digest(story) for release in releases for story in _read(release))
            with self._lock:
                if self._run != job.run.name:
                    raise ServingError("The model was withdrawn while it loaded.")
                process = self._process = ServingProcess(Path(scratch))
            process.wait_until_loaded()
        return Loaded(process, seen)


def _read(release: Release) -> Iterator[str]:
    splits = release.contents["splits"]
    with release.archive.open("rb") as stored, zipfile.ZipFile(stored) as archive:
        for path in (splits[split]["path"] for split in SEEN_SPLITS if split in splits):
            with archive.open(path) as lines:
                yield from (json.loads(line)["story"] for line in lines)


def _digest(story: str) -> bytes:
    return hashlib.blake2b(story.encode(), digest_size=16).digest()


engine = Engine()
