"""One worker's turn at a job. Each write names the attempt, so an overtaken one changes nothing."""

import ctypes
import shutil
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from multiprocessing import RawValue
from pathlib import Path
from typing import Any, TypeVar

from botocore.exceptions import BotoCoreError, ClientError
from django.conf import settings
from django.db import connection
from django.db.models.functions import Now

from crowd.errors import OUTAGE, Refused
from modelserver.jobs.log import Log
from modelserver.jobs.models import Job

BEAT_SECONDS = 1

T = TypeVar("T")

# In shared memory: Celery's main process hears the signal, and a fork of it runs the job.
shutting_down = RawValue(ctypes.c_bool)


class Stopped(Exception):
    """The job was cancelled or given to another worker, or this one is shutting down."""


class Setback(Exception):
    """A trouble that another attempt may not meet."""


class Attempt:
    def __init__(self, job: Job, folder: Path, helper: ThreadPoolExecutor) -> None:
        self.job, self.folder, self._helper = job, folder, helper
        self.row = Job.objects.filter(pk=job.pk, attempt=job.attempt, status=Job.Status.RUNNING)
        self.log = Log(job.log, job.progress)

    def save(self, **fields: Any) -> None:
        """Also a sign of life. It waits for a database that is away, while training goes on."""
        latest = {"log": self.log.text, "progress": self.log.progress, "heard_at": Now()}
        while True:
            try:
                if not self.row.update(**latest | fields):
                    raise Stopped
                break
            except OUTAGE:
                if shutting_down.value:
                    raise
                connection.close()
                time.sleep(BEAT_SECONDS)
        for name, value in fields.items():
            setattr(self.job, name, value)

    def beat(self) -> None:
        self.log.catch_up()
        self.save()
        if shutting_down.value:
            raise Stopped

    def transfer(self, work: Callable[..., T], *arguments: Any, **options: Any) -> T:
        """Move files in another thread, so that a long upload is not taken for a death."""
        future = self._helper.submit(work, *arguments, **options)
        while not wait([future], BEAT_SECONDS).done:
            self.beat()
        try:
            return future.result()
        except FileNotFoundError as error:
            raise Refused(f"A file is missing. {error}") from None
        except (OSError, BotoCoreError, ClientError) as error:
            raise Setback(f"A file could not be stored or fetched: {error}") from error


def claim(job_id: int) -> Job | None:
    """None if it was cancelled, or this is a second delivery."""
    queued = Job.objects.filter(pk=job_id, status=Job.Status.QUEUED)
    seen = queued.values_list("attempt", flat=True).first()
    if seen is None or shutting_down.value:
        return None
    taken = {"status": Job.Status.RUNNING, "attempt": seen + 1, "may_have_leftovers": True}
    if not queued.filter(attempt=seen).update(**taken, heard_at=Now(), error=""):
        return None
    return Job.objects.filter(pk=job_id, **taken).select_related("release__study").first()


@contextmanager
def attempt_at(job: Job) -> Iterator[Attempt]:
    """With a folder to work in. Those that killed workers have left here are removed first."""
    root = settings.DATA_DIR / "jobs"
    found = set(root.glob("*"))
    running = Job.objects.filter(status=Job.Status.RUNNING).values_list("pk", "attempt")
    for stale in found - {root / f"{pk}-{attempt}" for pk, attempt in running}:
        shutil.rmtree(stale, ignore_errors=True)
    folder = root / f"{job.pk}-{job.attempt}"
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with ThreadPoolExecutor(1) as helper:
            yield Attempt(job, folder, helper)
    finally:
        shutil.rmtree(folder, ignore_errors=True)
