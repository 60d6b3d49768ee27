"""From a recruiter's link to the work, and back."""

import base64
import hmac
import json
import time

import pytest

from crowd.models import HookSecret, Participant
from crowd.qualification import right_answers
from tests.support.paid import Lab, Worker

pytestmark = pytest.mark.django_db
SONA = "https://school.example/webstudy_credit.aspx?credit_token=SECRET&survey_code=XXXX"


def test_pay_is_stated_and_nothing_is_stored_before_consent(standin):
    lab = Lab(standin)
    worker = Worker(lab, lab.post("write"))
    assert "€2.40" in worker.open(worker.link).text
    assert "about 12 minutes" in worker.text
    assert "Please return your submission" in worker.submit(decline="").text
    assert "?cc=" not in worker.text  # which would have it approved in the end
    assert not Participant.objects.exists()


def test_a_slow_consent_does_not_count_as_absence(monkeypatch):
    lab = Lab()
    worker, an_hour_ago = Worker(lab, lab.post("write")), time.time() - 3600
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: an_hour_ago)
        worker.open(worker.link)
    worker.submit(agree="on")
    lab.tend()
    assert (worker.assignment.status, worker.assignment.seconds) == ("active", 300)


def test_each_roles_link_shows_its_own_result():
    lab = Lab(stories=3)
    writer = Worker(lab, lab.post("write", completion_code="WROTE")).enter().write()
    player = Worker(lab, lab.post("play"), writer.id).player()
    assert "WROTE" in writer.open(writer.link).text
    player.send("leave")
    assert "WROTE" in writer.open(writer.link).text
    assert "You stopped before the end" in player.worker.open(player.worker.link).text


def test_one_person_may_write_and_play_but_takes_each_role_once():
    lab = Lab(stories=3)
    writer = Worker(lab, lab.post("write")).enter().write()
    assert "already taken part" in Worker(lab, lab.post("write"), writer.id.lower()).consent().text
    player = Worker(lab, lab.post("play"), writer.id).player()
    assert player.participant == writer.assignment.participant


@pytest.mark.parametrize("signed", [False, True])
def test_ids_that_prolific_does_not_bear_out_are_refused(standin, signed):
    lab = Lab(standin)
    posting, other = lab.post("write", 5, signed_links=signed), lab.post("write", 5)
    worker, stranger = Worker(lab, posting), Worker(lab, other)
    for link in (
        worker.link.replace(worker.id, stranger.id),
        worker.link.replace(worker.submission, "0" * 24),
        stranger.link.replace(other.key, posting.key),
        worker.link + ("x" if signed else "&prolific_token=a.b.c"),
    ):
        assert worker.open(link).page.status_code == 400
    assert "Before you start" in worker.open(worker.link).text


def test_a_signed_link_needs_no_call_and_still_works_once_expired(standin):
    lab = Lab(standin)
    posting = lab.post("write", signed_links=True)
    assert "How it works" in Worker(lab, posting).consent().text
    assert "submission" not in standin.totals()["calls"]
    standin.skip(-600)
    assert "How it works" in Worker(lab, posting).consent().text
    assert standin.totals()["calls"]["submission"] == 1


def test_when_prolific_is_down_a_newcomer_can_try_again_and_others_resume(standin):
    lab = Lab(standin)
    posting = lab.post("write")
    inside, new = Worker(lab, posting).enter(), Worker(lab, posting)
    standin.set_faults(fail=1)
    assert new.open(new.link).page.status_code == 503
    assert "Write a short story" in inside.open(inside.link).text
    standin.set_faults()
    assert "Before you start" in new.open(new.link).text


@pytest.mark.parametrize(
    ("query", "cause"),
    [("", "is missing"), ("id=%25SURVEY_CODE%25", "not filled in"), ("participantId=%3D1", "not")],
)
def test_a_link_without_a_real_id_says_so(query, cause):
    lab = Lab()
    worker = Worker(lab, lab.post("write"))
    assert cause in worker.open(f"{worker.posting.link}?{query}").text
    assert worker.page.status_code == 400


def test_the_plain_link_of_a_paid_study_admits_nobody(client):
    lab = Lab()
    page = client.post(f"/s/{lab.study.link_key}/write/", {"agree": "on", "version": "1"})
    assert "use your own link" in page.text
    assert not Participant.objects.exists()


def test_the_code_and_credit_link_show_only_after_the_work():
    lab = Lab(hourly_pay=0, budget=0)
    posting = lab.post("write", completion_code="C0DE42", completion_url=SONA)
    worker, quitter = Worker(lab, posting, "1234").enter(), Worker(lab, posting).enter().write(1)
    seen = "".join(worker.open(page).text for page in ("", "finish/", "earnings/", "help/"))
    seen += quitter.open("stop/").submit().text + quitter.open(quitter.link).text
    assert "You stopped before the end" in seen
    assert "C0DE42" not in seen
    assert "SECRET" not in seen
    assert SONA.replace("XXXX", "1234") in worker.open("").write().text
    assert "C0DE42" in worker.text
    lab.assert_books_balance()


def test_the_qualification_gives_two_tries_and_pays_for_the_time():
    lab = Lab()
    posting = lab.post("write")
    wrong = right_answers("write") | {"q1": "Jonas"}
    learner, failer = Worker(lab, posting).consent(), Worker(lab, posting).consent()
    assert "answer all" in learner.submit(q0="Lena").text
    first_form = learner.page
    assert "one more try" in learner.submit(**wrong).text
    learner.page = first_form
    assert "one more try" in learner.submit(**wrong).text  # sent twice, counted once
    assert "Write a short story" in learner.submit(**right_answers("write")).text
    assert "cannot offer you" in failer.submit(**wrong).submit(**wrong).text
    assert "cannot offer you" in failer.open("write/").text
    assert (failer.assignment.status, failer.assignment.earned) == ("unqualified", 40)


def test_a_webhook_counts_only_if_signed_and_only_as_a_hint(standin, client):
    lab = Lab(standin)
    worker = Worker(lab, lab.post("write")).complete()
    hook = HookSecret.objects.get()
    body = json.dumps({"resource_id": worker.submission, "status": "APPROVED"}).encode()

    def deliver(secret):
        signature = base64.b64encode(hmac.digest(secret.encode(), b"1" + body, "sha256")).decode()
        headers = {"X-Prolific-Request-Timestamp": "1", "X-Prolific-Request-Signature": signature}
        url = f"/hooks/prolific/{hook.workspace}/"
        return client.post(url, body, "application/json", headers=headers).status_code

    assert (deliver("guess"), worker.assignment.news) == (403, False)
    assert (deliver(hook.secret), deliver(hook.secret), worker.assignment.news) == (204, 204, True)
    lab.tend()
    assert (worker.assignment.submission, worker.assignment.paid) == ("awaiting", 0)
