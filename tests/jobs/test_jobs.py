import hashlib
import io
import shutil
import zipfile

import pytest
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from crowd.errors import Refused
from modelserver.jobs.files import unpack_run
from modelserver.jobs.log import Log
from modelserver.jobs.models import Job
from modelserver.jobs.published.engine import Engine
from modelserver.jobs.runner import run_job
from modelserver.serving.messages import Query
from modelserver.serving.process import ServingError
from releases.services import make_release
from tests.jobs.conftest import api_for
from tests.model.encoders import write_encoder
from tests.support.world import make_study


def test_a_researcher_trains_through_the_api(release):
    api = api_for("Researchers")
    [listed] = api.get("/api/releases/").json()["results"]
    created = api.post("/api/jobs/", {"release": listed["id"], "epochs": 1, "status": "succeeded"})
    assert (created.status_code, created.json()["status"]) == (201, "queued")
    url = f"/api/jobs/{created.json()['id']}/"
    assert [api.get(f"{url}{file}/").status_code for file in ("download", "report")] == [404, 404]

    run_job(created.json()["id"])
    job = api.get(url).json()
    assert (job["status"], job["progress"], job["error"]) == ("succeeded", 1, "")
    assert (job["results"]["test"]["split"], job["results"]["test"]["examples"]) == ("test", 8)
    assert job["accuracy"] == job["results"]["test"]["accuracy"]
    assert (job["release_sha256"], job["encoder"]) == (release.sha256, "none")
    assert job["code_version"] and "epoch 1/1" in job["log"]
    archive = api.get(f"{url}download/").getvalue()
    assert hashlib.sha256(archive).hexdigest() == job["run_sha256"]
    run = zipfile.ZipFile(io.BytesIO(archive))
    assert run.getinfo("weights.safetensors").compress_type == zipfile.ZIP_STORED
    assert run.read("README.md").decode() == job["card"]
    assert job["has_report"] and b"<svg" in api.get(f"{url}report/").getvalue()
    assert b"Job " in api.get(f"/api/jobs/compare-reports/?job={job['id']}").getvalue()
    assert api.post(f"{url}cancel/").json() == job


def test_a_run_with_a_pretrained_encoder_is_stored_reported_and_served(job, settings, tmp_path):
    settings.JOB_ENCODER = str(write_encoder(tmp_path / "encoder"))
    Job.objects.update(epochs=1, without=["primer"])
    run_job(job.pk)
    shutil.rmtree(settings.JOB_ENCODER)
    job.refresh_from_db()
    assert (job.status, job.error) == ("succeeded", "")
    engine, story = Engine(), "Ann met Bob. "
    try:
        loaded = engine.load(job).result()
        query = Query(story=story, names=["Ann", "Bob"], descriptions=["the singer"], slots=True)
        slow = query.model_copy(update={"story": story * 5000, "seconds": 0.01})
        with pytest.raises(ServingError, match="TimeoutError"):
            loaded.process.ask(slow)
        assert loaded.process.ask(query).slots.names == ["Ann", "Bob"]
    finally:
        engine.stop()


def test_a_failure_shows_its_cause(db, files):
    job = Job.objects.create(release=make_release(study=make_study(2)))
    run_job(job.pk)
    job.refresh_from_db()
    assert job.status == "failed"
    assert "no expressions" in job.error


def test_every_setting_reaches_the_commands(script, release, settings, tmp_path):
    other, settings.JOB_LITBANK = make_release(study=make_study(1)), str(tmp_path)
    asked = {"encoder": "large", "without": ["slots", "primer"], "share": 0.5, "epochs": 3}
    asked |= {
        "batch": 4,
        "seed": 7,
        "thorough": True,
        "release": release.pk,
        "pretrain": [other.pk],
    }
    run_job(api_for("Researchers").post("/api/jobs/", asked, format="json").json()["id"])
    assert script.calls() == [
        "train --task ann --data release --out run --encoder=large --without=primer "
        f"--without=slots --share=0.5 --epochs=3 --batch=4 --seed=7 "
        f"--pretrain=pretrain-{other.pk} --json",
        "evaluate run --data release --json",
        f"report run --data release --name={Job.objects.get()}, {release} "
        f"--coreference {tmp_path} --thorough --json",
    ]


def test_a_damaged_run_is_not_unpacked(script, job, files, tmp_path):
    run_job(job.pk)
    job.refresh_from_db()
    (files / job.run.name).write_bytes(b"PK")
    with pytest.raises(Refused, match="checksum"):
        unpack_run(job, tmp_path / "run")


def test_a_bad_job_is_refused_by_field(release):
    api = api_for("Researchers")
    for name, values in {
        "release": [0, 10**30, [1]],
        "pretrain": [[10**30]],
        "model": ["gpt"],
        "encoder": ["/etc", "some/hub-model"],
        "without": [["--out"], "slots"],
        "share": [0, 1.5, "nan"],
        "epochs": [0],
        "batch": [0],
        "seed": [-1, 2**31],
    }.items():
        for value in values:
            for route, sent in {
                "": value,
                "grid/": [value] if name in Job.VARIED else value,
            }.items():
                asked = {"release": release.pk, name: sent}
                answer = api.post(f"/api/jobs/{route}", asked, format="json")
                assert (answer.status_code, list(answer.json())) == (400, [name]), asked
    assert not Job.objects.exists()


def test_a_grid_is_every_combination_once(release, admin_client):
    asked = {"release": release.pk, "seed": [1, 2, 1], "without": [[], ["slots"]], "epochs": [2]}
    answer = api_for("Researchers").post("/api/jobs/grid/", asked, format="json")
    assert answer.status_code == 201
    assert [(job["without"], job["seed"], job["epochs"]) for job in answer.json()["jobs"]] == [
        (without, seed, 2) for without in ([], ["slots"]) for seed in (1, 2)
    ]
    assert admin_client.get("/api/log/").json()["count"] == 4


def test_a_grid_that_cannot_be_started_whole_starts_nothing(release):
    api = api_for("Researchers")
    for wrong, words in [
        ({"seed": list(range(11)), "share": [0.25, 0.5, 1]}, "33 jobs"),
        ({"pretrain": [release.pk]}, "cannot also pretrain"),
        ({"model": ["library", "amore"], "without": [["slots"]]}, "not 'amore'"),
    ]:
        answer = api.post("/api/jobs/grid/", {"release": release.pk, **wrong}, format="json")
        assert answer.status_code == 409 and words in answer.json()["detail"]
    assert not Job.objects.exists()


def test_the_console_starts_several_jobs_and_keeps_what_was_typed(release, admin_client):
    url = reverse("admin:jobs_job_add")
    asked = {"release": release.pk, "model": "library", "without": ["nothing", "slots"]}
    for name, wrong, words in [
        ("seed", "1, two", "whole number"),
        ("seed", "9" * 30, "less than"),
        ("share", "nan", "a number"),
        ("share", "0", "greater than"),
        ("epochs", " ".join(map(str, range(1, 18))), "34 jobs"),
    ]:
        page = admin_client.post(url, asked | {name: wrong}).text
        assert words in page and f'value="{wrong}"' in page
    page = admin_client.post(url, asked | {"seed": "3, 4"}, follow=True)
    assert [(job.without, job.seed) for job in page.context["jobs"]] == [
        (without, seed) for without in ([], ["slots"]) for seed in (3, 4)
    ]


@given(st.binary(), st.lists(st.integers(0, 40)))
def test_a_log_is_the_same_however_it_arrives(tmp_path_factory, noise, cuts):
    written = "[ 20%] é\n[ 20%] é\n[ 10%] late\n".encode() + noise + b"\n"
    path, logs = tmp_path_factory.getbasetemp() / "log", []
    for ends in ([], sorted(cuts)):
        logs.append(log := Log("Attempt 1.\n"))
        with path.open("wb", buffering=0) as file, log.following(path, (0.5, 1)):
            for start, end in zip([0, *ends], [*ends, None], strict=True):
                file.write(written[start:end])
                log.catch_up()
    assert logs[0].text == logs[1].text and "\0" not in log.text
    assert log.text.startswith("Attempt 1.\n[ 20%] é\n[ 10%] late\n") and log.progress == 0.6
