import logging
import math
from collections.abc import Sequence
from datetime import timedelta
from functools import partial
from itertools import product
from typing import Any

from celery import current_app
from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet
from django.db.models.functions import Now
from kombu.exceptions import OperationalError

from crowd.errors import Refused
from modelserver.errors import BadInput
from modelserver.jobs.files import remove_leftovers
from modelserver.jobs.models import Job
from modelserver.settings import TrainingSettings
from releases.models import Release

logger = logging.getLogger(__name__)

MOST_JOBS = 32  # in one request, and in one comparison
MOST_SETBACKS = 3
ANNOUNCE_AGAIN = timedelta(minutes=2)
WORKER_LOST = (
    "Its worker died or fell silent. If the job is the cause, as when it takes all the memory, "
    "try a smaller batch or encoder, or a larger machine."
)


@transaction.atomic
def start_jobs(
    *,
    release: Release,
    created_by_id: int | None,
    pretrain: Sequence[Release] = (),
    thorough: bool = False,
    **varied: Sequence[Any],
) -> list[Job]:
    """A job for each combination of the values that are given for `Job.VARIED`, or none at all."""
    if release in pretrain:
        raise Refused(f"A job on {release} cannot also pretrain on it.", reason="settings")
    values = {name: varied[name] for name in Job.VARIED if varied.get(name)}
    if (count := math.prod(map(len, values.values()))) > MOST_JOBS:
        many = f"That makes {count} jobs; one request can start at most {MOST_JOBS}."
        raise Refused(many, reason="too_many")
    jobs: list[Job] = []
    for combination in product(*values.values()):
        job = Job(release=release, release_sha256=release.sha256, thorough=thorough)
        job.created_by_id = created_by_id
        for name, value in zip(values, combination, strict=True):
            setattr(job, name, sorted(set(value)) if name == "without" else value)
        if job.training_settings() not in [earlier.training_settings() for earlier in jobs]:
            _require_trainable(job)
            job.save()
            job.pretrain.set(pretrain)
            transaction.on_commit(partial(_announce, job.pk))
            jobs.append(job)
    return jobs


def cancel_job(*, job_id: int) -> None:
    """A running job's worker sees this within a second, and stops its child."""
    unfinished = Job.objects.filter(pk=job_id, status__in=Job.UNFINISHED)
    for scored in unfinished.filter(results__has_key="test"):
        unfinished.update(finished_at=Now(), **scored.ending("It was cancelled."))
    unfinished.update(status=Job.Status.CANCELLED, finished_at=Now())


def put_back(job_id: int, row: QuerySet[Job], **changes: object) -> None:
    if row.update(status=Job.Status.QUEUED, heard_at=Now(), **changes):
        _announce(job_id)


def settle_silent_jobs() -> None:
    """Queue again the jobs whose worker is gone, and announce those whose message may be lost."""
    silence = timedelta(seconds=settings.JOB_SILENCE_SECONDS)
    lost = Job.objects.filter(status=Job.Status.RUNNING, heard_at__lt=Now() - silence)
    for job in list(lost):
        row = lost.filter(pk=job.pk, attempt=job.attempt)
        if job.setbacks + 1 < MOST_SETBACKS:
            put_back(job.pk, row, setbacks=F("setbacks") + 1)
        else:
            given_up = f"Given up after {MOST_SETBACKS} attempts in a row that got no further."
            row.update(finished_at=Now(), **job.ending(f"{given_up} {job.error or WORKER_LOST}"))
    waiting = Job.objects.filter(status=Job.Status.QUEUED, heard_at__lt=Now() - ANNOUNCE_AGAIN)
    for job_id in list(waiting.order_by("pk").values_list("pk", flat=True)):
        put_back(job_id, waiting.filter(pk=job_id))
    for job in list(Job.objects.filter(may_have_leftovers=True).exclude(status__in=Job.UNFINISHED)):
        remove_leftovers(job)


def _require_trainable(job: Job) -> None:
    try:
        TrainingSettings(**job.training_settings())
    except BadInput as error:
        raise Refused(str(error), reason="settings") from None


def _announce(job_id: int) -> None:
    """Without Redis the server finds queued rows by itself."""
    if settings.REDIS_URL:
        try:
            current_app.send_task("jobs.run", [job_id], queue="train", ignore_result=True)
        except OperationalError as error:
            logger.warning("Job %s stays queued until Redis is back: %s", job_id, error)
