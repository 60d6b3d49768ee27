"""Runs a job in a child process, which keeps torch, CUDA and crashes out of the caller."""

import json
import logging
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from typing import Any

from django.core.files import File
from django.utils import timezone

from crowd.errors import Refused
from modelserver.jobs.models import Job
from modelserver.jobs.services import finish
from releases.services import copy_release

logger = logging.getLogger(__name__)

POLL_SECONDS = 1
LOG_CHARACTERS = 100_000
PERCENT = re.compile(r"^\[ *(\d+)%\]", re.MULTILINE)

shutting_down = Event()


class Stopped(Exception):
    """The job is no longer ours to run."""


def run_next_job() -> None:
    if job := Job.objects.filter(status=Job.Status.QUEUED).order_by("pk").first():
        run_job(job.pk)


def run_job(job_id: int) -> None:
    row = Job.objects.filter(pk=job_id)
    queued = row.filter(status=Job.Status.QUEUED)
    if not queued.update(status=Job.Status.RUNNING, heard_at=timezone.now()):
        return  # delivered twice, or cancelled
    try:
        with TemporaryDirectory() as scratch:
            outcome = _train_and_score(row.get(), Path(scratch))
        finish(row, Job.Status.SUCCEEDED, progress=1, **outcome)
    except Stopped:
        finish(row, Job.Status.FAILED, error="The server was stopped. Start a new job.")
    except Exception as error:
        if not isinstance(error, Refused):
            logger.exception("Job %s failed", job_id)
        finish(row, Job.Status.FAILED, error=str(error))


def _train_and_score(job: Job, scratch: Path) -> dict[str, Any]:
    copy_release(release=job.release, folder=scratch / "release")
    options = ["--model", job.model, "--seed", str(job.seed)]
    options += ["--epochs", str(job.epochs)] if job.epochs else []
    train = ["train", "--task", "ann", "--data", "release", "--out", "run", *options]
    results = {"train": _run_command(job, scratch, train)}
    if job.release.contents["splits"].get("test", {}).get("expressions"):
        results["test"] = _run_command(job, scratch, ["evaluate", "run", "--data", "release"])
    archive = Path(shutil.make_archive(str(scratch / "run"), "zip", scratch / "run"))
    with archive.open("rb") as file:
        job.run.save(f"job-{job.pk}.zip", File(file), save=False)
    accuracy = results.get("test", {}).get("accuracy")
    return {"results": results, "accuracy": accuracy, "run": job.run.name}


def _run_command(job: Job, scratch: Path, arguments: list[str]) -> dict[str, Any]:
    command = [sys.executable, "-m", "modelserver", *arguments, "--json"]
    log = scratch / "log"
    with (
        log.open("ab") as stderr,
        subprocess.Popen(command, cwd=scratch, stdout=subprocess.PIPE, stderr=stderr) as child,
    ):
        try:
            while child.returncode is None:
                with suppress(subprocess.TimeoutExpired):
                    output = child.communicate(timeout=POLL_SECONDS)[0]
                text = log.read_text(errors="replace")
                _report(job, text)
        finally:
            child.kill()
    if child.returncode:
        last_line = text.strip().rpartition("\n")[2]
        raise Refused(f"`{arguments[0]}` ended with status {child.returncode}. {last_line}")
    return json.loads(output)


def _report(job: Job, log: str) -> None:
    progress = max(map(int, PERCENT.findall(log)), default=0) / 100
    running = Job.objects.filter(pk=job.pk, status=Job.Status.RUNNING)
    still_ours = running.update(
        log=log[-LOG_CHARACTERS:], progress=progress, heard_at=timezone.now()
    )
    if shutting_down.is_set() or not still_ours:
        raise Stopped
