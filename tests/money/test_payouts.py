"""Nobody is paid twice, and nobody goes unpaid."""

from contextlib import suppress
from datetime import timedelta
from decimal import Decimal
from random import Random

import pytest
from django.contrib.auth.models import User
from django.db.models import F

from crowd.errors import Refused
from crowd.models import Assignment, Entry, Payment
from crowd.money import payments
from crowd.money.budget import budget_of, free_money
from crowd.money.fairness import award, hourly_pay, preview_top_up, top_up
from crowd.money.payouts import cancel_payout, confirm_payout, mark_paid, release_payment
from crowd.recruiters.choice import recruiter_of
from crowd.recruiters.errors import RecruiterError
from crowd.recruiters.prolific import api
from crowd.services import set_study_status
from tests.support.paid import Lab, Worker
from tests.support.world import change
from webapp.standin import Refusal
from webapp.work.settling import tend_posting

pytestmark = pytest.mark.django_db


@pytest.fixture
def lab(standin):
    lab = Lab(standin)
    lab.posting = lab.post("write")
    return lab


def with_bonus(lab, amount=30):
    worker = Worker(lab, lab.posting).complete()
    award(assignment=worker.assignment, amount=amount, ref="test")
    return worker


def bonus():
    return Payment.objects.filter(kind="bonus").last()


def approve(lab, worker):
    """As an admin might on Prolific's own site, or Prolific by itself."""
    recruiter_of(lab.study).api.approve(worker.submission)


def age(minutes):
    Payment.objects.update(sent_at=F("sent_at") - timedelta(minutes=minutes))


def test_a_preview_pays_nothing_and_a_confirmation_pays_it_once(lab):
    worker = with_bonus(lab)
    payout = lab.preview()
    lab.tend()
    assert (payout.amount, payout.charges, worker.received()) == (270, 108, 0)
    for _ in range(3):
        confirm_payout(payout=payout, admin_id=lab.admin.pk)
        lab.tend()
    assert (worker.received(), lab.totals()["total"]) == (270, payout.total)
    with pytest.raises(Refused, match="Nothing"):
        lab.preview()
    assert budget_of(lab.study).claims == 0
    lab.assert_books_balance()


def test_only_the_latest_preview_can_be_confirmed(lab):
    with_bonus(lab)
    old, new = lab.preview(), lab.preview()
    with pytest.raises(Refused, match="replaced"):
        confirm_payout(payout=old, admin_id=lab.admin.pk)
    confirm_payout(payout=new, admin_id=lab.admin.pk)
    with pytest.raises(Refused, match="already confirmed"):
        cancel_payout(payout=new)
    with pytest.raises(Refused, match="Nothing"):
        lab.preview()


def test_a_large_payout_needs_a_second_admin(lab):
    change(lab.study, second_approval_above=100)
    worker, payout = with_bonus(lab), lab.confirm()
    with pytest.raises(Refused, match="another admin"):
        confirm_payout(payout=payout, admin_id=lab.admin.pk)
    lab.tend()
    assert worker.received() == 0
    confirm_payout(payout=payout, admin_id=User.objects.create_superuser("second").pk)
    lab.tend()
    assert worker.assignment.paid == 240


@pytest.mark.parametrize("fault", ["lose", "crash"])
def test_a_bonus_whose_answer_was_lost_is_unknown_until_it_shows_up(lab, fault):
    worker = with_bonus(lab)
    lab.standin.next_call("pay", fault)
    lab.confirm()
    lab.tend()
    assert bonus().state == "unknown"
    with pytest.raises(Refused, match="Nothing"):
        lab.preview()
    age(60)
    lab.standin.land_bonuses()
    with pytest.raises(Refused, match="after all"):
        release_payment(payment=bonus())
    lab.assert_books_balance()
    assert (bonus().state, worker.received(), lab.totals()["pay_calls"]) == ("paid", 270, 1)


def test_a_bonus_that_never_went_out_waits_for_the_admin(lab):
    worker = with_bonus(lab)
    lab.pay()
    award(assignment=worker.assignment, amount=30, ref="the same sum again")
    lab.standin.next_call("pay", "drop")
    lab.pay()
    assert (bonus().state, worker.received()) == ("unknown", 270)
    with pytest.raises(Refused, match="may still arrive"):
        release_payment(payment=bonus())
    age(1)
    release_payment(payment=bonus())
    lab.pay()
    assert worker.received() == 300
    lab.assert_books_balance()


def test_a_crash_during_the_call_leaves_the_bonus_unknown(lab, monkeypatch):
    worker, pay = with_bonus(lab), api.ProlificApi.pay_bonuses

    def pay_and_die(*arguments):
        pay(*arguments)
        raise SystemExit

    monkeypatch.setattr(api.ProlificApi, "pay_bonuses", pay_and_die)
    with pytest.raises(SystemExit):
        lab.pay()
    assert bonus().state == "unknown"
    lab.assert_books_balance()
    assert worker.received() == 270


def test_of_two_senders_only_one_may_send(lab):
    with_bonus(lab)
    lab.confirm()
    assert [payments.start_sending([bonus()]) for _ in range(2)] == [True, False]


def test_a_throttled_bonus_is_sent_later(lab):
    worker = with_bonus(lab)
    lab.standin.next_call("pay", "throttle", times=5)
    lab.confirm()
    lab.tend()
    assert bonus().state == "queued"
    lab.tend()
    lab.assert_books_balance()
    assert worker.received() == 270


def test_an_approval_before_the_redirect_lands_is_tried_again(lab):
    worker = Worker(lab, lab.posting).enter().write()
    lab.pay()
    assert (Payment.objects.get().state, worker.assignment.paid) == ("queued", 0)
    worker.go_back()
    lab.assert_books_balance()
    assert worker.received() == 240


@pytest.mark.parametrize("status", ["TIMED_OUT", "RETURNED"])
def test_finished_work_that_cannot_be_approved_is_paid_as_a_bonus(lab, status):
    worker = Worker(lab, lab.posting).enter().write()
    lab.confirm()
    lab.standin.set_status(worker.submission, status)
    lab.tend()
    assert (Payment.objects.get().state, worker.assignment.owed) == ("failed", 240)
    lab.pay()
    assert (lab.totals()["rewards"], lab.totals()["bonuses"]) == (0, 240)
    lab.assert_books_balance()


def test_part_pay_waits_until_the_submission_can_no_longer_be_approved(lab):
    returns, approved = (Worker(lab, lab.posting).enter().write(1) for _ in range(2))
    for worker in (returns, approved):
        worker.open("stop/").submit()
        lab.standin.complete(worker.submission, "NOCODE")
    with pytest.raises(Refused, match="Nothing"):
        lab.pay()
    assert budget_of(lab.study).claims == 2 * 243
    assert lab.standin.totals()["calls"]["request_return"] == 2
    lab.standin.set_status(returns.submission, "RETURNED")
    approve(lab, approved)
    lab.pay()
    assert (returns.received(), approved.received()) == (140, 240)
    lab.assert_books_balance()


def test_a_submission_that_prolific_does_not_know_holds_up_no_other(lab):
    workers = [Worker(lab, lab.posting).complete() for _ in range(2)]
    lab.tend()
    lab.confirm()
    Assignment.objects.filter(pk=workers[0].assignment.pk).update(submission_id="0" * 24)
    lab.tend()
    assert [worker.assignment.paid for worker in workers] == [0, 240]
    assert "404" in Payment.objects.get(state="queued").note


def test_a_bonus_in_place_of_the_reward_is_not_sent_once_that_is_approved(lab):
    worker = Worker(lab, lab.posting).enter().write()
    lab.standin.set_status(worker.submission, "TIMED_OUT")
    lab.tend()
    lab.confirm()
    lab.standin.set_status(worker.submission, "APPROVED")
    tend_posting(lab.posting)  # which does not read the listing so soon again
    assert (bonus().state, worker.received()) == ("failed", 240)
    lab.assert_books_balance()


def test_no_stored_error_keeps_a_submissions_id(lab):
    worker = Worker(lab, lab.posting).complete()
    lab.standin.next_call("approve", "garble", times=5)
    lab.confirm()
    lab.tend()
    problem = lab.study.postings.get().problem
    assert "unreadable" in problem
    assert worker.submission not in problem


def test_every_page_of_submissions_is_read(lab, monkeypatch):
    monkeypatch.setattr(api, "PAGE_SIZE", 2)
    for _ in range(5):
        approve(lab, Worker(lab, lab.posting).complete())
    lab.tend()
    assert [own.paid for own in Assignment.objects.all()] == [240] * 5


def test_fees_above_the_studys_rate_cannot_take_it_past_the_cap(lab):
    worker = Worker(lab, lab.posting).enter().write()
    lab.standin.set_status(worker.submission, "TIMED_OUT")
    change(lab.study, fee_percent=Decimal(0), budget=300)
    lab.pay()
    assert (bonus().state, worker.received()) == ("failed", 0)
    assert "would pass the budget" in bonus().note


def test_a_bad_line_keeps_nobody_else_unpaid(lab):
    workers = [with_bonus(lab) for _ in range(3)]
    lab.pay()
    for worker in workers:
        award(assignment=worker.assignment, amount=5, ref="more")
    Assignment.objects.filter(pk=workers[1].assignment.pk).update(submission_id="0" * 24)
    lab.pay()
    assert [worker.received() for worker in workers] == [275, 270, 275]


def test_on_another_site_the_admin_pays_and_says_so():
    lab = Lab()
    posting = lab.post("write")
    Worker(lab, posting).enter().write()
    Worker(lab, posting).enter().write(1).open("stop/").submit()
    with pytest.raises(Refused, match="confirmed"):
        mark_paid(payout=lab.preview())
    payout = lab.confirm()
    assert list(payout.payments.values_list("kind", "amount")) == [("reward", 240), ("bonus", 140)]
    mark_paid(payout=payout)
    mark_paid(payout=payout)
    assert budget_of(lab.study).spent == payout.total
    lab.assert_books_balance()


def test_a_top_up_lifts_the_slow_to_the_floor_once_and_within_the_budget():
    lab = Lab()
    posting = lab.post("write")
    for minutes in (10, 12, 24, 600):
        own = Worker(lab, posting).enter().write().assignment
        Assignment.objects.filter(pk=own.pk).update(seconds=60 * minutes)
    assert hourly_pay(lab.study, "write").median == 600
    # The last is counted for three times the 12 minutes expected.
    assert preview_top_up(lab.study).amount == (360 - 240) + (540 - 240)
    change(lab.study, budget=lab.study.budget - free_money(lab.study) + 500)
    with pytest.raises(Refused, match="short"):
        top_up(study=lab.study)
    change(lab.study, budget=10_000)
    assert [top_up(study=lab.study).people for _ in range(2)] == [2, 0]
    assert sorted(own.earned for own in Assignment.objects.all()) == [240, 240, 360, 540]
    lab.assert_books_balance()


def test_idling_is_not_topped_up_beyond_the_work_that_was_done():
    lab = Lab()
    Worker(lab, lab.post("write")).enter().open("stop/").submit()
    Assignment.objects.update(seconds=3600)
    assert preview_top_up(lab.study).amount == 90 - 40
    lab.study.participants.update(standing="excluded")
    assert preview_top_up(lab.study).people == 0


def test_on_another_site_a_reward_that_was_not_paid_comes_back_as_a_reward():
    lab = Lab()
    award(assignment=Worker(lab, lab.post("write")).enter().write().assignment, amount=5, ref="x")
    payout = lab.confirm()
    release_payment(payment=payout.payments.get(kind="reward"))
    mark_paid(payout=payout)
    assert list(lab.preview().payments.values_list("kind", "amount")) == [("reward", 240)]


def test_the_ledger_is_only_added_to(lab):
    with_bonus(lab)
    entry = Entry.objects.first()
    for rewrite in (entry.save, entry.delete, Entry.objects.all().delete, Entry.objects.update):
        with pytest.raises(TypeError, match="only ever added"):
            rewrite()


def test_whatever_happens_each_writer_gets_exactly_what_they_earned(standin):
    rng, lab, workers = Random(0), Lab(standin, budget=4000), []
    posting = lab.post("write")
    faults = {"fail": 0.2, "lose": 0.2, "lose_pay": 0.4, "drop_pay": 0.3}

    def arrive():
        standin.set_faults()
        worker = Worker(lab, posting)
        if "no place" in worker.consent().text:
            return standin.set_status(worker.submission, "RETURNED")
        workers.append(worker.enter().write(stories := rng.choice([1, 2, 2])))
        if stories == 2 and rng.random() < 0.8:
            return worker.go_back()
        return standin.set_status(worker.submission, rng.choice(["RETURNED", "TIMED_OUT"]))

    def give():
        if workers:
            award(assignment=rng.choice(workers).assignment, amount=30, ref=str(rng.random()))

    def tend():
        standin.set_faults(**faults, hang_seconds=0)
        lab.tend()

    def release():
        age(1)
        standin.land_bonuses()
        for payment in Payment.objects.filter(state="unknown"):
            release_payment(payment=payment)

    for step in rng.choices([arrive, give, tend, lab.confirm, release], [3, 2, 4, 2, 1], k=50):
        with suppress(Refused, Refusal, RecruiterError):
            step()
        assert free_money(lab.study) >= 0
        assert lab.totals()["total"] <= lab.study.cap
    standin.set_faults()
    set_study_status(study=lab.study, status="closed")
    Assignment.objects.update(seen_at=F("seen_at") - timedelta(hours=1))
    for step in (lab.tend, lab.tend, release, lab.pay, lab.pay):
        with suppress(Refused):
            step()
    lab.assert_books_balance()
    assert len(workers) > 4
    assert [w.received() for w in workers] == [w.assignment.earned for w in workers]
    assert not Entry.objects.filter(kind="unearned").exists()
