import pytest

from crowd.models import Study
from tests.support.paid import Lab
from tests.support.services import wait_until
from webapp.rehearsal.server import free_port
from webapp.work.demand import writers_wanted

pytestmark = pytest.mark.django_db


def test_a_copy_is_rehearsed_one_at_a_time_and_a_failure_says_why(ada, settings):
    settings.PUBLIC_URL = f"http://127.0.0.1:{free_port()}"
    real = Lab(recruiter="prolific", workspace="real", bonus=5).study
    made = ada.post(f"studies/{real.pk}/rehearse", 201)
    assert "still at work" in ada.press("study_rehearse", real)
    copied = [made[field] for field in ("origin", "recruiter", "workspace", "bonus")]
    assert copied == ["bot", "stand_in", "", 5]
    copy = Study.objects.get(pk=made["id"])
    wait_until(lambda: not ada.get(f"studies/{copy.pk}/rehearsal")["running"])
    page = ada.read("study_rehearsal", copy)
    assert "stopped early" in page
    assert "No Epithet server answers" in page
    assert ada.read("study_rehearsal", real).strip() == ""

    ada.post(f"studies/{real.pk}/take-part", 409)
    for _ in range(2):
        ada.press("study_take_part", copy)
    copy.refresh_from_db()
    assert (copy.absence_seconds, copy.postings.filter(state="active").count()) == (1800, 2)
    assert writers_wanted(copy) == 1
