import io
import zipfile

import pytest
from django.contrib import admin
from django.contrib.auth.models import User
from django.core.management import call_command
from django.test import Client
from django.urls import reverse
from rest_framework.authtoken.models import Token

from modelserver.jobs.models import Job
from releases.services import make_release
from tests.support.world import make_study, play_story, seat_pair
from webapp.console.accounts import setup_token

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("files")]
PASSWORDS = {"password1": "a long passphrase", "password2": "a long passphrase"}


@pytest.fixture
def study():
    study = make_study(2, stories_per_game=1)
    play_story(*seat_pair(study))
    Job.objects.create(release=make_release(study=study))
    return study


@pytest.fixture
def researcher(admin_client):
    admin_client.post(
        reverse("admin:auth_user_add"),
        {"username": "researcher", "role": "researcher", **PASSWORDS},
    )
    client = Client()
    assert client.login(username="researcher", password=PASSWORDS["password1"])
    return client


def test_the_first_account_needs_the_link_which_works_once(client):
    link = reverse("setup", args=[setup_token()])
    assert client.post("/setup/guess/", {"username": "eve", **PASSWORDS}).status_code == 404
    assert (
        client.post(link, {"username": "a", "password1": "a", "password2": "a"})
        .context["form"]
        .errors
    )
    assert "New study" in client.post(link, {"username": "ada", **PASSWORDS}, follow=True).text
    assert Client().post(link, {"username": "eve", **PASSWORDS}).status_code == 404
    assert list(User.objects.values_list("username", "is_superuser")) == [("ada", True)]
    assert setup_token() is None


def test_every_list_and_detail_page_opens_for_an_admin_only(admin_client, researcher, study):
    for model in admin.site._registry:
        page = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        listing = reverse(f"{page}_changelist")
        for url in (
            listing,
            f"{listing}?q=x",
            reverse(f"{page}_change", args=[model.objects.first().pk]),
        ):
            assert admin_client.get(url).status_code == 200, url
            assert Client().get(url).url.startswith("/console/login/")


def test_a_release_download(admin_client, study):
    make = reverse("admin:crowd_study_release", args=[study.pk])
    assert admin_client.get(make).status_code == 405
    release = admin_client.post(make, follow=True).context["original"]
    download = admin_client.get(reverse("admin:releases_release_download", args=[release.pk]))
    names = zipfile.ZipFile(io.BytesIO(download.getvalue())).namelist()
    assert names == ["README.md", "data/train.jsonl", "release.json"]


def test_a_researcher_runs_jobs_and_sees_no_participants(researcher, study):
    fields = {"release": study.releases.get().pk, "model": "amore", "seed": 0}
    job = researcher.post(reverse("admin:jobs_job_add"), fields, follow=True).context["original"]
    assert (job.status, job.created_by.username) == ("queued", "researcher")
    researcher.post(reverse("admin:jobs_job_cancel", args=[job.pk]))
    assert "Cancelled" in researcher.get(reverse("admin:jobs_job_progress", args=[job.pk])).text
    assert researcher.get(reverse("admin:crowd_participant_changelist")).status_code == 403
    assert researcher.post(reverse("admin:crowd_study_release", args=[study.pk])).status_code == 403


def test_a_replaced_token_stops_working(researcher):
    keys = [researcher.post("/console/token/", follow=True).context["token"].key for _ in range(2)]
    assert [Token.objects.get().key] == keys[1:] != keys[:1]


def test_the_api_schema_is_valid_and_migrations_match_the_models(client, tmp_path):
    call_command("spectacular", validate=True, fail_on_warn=True, file=tmp_path / "schema.yml")
    call_command("makemigrations", check=True, dry_run=True, verbosity=0)
    assert "/api/jobs/{id}/cancel/" in client.get("/api/schema/").text
    assert "https://" not in client.get("/api/docs/").text
