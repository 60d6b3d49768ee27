"""What can befall a worker, with scripted commands in place of the real ones."""

import subprocess
import sys
import threading

import pytest
from django.core.files.storage import default_storage
from django.db import OperationalError
from django.db.models import QuerySet

from modelserver.jobs import files as job_files
from modelserver.jobs.attempt import claim, shutting_down
from modelserver.jobs.commands import explain_failure
from modelserver.jobs.models import Job
from modelserver.jobs.runner import run_job
from modelserver.jobs.services import cancel_job, settle_silent_jobs
from tests.jobs.conftest import fall_silent
from tests.support.services import wait_until


def now(*fields):
    return Job.objects.values_list(*fields, flat=len(fields) == 1).get()


def stored(files):
    return sorted(path.parent.name for path in files.glob("*/job-*"))


def stop():
    shutting_down.value = True


def stop_while(script, job, command, condition=lambda: True):
    script.cue(**{command: "hang"})
    script.once(lambda: script.hanging() and condition(), stop)
    run_job(job.pk)
    shutting_down.value = False


def test_a_stopped_server_puts_its_job_back_and_the_next_resumes_it(script, job, files, settings):
    stop_while(script, job, "train", lambda: now("checkpoint"))
    assert now("status", "setbacks", "progress") == ("queued", 0, 0.45)
    wait_until(lambda: not script.survivors())
    assert not any((settings.DATA_DIR / "jobs").iterdir())

    settings.JOB_ENCODER = "large"  # another worker's default
    run_job(job.pk)
    assert now("status", "attempt", "card") == ("succeeded", 2, "Trained from step 1.")
    assert "from step 0" in now("log")
    assert now("encoder") == "none" and "--encoder=none" in script.calls()[1]
    assert (now("checkpoint"), stored(files)) == ("", ["reports", "reports", "runs"])


def test_a_job_stopped_in_its_report_is_not_trained_again(script, job):
    stop_while(script, job, "report")
    run_job(job.pk)
    assert [call.split()[0] for call in script.calls()] == ["train", "evaluate", "report", "report"]
    assert Job.objects.get().report_page.read() == b"<p>Trained from step 0."


def test_a_job_whose_checkpoint_is_gone_starts_again(script, job):
    Job.objects.update(checkpoint="checkpoints/gone.safetensors")
    run_job(job.pk)
    assert now("status", "card") == ("succeeded", "Trained from step 0.")


def test_a_job_delivered_twice_runs_once(script, job):
    script.once(lambda: True, lambda: run_job(job.pk))
    run_job(job.pk)
    run_job(job.pk)
    assert (now("status", "attempt"), len(script.calls())) == (("succeeded", 1), 3)


def test_a_worker_that_was_frozen_cannot_touch_its_successors_job(script, job, files):
    def be_overtaken():
        fall_silent()
        claim(job.pk)
        successors.update(Job.objects.values().get())

    successors = {}
    script.cue(train="hang")
    script.once(lambda: script.hanging() and now("checkpoint"), be_overtaken)
    run_job(job.pk)
    assert Job.objects.values().get() == successors
    assert now("status", "attempt") == ("running", 2)
    assert default_storage.open(now("checkpoint")).read() == b"1"
    wait_until(lambda: not script.survivors())


def slow_run_upload(monkeypatch):
    started, may_end, store = threading.Event(), threading.Event(), job_files.store

    def slowly(job, folder, *rest):
        if folder == "runs" and not started.is_set():
            started.set()
            assert may_end.wait(60)
        return store(job, folder, *rest)

    monkeypatch.setattr(job_files, "store", slowly)
    return started, may_end


def test_a_long_upload_is_not_silence(script, job, monkeypatch):
    def look():
        heard.append(now("heard_at"))
        return len(set(heard)) > 2

    heard, (started, may_end) = [], slow_run_upload(monkeypatch)
    script.once(lambda: started.is_set() and look(), may_end.set)
    run_job(job.pk)
    assert now("status", "attempt") == ("succeeded", 1)


def test_an_overtaken_workers_run_is_thrown_away(script, job, files, monkeypatch):
    def be_overtaken():
        fall_silent()
        run_job(job.pk)
        successors.append(now("run"))
        may_end.set()

    successors, (started, may_end) = [], slow_run_upload(monkeypatch)
    script.once(started.is_set, be_overtaken)
    run_job(job.pk)
    assert [now("run")] == successors == [f"runs/{path.name}" for path in files.glob("runs/*")]
    assert now("status") == "succeeded"


def test_cancelling_stops_the_processes_and_removes_the_checkpoint(script, job, files):
    script.cue(train="hang")
    script.once(lambda: script.hanging() and now("checkpoint"), lambda: cancel_job(job_id=job.pk))
    run_job(job.pk)
    wait_until(lambda: not script.survivors())
    assert (now("status", "run"), stored(files)) == (("cancelled", ""), [])


def test_cancelling_a_report_keeps_the_run(script, job):
    script.cue(report="hang")
    script.once(script.hanging, lambda: cancel_job(job_id=job.pk))
    run_job(job.pk)
    wait_until(lambda: not script.survivors())
    assert now("status", "error") == ("succeeded", "No report. It was cancelled.")
    assert default_storage.exists(now("run"))


def test_a_job_cancelled_between_attempts_loses_its_checkpoint(script, job, files):
    stop_while(script, job, "train", lambda: now("checkpoint"))
    cancel_job(job_id=job.pk)
    run_job(job.pk)
    assert (now("status", "attempt"), stored(files)) == (("cancelled", 1), ["checkpoints"])
    settle_silent_jobs()
    assert stored(files) == []


def test_children_do_not_outlive_a_killed_worker(script, tmp_path):
    tether = [sys.executable, "-m", "modelserver.jobs.tether"]
    tether += [sys.executable, "-m", "tests.jobs.scripted_commands", "train"]
    start = f"from subprocess import *; Popen({tether}, stdin=PIPE).wait()"
    script.cue(train="hang")
    with subprocess.Popen([sys.executable, "-c", start], cwd=tmp_path) as worker:
        wait_until(script.hanging)
        assert len(script.survivors()) == 2
        worker.kill()
    wait_until(lambda: not script.survivors())


def test_a_job_that_keeps_killing_workers_fails(job):
    for status in ("queued", "queued", "failed"):
        claim(job.pk)
        settle_silent_jobs()
        assert now("status") == "running"
        fall_silent()
        assert now("status") == status
    assert "3 attempts" in now("error") and "worker died" in now("error")


def test_a_new_checkpoint_forgives_earlier_deaths(script, job):
    Job.objects.update(setbacks=2)
    stop_while(script, job, "train", lambda: now("checkpoint"))
    claim(job.pk)
    fall_silent()
    assert now("status", "setbacks") == ("queued", 1)


@pytest.mark.parametrize(
    ("cue", "words"),
    [
        ("say Error: Out of memory on the GPU.", ["Out of memory in", "smaller batch"]),
        ("signal SIGKILL", ["Out of memory", "smaller batch"]),
        ("signal SIGABRT", ["status 134"]),
        ("say KeyError: 3", ["status 1", "KeyError: 3"]),
    ],
)
def test_a_failure_says_why_and_is_not_tried_again(script, job, files, cue, words):
    script.cue(train=cue)
    run_job(job.pk)
    fall_silent()
    assert (now("status", "attempt"), stored(files)) == (("failed", 1), [])
    assert [word for word in words if word not in now("error")] == []


def test_a_killed_rank_is_told_from_those_that_torchrun_then_stopped(script, job, settings):
    settings.JOB_GPUS = 2
    script.cue(train="signal SIGKILL")
    run_job(job.pk)
    assert now("error").startswith("Out of memory")
    said = "Failures:\n  exitcode  : -15 (pid: 2)\nRoot Cause:\n  exitcode  : -9 (pid: 1)\n===="
    assert str(explain_failure("train", 1, said)).startswith("Out of memory")


def test_a_command_stopped_with_its_machine_is_tried_again(script, job):
    script.cue(train="signal SIGTERM")
    run_job(job.pk)
    fall_silent()
    assert now("status", "setbacks") == ("queued", 1)


@pytest.mark.parametrize("cue", ["say Error: No fonts.", "signal SIGKILL"])
def test_a_failed_report_keeps_the_run(script, job, cue):
    script.cue(report=cue)
    run_job(job.pk)
    assert now("status", "accuracy", "report_page") == ("succeeded", 0.75, "")
    assert now("error").startswith("No report.") and default_storage.exists(now("run"))


def test_a_report_that_keeps_killing_workers_keeps_the_run(script, job):
    stop_while(script, job, "report")
    for _ in range(3):
        claim(job.pk)
        fall_silent()
    assert now("status") == "succeeded" and now("error").startswith("No report. Given up")
    assert default_storage.exists(now("run"))


def test_a_job_outlasts_a_full_storage(script, job, monkeypatch):
    def refuse(*_):
        raise OSError("No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(job_files, "store", refuse)
        run_job(job.pk)
    assert "No space left" in now("error")
    fall_silent()
    run_job(job.pk)
    assert now("status", "attempt", "error") == ("succeeded", 2, "")


@pytest.mark.django_db(transaction=True)
def test_training_goes_on_while_the_database_is_away(script, job, monkeypatch):
    def update(*arguments, **fields):
        if outages:
            raise outages.pop()
        return real(*arguments, **fields)

    outages, real = [], QuerySet.update
    monkeypatch.setattr(QuerySet, "update", update)
    script.once(lambda: True, lambda: outages.extend([OperationalError()] * 3))
    run_job(job.pk)
    assert (now("status", "attempt"), outages) == (("succeeded", 1), [])
