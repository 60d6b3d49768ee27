import io
import zipfile
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import psutil
import pytest
from django.contrib.auth.models import Group, User
from django.db import connection
from django.utils import timezone
from rest_framework.authtoken.models import Token
from rest_framework.test import APIClient

from benchmarks.synthetic import write_stories
from crowd.models import Study
from modelserver.jobs.models import Job
from modelserver.jobs.runner import run_job
from modelserver.jobs.services import cancel_job, settle_silent_jobs
from releases.importing import import_stories
from releases.services import make_release
from tests.support.services import wait_until
from tests.support.world import make_study

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("files")]


@pytest.fixture
def release(tmp_path):
    import_stories(path=write_stories(tmp_path / "in.jsonl", 20, described=True), slug="s")
    return make_release(study=Study.objects.get(slug="s"))


def api_for(*groups):
    user = User.objects.create_user(f"user{User.objects.count()}")
    user.groups.set(Group.objects.filter(name__in=groups))
    return APIClient(headers={"Authorization": f"Token {Token.objects.create(user=user)}"})


def test_a_researcher_trains_through_the_api(release):
    api = api_for("Researchers")
    [listed] = api.get("/api/releases/").json()["results"]
    created = api.post("/api/jobs/", {"release": listed["id"], "epochs": 1, "status": "succeeded"})
    assert (created.status_code, created.json()["status"]) == (201, "queued")
    url = f"/api/jobs/{created.json()['id']}/"
    assert api.get(f"{url}download/").status_code == 404

    run_job(created.json()["id"])
    job = api.get(url).json()
    assert (job["status"], job["progress"], job["error"]) == ("succeeded", 1, "")
    assert (job["results"]["test"]["split"], job["results"]["test"]["examples"]) == ("test", 8)
    assert job["accuracy"] == job["results"]["test"]["accuracy"]
    assert "epoch 1/1" in job["log"]
    names = zipfile.ZipFile(io.BytesIO(api.get(f"{url}download/").getvalue())).namelist()
    assert any(name.endswith(".safetensors") for name in names)

    run_job(job["id"])  # delivered twice
    assert api.post(f"{url}cancel/").json() == job


@pytest.mark.parametrize("wrong", [{"release": 0}, {"model": "gpt"}, {"epochs": 0}, {"seed": -1}])
def test_a_bad_job_is_refused_by_field(release, wrong):
    answer = api_for("Researchers").post("/api/jobs/", {"release": release.pk, **wrong})
    assert (answer.status_code, list(answer.json())) == (400, list(wrong))


def test_the_api_needs_a_token_and_a_permission(release):
    job = Job.objects.create(release=release)
    reads = ["releases/", f"releases/{release.pk}/download/", "jobs/", f"jobs/{job.pk}/"]
    for api, status in [(APIClient(), 401), (api_for(), 403)]:
        answers = [api.get(f"/api/{path}") for path in reads]
        answers += [api.post(f"/api/{path}") for path in ("jobs/", f"jobs/{job.pk}/cancel/")]
        assert {answer.status_code for answer in answers} == {status}


def test_a_job_cancelled_in_the_queue_never_runs(release):
    job = Job.objects.create(release=release)
    assert api_for("Researchers").post(f"/api/jobs/{job.pk}/cancel/").status_code == 200
    run_job(job.pk)
    assert Job.objects.values_list("status", "log").get() == ("cancelled", "")


@pytest.mark.django_db(transaction=True)
def test_cancelling_stops_the_training_process(release):
    job = Job.objects.create(release=release, model="amore", epochs=1000)

    def training():
        return [p for p in psutil.Process().children() if "modelserver" in p.cmdline()]

    with ThreadPoolExecutor() as pool:
        worker = pool.submit(lambda: (run_job(job.pk), connection.close()))
        [child] = wait_until(training)
        cancel_job(job_id=job.pk)
        worker.result(timeout=60)
    assert not child.is_running()
    assert Job.objects.values_list("status", "run").get() == ("cancelled", "")


def test_a_failure_shows_its_cause():
    job = Job.objects.create(release=make_release(study=make_study(2)))
    run_job(job.pk)
    job.refresh_from_db()
    assert job.status == "failed"
    assert "expression" in job.error


def test_a_job_whose_worker_died_fails(release):
    dead, alive = (Job.objects.create(release=release, status="running") for _ in range(2))
    Job.objects.filter(pk=dead.pk).update(heard_at=timezone.now() - timedelta(minutes=3))
    settle_silent_jobs()
    assert dict(Job.objects.values_list("pk", "status")) == {dead.pk: "failed", alive.pk: "running"}
