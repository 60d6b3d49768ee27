import pytest

from crowd.models import Participant
from tests.support.world import make_study

pytestmark = pytest.mark.django_db
AGREE = {"consenting": "1", "agree": "on"}


def link(study, page=""):
    return f"/s/{study.link_key}/{page}"


@pytest.mark.parametrize("page", ["", "write/", "play/", "finish/"])
def test_every_page_asks_for_consent_first(client, page):
    study = make_study(consent_text="<b>Read</b> this")
    assert "&lt;b&gt;Read&lt;/b&gt; this" in client.get(link(study, page)).text
    assert "tick the box" in client.post(link(study, page), {"consenting": "1"}).text
    assert not Participant.objects.exists()


def test_consent_is_stored_once_with_its_text(client):
    study = make_study(consent_text="Version one")
    for _ in range(2):
        assert client.post(link(study, "write/"), AGREE).url == link(study, "write/")
    assert Participant.objects.get().consent_text == "Version one"
    cookie = client.cookies["participant"]
    assert (cookie["path"], cookie["httponly"]) == (link(study), True)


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
