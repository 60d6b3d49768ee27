"""Withdrawal, erasure and retention."""

import zipfile
from datetime import timedelta

import pytest
from django.apps import apps
from django.core import serializers
from django.db.models import F
from django.test import Client

from crowd.enquiries import answer_enquiry
from crowd.erasure import ask_erasure, erase_what_is_due
from crowd.errors import Refused
from crowd.models import Assignment, Enquiry, Participant
from crowd.money.fairness import award
from crowd.money.payouts import mark_paid
from crowd.services import set_study_status
from releases import services as release_services
from releases.services import make_release
from stories.services import set_story_status
from tests.support.paid import Lab, Worker
from tests.support.world import make_story, play_story
from webapp.review.releasing import make_screened_release

pytestmark = pytest.mark.django_db


def released_text(release):
    with zipfile.ZipFile(release.archive.path) as archive:
        return "".join(archive.read(name).decode() for name in archive.namelist())


def whole_database():
    return "".join(serializers.serialize("json", m.objects.all()) for m in apps.get_models())


def test_a_writer_who_withdraws_leaves_later_releases_and_keeps_their_pay(files):
    lab = Lab(stories=1)
    before = make_release(study=lab.study)
    worker = Worker(lab, lab.post("write")).enter().write(1)
    story, holding = worker.assignment.participant.stories.get(), make_release(study=lab.study)
    assert story.public_id in released_text(holding)
    assert worker.id not in released_text(holding)
    page = worker.open("withdraw/").submit(sure="on").text
    assert f"Version {holding.version}," in page
    assert f"Version {before.version}," not in page
    set_story_status(story_id=story.pk, status="active")
    assert story.public_id not in released_text(make_release(study=lab.study))
    assert (worker.assignment.status, worker.assignment.owed) == ("left", 140)
    assert "already taken part" in Worker(lab, lab.post("play"), worker.id).consent().text
    lab.assert_books_balance()


def test_a_players_clues_go_and_nobody_loses_a_bonus(files):
    lab = Lab(stories=2)
    posting = lab.post("play")
    goes, stays = (Worker(lab, posting).player() for _ in range(2))
    goes.go_on()
    stays.go_on()
    play_story(goes, stays)
    first = make_release(study=lab.study)
    clues = list(lab.study.rounds.filter(describer=goes.id).exclude(clue=""))
    assert [clue.clue in released_text(first) for clue in clues] == [True, True]
    assert "Version 1," in goes.worker.open("withdraw/").submit(sure="on").text
    later = released_text(make_release(study=lab.study))
    assert not any(clue.clue in later for clue in clues)
    assert [p.worker.assignment.entries.filter(kind="bonus").count() for p in (goes, stays)] == [
        4,
        4,
    ]
    lab.assert_books_balance()


def test_an_id_is_erased_only_once_paid_and_a_second_visit_is_still_known(standin):
    lab = Lab(standin)
    worker = Worker(lab, lab.post("write")).complete()
    own = worker.assignment
    worker.open("help/").submit(kind="problem", text=f"My id is {worker.id}")
    own.participant.enquiries.update(answered_at=F("sent_at"))
    assert not ask_erasure(participant=own.participant)
    lab.pay()
    assert worker.id in whole_database()
    erase_what_is_due()
    assert worker.id not in whole_database()
    assert worker.submission not in whole_database()
    with pytest.raises(Refused, match="cannot be paid"):
        award(assignment=own, amount=10, ref="late")
    worker.client = Client()
    assert "Thank you" in worker.open(worker.link).text
    assert Participant.objects.get().recruiter_id == ""
    lab.assert_books_balance()


def test_ids_go_after_the_retention_period_and_their_hashes_with_the_study(standin):
    lab = Lab(standin, retention_days=30)
    posting = lab.post("write")
    old, recent = Worker(lab, posting).complete(), Worker(lab, posting).complete()
    lab.pay()
    unpaid = Worker(lab, posting).complete()
    aged = Assignment.objects.exclude(pk=recent.assignment.pk)
    aged.update(ended_at=F("ended_at") - timedelta(days=31))
    erase_what_is_due()
    assert [w.id in whole_database() for w in (old, recent, unpaid)] == [False, True, True]
    lab.pay()
    make_story(lab.study)
    set_study_status(study=lab.study, status="closed")
    erase_what_is_due()
    assert Participant.objects.exclude(fingerprint="").count() == 1
    lab.assert_books_balance()


def test_a_withdrawal_while_a_release_is_written_is_not_missed(files, monkeypatch):
    lab = Lab(stories=1)
    worker, pack = Worker(lab, lab.post("write")).enter().write(), release_services._pack

    def withdraw_and_pack(folder):
        if "You have withdrawn" not in worker.open("withdraw/").text:
            worker.submit(sure="on")
        return pack(folder)

    monkeypatch.setattr(release_services, "_pack", withdraw_and_pack)
    assert make_screened_release(study=lab.study).stories == 1


@pytest.mark.parametrize("cause", ["asked", "retention", "story gone"])
def test_clues_that_nobody_guesses_do_not_keep_an_id_for_ever(cause):
    lab = Lab(stories=1)
    person = Worker(lab, lab.post("play")).player()
    person.go_on(alone=True)
    person.describe_all()
    person.send("leave")
    mark_paid(payout=lab.pay())
    days = 91 if cause == "retention" else 1
    Assignment.objects.update(ended_at=F("ended_at") - timedelta(days=days))
    if cause == "story gone":
        set_story_status(story_id=lab.study.stories.get().pk, status="excluded")
        lab.tend()
        assert person.worker.assignment.bonus_left == 0
    if cause != "retention":
        ask_erasure(participant=person.participant)
    lab.tend()
    erase_what_is_due()
    assert person.worker.id not in whole_database()

    person.worker.open("help/").submit(kind="problem", text=f"I am {person.worker.id}")
    answer_enquiry(enquiry=Enquiry.objects.get(), answer="Hello", staff_id=lab.admin.pk)
    erase_what_is_due()
    assert person.worker.id not in whole_database()
