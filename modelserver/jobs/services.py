import logging
from datetime import timedelta
from functools import partial

from celery import current_app
from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from kombu.exceptions import OperationalError

from modelserver.jobs.models import Job

logger = logging.getLogger(__name__)

SILENCE = timedelta(minutes=2)


def start_job(*, job: Job) -> Job:
    job.save()
    transaction.on_commit(partial(_announce, job.pk))
    return job


def cancel_job(*, job_id: int) -> None:
    """A running job's worker sees this within a second, and stops its child."""
    finish(Job.objects.filter(pk=job_id), Job.Status.CANCELLED)


def finish(jobs: QuerySet[Job], status: str, **outcome: object) -> int:
    unfinished = jobs.filter(status__in=Job.UNFINISHED)
    return unfinished.update(status=status, finished_at=timezone.now(), **outcome)


def settle_silent_jobs() -> None:
    """Fail jobs whose worker died, and announce again those whose message may be lost."""
    silent = Job.objects.filter(heard_at__lt=timezone.now() - SILENCE)
    error = "The worker stopped while it ran this job. Start a new one."
    finish(silent.filter(status=Job.Status.RUNNING), Job.Status.FAILED, error=error)
    for job_id in silent.filter(status=Job.Status.QUEUED).values_list("pk", flat=True):
        Job.objects.filter(pk=job_id).update(heard_at=timezone.now())
        _announce(job_id)


def _announce(job_id: int) -> None:
    """Without Redis the server finds queued rows by itself."""
    if settings.REDIS_URL:
        try:
            current_app.send_task("jobs.run", [job_id], queue="train", ignore_result=True)
        except OperationalError as error:
            logger.warning("Job %s stays queued until Redis is back: %s", job_id, error)
