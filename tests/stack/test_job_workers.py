"""Two model workers that share Postgres, Redis and S3, and no disk."""

import os
import signal
from contextlib import ExitStack

import psutil
import psycopg
import pytest
from psycopg.rows import namedtuple_row

from benchmarks.synthetic import write_stories
from tests.stack.test_deployed import command_of, s3_bucket
from tests.support.install import Install
from tests.support.services import wait_until

START = """
from modelserver.jobs.services import start_jobs
from releases.importing import import_stories
from releases.services import make_release
from crowd.models import Study
from pathlib import Path
import_stories(path=Path({stories!r}), slug="s")
release = make_release(study=Study.objects.get())
start_jobs(release=release, created_by_id=None, epochs=[1000, 40])
"""
SETTLE = """
from django.conf import settings
from modelserver.jobs.services import settle_silent_jobs
settings.JOB_SILENCE_SECONDS = 0
settle_silent_jobs()
"""


@pytest.fixture
def lab(tmp_path, postgres, redis_url):
    services = {"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis_url}
    lab = Install(tmp_path, **services, EPITHET_ENCODER="none", EPITHET_CHECKPOINT_SECONDS="0")
    with ExitStack() as stack:
        lab.bucket = stack.enter_context(s3_bucket(lab))
        database = psycopg.connect(
            services["DATABASE_URL"], autocommit=True, row_factory=namedtuple_row
        )
        stack.enter_context(database)
        lab.job = lambda pk: database.execute(f"SELECT * FROM jobs_job WHERE id = {pk}").fetchone()
        lab.execute = database.execute

        def start_worker(host):
            lab.env["EPITHET_DATA"] = str(tmp_path / host)
            return stack.enter_context(lab.start(*command_of("model-worker")[:-1], host))

        lab.start_worker = start_worker
        yield lab


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_jobs_fan_out_and_outlive_a_killed_worker_and_a_stopped_one(lab):
    stories = write_stories(lab.folder / "in.jsonl", 20, described=True)
    lab.python(START.format(stories=str(stories)))
    stopped = lab.start_worker("first")
    wait_until(lambda: lab.job(1).status == "running")
    killed = lab.start_worker("second")  # the first has not reserved the other job
    wait_until(lambda: lab.job(2).checkpoint, seconds=120)
    family = psutil.Process(killed.pid).children(recursive=True)
    assert any("train" in process.cmdline() for process in family)
    os.killpg(killed.pid, signal.SIGKILL)
    wait_until(lambda: all(map(is_gone, family)))

    stopped.terminate()
    assert stopped.wait(60) == 0
    assert (lab.job(1).status, lab.job(1).setbacks, lab.job(2).status) == ("queued", 0, "running")
    lab.execute("UPDATE jobs_job SET status = 'cancelled' WHERE id = 1")

    lab.start_worker("third")
    lab.python(SETTLE)
    wait_until(lambda: not lab.job(2).may_have_leftovers, seconds=240)
    job = lab.job(2)
    assert (job.status, job.error, job.attempt) == ("succeeded", "", 2)
    assert "resuming from step" in job.log and job.results["train"]["epochs"] == 40
    stored = {file.key for file in lab.bucket.objects.all() if "/job-" in file.key}
    assert stored == {job.run, job.report_data, job.report_page}
