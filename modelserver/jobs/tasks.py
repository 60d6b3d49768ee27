from celery import shared_task, signals

from modelserver.jobs.attempt import shutting_down
from modelserver.jobs.runner import run_job
from modelserver.jobs.services import settle_silent_jobs

# Acknowledged late, or a busy worker would reserve a second job while others stand idle. After an
# hour (the visibility timeout) Redis delivers a running job again, and that fails to claim it.
shared_task(name="jobs.run", acks_late=True)(run_job)
shared_task(name="jobs.settle")(settle_silent_jobs)


@signals.worker_shutting_down.connect
def _put_jobs_back(**_: object) -> None:
    """Celery would wait for a job to end, which whoever stops it seldom does."""
    shutting_down.value = True
