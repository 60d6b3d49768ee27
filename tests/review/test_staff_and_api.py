import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import User
from django.test import Client

from game.models import Reliability
from modelserver.jobs.models import Job
from releases.services import make_release
from tests.review.desk import EMAIL, client_of, staff, status, written
from tests.support.world import make_study, play_story, seat_pair
from webapp.review.cases import case_of
from webapp.review.screening import catch_up

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("files")]
JSON = "application/json"
PASSWORD = "a long passphrase"
PAGES = {
    "reviewer": [
        *("/api/cases/", "/api/decisions/", "/api/stories/", "/api/rounds/", "/console/review/"),
        *("/console/stories/story/", "/console/game/round/", "/console/crowd/study/"),
        "/console/crowd/participant/",
    ],
    "researcher": ["/api/releases/", "/api/jobs/", "/console/releases/release/"],
    "admin": ["/api/staff/", "/api/log/", "/console/auth/user/", "/console/admin/logentry/"],
}


@pytest.fixture
def story():
    study = make_study(1, stories_per_game=1)
    play_story(*seat_pair(study))
    story = written(study, f" <b>Hi</b>{EMAIL}")
    catch_up(study)
    return story


@pytest.mark.parametrize("role", PAGES)
def test_each_role_sees_and_does_only_its_part(story, role):
    client, case = client_of(role), case_of(story)
    for owner, urls in PAGES.items():
        for url in urls:
            assert client.get(url).status_code == (200 if role in (owner, "admin") else 403), url
            assert Client().get(url).status_code in (302, 401)
    verdict = {"verdict": "keep", "cases": [{"id": case.pk, "version": case.version}]}
    answers = [
        client.get(f"/console/review/{case.pk}/"),
        client.post(f"/console/review/story/{story.pk}/"),
        client.post("/api/cases/", {"story": story.pk}, JSON),
        decided := client.post("/api/decisions/", verdict, JSON),
        client.post(f"/api/decisions/{decided.json().get('id', 1)}/undo/"),
    ]
    allowed = [403] * 5 if role == "researcher" else [200, 302, 200, 201, 200]
    assert [answer.status_code for answer in answers] == allowed
    promotion = client.patch(f"/api/staff/{staff(role).pk}/", {"role": "admin"}, JSON)
    assert promotion.status_code == (200 if role == "admin" else 403)


def test_reviewing_through_the_api_is_logged(story):
    client = client_of("reviewer")
    query = f"?state=open&study={story.study.slug}&kind=personal_data"
    [case] = client.get(f"/api/cases/{query}").json()["results"]
    text = client.get(f"/api/cases/{case['id']}/").json()["exhibits"]["text"]
    assert [text["text"][start:end] for start, end in text["marks"]] == ["amara.k@example.com"]
    verdict = {"verdict": "exclude", "cases": [case]}
    decision = client.post("/api/decisions/", verdict, JSON).json()
    [excluded] = client.get("/api/stories/?status=excluded").json()["results"]
    assert excluded["writer"] == story.writer.pseudonym
    assert client.post("/api/decisions/", verdict, JSON).json()["reason"] == "changed"
    for bad in ({"cases": []}, {"verdict": "burn"}, {"reason": "x" * 501}):
        assert client.post("/api/decisions/", verdict | bad, JSON).status_code == 400
    client.post(f"/api/decisions/{decision['id']}/undo/")
    assert status(story) == "reported"
    log = client_of("admin").get("/api/log/?user=reviewer&kind=story").json()["results"]
    assert [entry["action"].split(": ")[1] for entry in log] == ["now open.", "now excluded."]


def test_a_case_shows_its_evidence_as_text(story):
    client = client_of("reviewer")
    page = client.get(f"/console/review/{case_of(story).pk}/").text
    assert '&lt;b&gt;Hi&lt;/b&gt; Write to <mark class="found">amara.k@example.com</mark>' in page
    assert "<b>Hi" not in client.get("/console/review/").text
    assert "valid choice" in client.get("/console/review/?study=none").text
    assert (
        client.get(f"/console/stories/story/?writer={story.writer_id}").context["cl"].result_count
        == 1
    )
    round = story.study.rounds.first()
    Reliability.objects.update_or_create(
        {"guessing_low": 0.1, "guessing_high": 0.45}, player=round.describer
    )
    page = client.get(f"/console/review/{case_of(round.describer.participant).pk}/").text
    assert "10–45%" in page and round.clue in page and "Latest guesses" in page


def test_the_last_admin_stays_and_nobody_is_deleted():
    client, admin = client_of("admin"), staff("admin")
    api, page = f"/api/staff/{admin.pk}/", f"/console/auth/user/{admin.pk}/"
    for change in ({"role": "reviewer"}, {"is_active": False}):
        assert client.patch(api, change, JSON).json()["reason"] == "last_admin"
    for form in ({"role": "reviewer", "is_active": "on"}, {"role": "admin"}):
        assert "last admin" in client.post(f"{page}change/", {"username": "admin", **form}).text
    assert (client.delete(api).status_code, client.post(f"{page}delete/").status_code) == (405, 403)

    new = {"username": "bo", "role": "admin", "password": PASSWORD}
    assert client.post("/api/staff/", new | {"password": "short"}, JSON).status_code == 400
    assert PASSWORD not in client.post("/api/staff/", new, JSON).text
    assert Client().login(username="bo", password=PASSWORD)
    client.post(f"{page}change/", {"username": "admin", "role": "reviewer", "is_active": "on"})
    assert client.get("/api/staff/").status_code == 403
    assert client.get("/api/cases/").status_code == 200
    assert User.objects.get(is_superuser=True).username == "bo"


def test_downloads_and_jobs_are_logged_and_the_log_is_read_only(story):
    client, release = client_of("researcher"), make_release(study=story.study)
    client.get(f"/api/releases/{release.pk}/download/")
    client.get(f"/console/releases/release/{release.pk}/download/")
    client.post("/api/jobs/", {"release": release.pk, "model": "amore"}, JSON)
    client.post(f"/api/jobs/{Job.objects.get().pk}/cancel/")
    client.get(f"/api/jobs/{Job.objects.get().pk}/download/")  # there is nothing to download
    messages = [entry.change_message for entry in LogEntry.objects.order_by("pk")]
    assert messages == ["Downloaded.", "Downloaded.", "Started.", "Asked to cancel."]
    admin, entry = client_of("admin"), LogEntry.objects.first().pk
    assert "Asked to cancel." in admin.get("/console/admin/logentry/").text
    for page in ("change", "delete"):
        assert admin.post(f"/console/admin/logentry/{entry}/{page}/").status_code == 403
