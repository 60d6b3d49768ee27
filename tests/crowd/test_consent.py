import pytest

from crowd.models import Participant
from tests.support.world import AGREE, change, make_study

pytestmark = pytest.mark.django_db


def link(study, page=""):
    return f"/s/{study.link_key}/{page}"


@pytest.mark.parametrize("page", ["", "write/", "play/", "finish/"])
def test_every_page_asks_for_consent_first(client, page):
    study = make_study(consent_text="<b>Read</b> this")
    assert "&lt;b&gt;Read&lt;/b&gt; this" in client.get(link(study, page)).text
    assert "tick the box" in client.post(link(study, page), {"gate": "consent"}).text
    assert not Participant.objects.exists()


def test_consent_is_stored_once_with_its_text(client):
    study = make_study(consent_text="Version one")
    for _ in range(2):
        assert client.post(link(study, "write/"), AGREE).url == link(study, "write/")
    [consent] = Participant.objects.get().consents.all()
    assert study.protocols.get(consent_version=consent.version).consent.startswith("Version one")
    cookie = client.cookies["participant"]
    assert (cookie["path"], cookie["httponly"]) == (link(study), True)


def test_the_typing_record_is_disclosed_whatever_the_admin_writes(client):
    page = client.get(link(make_study(consent_text="Hello"))).text
    assert "We do not record which keys you press" in page


def test_a_changed_consent_is_asked_again_and_other_changes_are_not(client):
    study = make_study()
    client.post(link(study), AGREE)
    change(study, debrief="Thanks", max_story_words=1)
    study.refresh_from_db()
    study.save()  # the same settings, as the database spells them
    assert (study.protocol_version, study.consent_version) == (2, 1)
    assert "Write a short story" in client.get(link(study, "write/")).text
    change(study, consent_text="Version two")
    assert "has changed" in client.get(link(study, "write/")).text
    assert "has changed" in client.post(link(study, "write/"), AGREE).text  # the old form
    page = client.post(link(study, "write/"), AGREE | {"version": "2"}, follow=True)
    assert "Write a short story" in page.text
    person = Participant.objects.get()
    assert [consent.version for consent in person.consents.order_by("pk")] == [1, 2]
    protocol = study.protocols.get(version=person.assignments.get().protocol_version)
    assert protocol.settings["max_story_words"] == "1"


def test_a_cookie_opens_no_other_study(client):
    client.post(link(make_study()), AGREE)
    assert "Before you start" in client.get(link(make_study())).text


def test_a_closed_study_and_a_wrong_link_admit_nobody(client):
    closed = make_study(status="closed")
    assert "This study is closed" in client.post(link(closed), AGREE).text
    assert client.post(f"/s/{closed.slug}/", AGREE).status_code == 404
    assert not Participant.objects.exists()


def test_no_completion_code_before_any_work(client):
    study = make_study(1)
    client.post(link(study), AGREE)
    page = client.get(link(study, "finish/"), follow=True).text
    assert Participant.objects.get().completion_code not in page
