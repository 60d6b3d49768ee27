from celery import shared_task

from modelserver.jobs.runner import run_job
from modelserver.jobs.services import settle_silent_jobs

shared_task(name="jobs.run")(run_job)
shared_task(name="jobs.settle")(settle_silent_jobs)
