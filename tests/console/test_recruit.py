import pytest

from crowd.models import Posting
from tests.console.office import log, writer
from tests.support.paid import Lab


@pytest.fixture
def prolific_study(settings):
    """Nothing tends its postings here, so nothing calls Prolific."""
    settings.PROLIFIC_TOKEN, settings.PUBLIC_URL = "a-token", "https://testserver"
    return Lab(recruiter="prolific", workspace="w", currency="GBP", budget_currency="GBP").study


def test_a_posting_from_draft_to_closed(ada, lab):
    for _ in range(2):
        ada.press("study_post", lab.study, role="write", places=5)
    posting = Posting.objects.get()
    for _ in range(2):
        ada.press("posting_publish", posting)
    lab.tend()
    posting.refresh_from_db()
    writer(lab, posting)
    assert f'href="{lab.standin.url}"' in ada.read("study_recruit", lab.study)
    shown = ada.get(f"postings/{posting.pk}")
    assert (shown["places_offered"], shown["places_taken"], shown["terms"]["reward"]) == (5, 1, 240)
    assert "already offered" in ada.press("posting_places", posting, places=2)
    ada.press("posting_places", posting, places=8)
    assert "Resume posting" in ada.press("posting_pause", posting)
    ada.press("posting_close", posting)
    assert "stays closed" in ada.press("posting_publish", posting)
    assert log() == [
        *("Drafted, with 5 places.", "Now active.", "Now 8 places.", "Now paused.", "Now closed.")
    ]


def test_an_unready_study_says_what_it_needs(ada):
    study = Lab(contact="").study
    page = ada.read("study_recruit", study)
    assert "Say who runs the study" in page
    assert "New posting" not in page
    assert ada.post("postings", 409, study=study.slug, role="play")["reason"] == "unready"


def test_another_site_has_its_own_fields_and_links(ada):
    study = Lab().study
    form = ada.read("study_post", study)
    assert ("completion_url" in form, "signed_links" in form) == (True, False)
    asked = {"study": study.slug, "role": "write"}
    assert list(ada.post("postings", 400, **asked, signed_links=True)) == ["signed_links"]
    made = ada.post("postings", 201, **asked, completion_code="ABC")
    assert f"{made['link']}?id=%SURVEY_CODE%" in ada.read("study_recruit", study)
    assert ada.post(f"postings/{made['id']}/places", places=7)["places"] == 7


def test_publishing_on_prolific_needs_its_cost_accepted(ada, prolific_study):
    ada.press("study_post", prolific_study, role="write", places=10)
    posting = Posting.objects.get()
    assert "at most £34.10" in ada.read("posting_publish", posting)
    seen = ada.hidden_on("posting_publish", posting)
    ada.press("posting_publish", posting)
    ada.press("posting_places", posting, places=20)
    assert "can cost £68.20" in ada.press("posting_publish", posting, **seen)
    path = f"postings/{posting.pk}/state"
    assert ada.post(path, 409, state="active")["reason"] == "unaccepted"
    assert Posting.objects.get().state == "draft"
    assert ada.post(path, state="active", accepted_cost=6820)["state"] == "active"
