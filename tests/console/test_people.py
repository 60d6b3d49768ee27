from datetime import timedelta

import pytest
from django.db.models import F
from django.urls import reverse

from crowd.enquiries import send_enquiry
from crowd.models import Enquiry, Participant
from game.models import Reliability
from releases.models import Release
from tests.console.office import Staff, log, rows, url, writer
from tests.support.paid import Lab
from tests.support.world import make_study, play_story, seat_pair


@pytest.fixture
def worker():
    lab = Lab()
    worker = writer(lab, lab.post("write"))
    worker.person = worker.assignment.participant
    return worker


def test_an_admin_finds_a_person_by_an_id_that_is_erased(ada, worker):
    person, lab = worker.person, worker.lab
    assert worker.id in ada.read("participant_recruiter_id", person)
    assert "once they are paid" in ada.press("participant_erase", person)
    ada.post(f"payouts/{lab.confirm().pk}/mark-paid")
    ada.post(f"participants/{person}/erase")
    assert ada.get(f"participants/{person}/recruiter-id")["recruiter_id"] == ""
    reviewer, link = Staff("reviewer"), url("participant_change", person)
    everyone = reverse("admin:crowd_participant_changelist")
    for term in (worker.id, person.completion_code, person.pseudonym.lower()):
        for staff, finds in [(ada, True), (reviewer, term.upper() == person.pseudonym)]:
            assert (link in staff.read("study_people", lab.study, search=term)) == finds
            assert (link in staff.client.get(everyone, {"q": term}).text) == finds
            assert staff.get("participants", search=term)["count"] == finds


def test_extra_pay_is_given_once_for_a_double_click(ada, worker):
    own = worker.assignment
    form = ada.hidden_on("assignment_award", own)
    assert "above zero" in ada.press("assignment_award", own, **form, amount="0")
    assert "short" in ada.press("assignment_award", own, **form, amount="5000")
    for _ in range(2):
        ada.press("assignment_award", own, **form, amount="1.50")
        shown = ada.post(f"assignments/{own.pk}/award", amount=5, ref="thanks")
    assert (shown["earned"], log()) == (395, ["Extra pay of €1.50.", "Extra pay of €0.05."])


def test_open_enquiries_come_first_and_are_answered_once(ada, worker):
    for text in ("first", "second", "<b>late</b>"):
        send_enquiry(participant=worker.person, kind="dispute", text=text)
    first, second, late = Enquiry.objects.order_by("pk")
    Enquiry.objects.filter(pk=late.pk).update(due_at=F("due_at") - timedelta(days=9))
    page = ada.client.get(url("study_people", worker.lab.study)).text
    assert (page.count("Overdue"), "<b>late" in page) == (1, False)
    assert "Kept words" in ada.press("enquiry_answer", first, answer="Kept words", extra_pay=5000)
    for _ in range(2):
        ada.press("enquiry_answer", first, answer="Sorry", extra_pay="1")
    assert [e["id"] for e in ada.get("enquiries")["results"]] == [late.pk, second.pk, first.pk]
    assert ada.post(f"enquiries/{late.pk}/answer", answer="No")["answer"] == "No"
    assert ada.get("enquiries", open=True)["count"] == 1
    assert (worker.assignment.earned, log()) == (340, ["Answered, with €1.00.", "Answered."])


def test_a_withdrawal_shows_on_the_releases_that_hold_the_work(ada):
    study = make_study(2, stories_per_game=1)
    play_story(*seat_pair(study))
    release = Release.objects.get(pk=ada.post(f"studies/{study.pk}/release", 201)["id"])
    person = Participant.objects.filter(player__isnull=False).first()
    skill = {"guessing": 0.8, "guessing_low": 0.55, "guessing_high": 0.95}
    Reliability.objects.update_or_create(player_id=person.pk, defaults=skill)
    assert "between 55% and 95%" in ada.read("participant_change", person)
    assert "cannot be undone" in ada.read("participant_withdraw", person)
    assert str(release) in ada.press("participant_withdraw", person)
    shown = ada.get(f"participants/{person}")
    assert (shown["standing"], shown["releases"]) == ("withdrawn", [release.pk])
    page = ada.client.get(reverse("admin:releases_release_change", args=[release.pk]))
    assert "1 of its contributors has since withdrawn" in page.text
    consents = rows(ada.client.get(url("study_consents_csv", study)))
    assert [r["standing"] for r in consents if r["participant"] == str(person)] == ["withdrawn"]
