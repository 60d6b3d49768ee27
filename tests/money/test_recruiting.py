"""Postings on the stand-in, under the target and the cap."""

from datetime import timedelta
from decimal import Decimal

import pytest
from django.utils import timezone

from crowd.errors import Refused
from crowd.models import Assignment, Budget, Posting
from crowd.money.budget import budget_of, free_money
from crowd.postings import create_posting, set_places, set_posting_state, unready
from crowd.recruiters.choice import recruiter_of
from crowd.services import save_study, set_study_status
from crowd.tending import unsettled_postings
from tests.support.paid import Lab, Worker
from tests.support.world import change, make_story, make_study
from webapp.standin import TOKEN, WORKSPACE_ID, Refusal
from webapp.work.settling import tend_posting

pytestmark = pytest.mark.django_db
ONE_WRITER = 341  # 2.40 and the rounding margin, with fee and tax


def remote(lab, posting):
    lab.tend()
    posting.refresh_from_db()
    assert posting.problem == ""
    found = recruiter_of(lab.study).api.study(posting.remote_id)
    return found.status, found.total_available_places


def test_create_publish_pause_top_up_and_close(standin):
    lab = Lab(standin)
    posting = Posting(study=lab.study, role="write", places=2)
    create_posting(posting=posting, site="http://testserver")
    assert remote(lab, posting)[0] == "UNPUBLISHED"
    for state, expected in [("active", "ACTIVE"), ("paused", "PAUSED"), ("active", "ACTIVE")]:
        set_posting_state(posting=posting, state=state)
        assert remote(lab, posting) == (expected, 2)
    for _ in range(2):
        Worker(lab, posting).complete()
    assert remote(lab, posting)[0] != "ACTIVE"
    set_places(posting=posting, places=3)
    assert remote(lab, posting) == ("ACTIVE", 3)
    with pytest.raises(Refused, match="already offered"):
        set_places(posting=posting, places=2)
    set_posting_state(posting=posting, state="closed")
    assert remote(lab, posting)[0] != "ACTIVE"
    with pytest.raises(Refusal):
        Worker(lab, posting)


def test_a_study_whose_creation_went_unanswered_is_not_made_twice(standin):
    lab = Lab(standin)
    standin.next_call("create_study", "lose")
    posting = lab.post("write", places=3)
    assert (posting.remote_id, bool(posting.problem)) == ("", True)
    assert remote(lab, posting) == ("ACTIVE", 3)
    assert standin.totals()["calls"]["create_study"] == 1


def test_places_are_offered_only_as_work_and_money_allow(standin):
    lab = Lab(standin, target_stories=8, budget=5 * ONE_WRITER)
    writers, players = lab.post("write"), lab.post("play")
    assert remote(lab, writers) == ("ACTIVE", 4)
    assert remote(lab, players)[0] == "UNPUBLISHED"
    assert "no work" in players.hold_up
    for _ in range(4):
        make_story(lab.study)
    assert remote(lab, players) == ("ACTIVE", 1)  # all that the writers' places leave


def test_open_places_that_have_no_work_hold_no_money(standin):
    lab = Lab(standin, stories=4, budget=5 * ONE_WRITER)
    writers, players = lab.post("write"), lab.post("play")
    assert remote(lab, players)[0] == "UNPUBLISHED"
    assert "Another posting" in players.hold_up
    change(lab.study, target_stories=4)
    assert [remote(lab, posting)[0] for posting in (writers, players)] == ["PAUSED", "ACTIVE"]


def test_a_posting_says_when_those_who_left_still_hold_its_places(standin):
    lab = Lab(standin)
    posting = lab.post("write", places=1)
    worker = Worker(lab, posting).enter().open("stop/").submit()
    assert remote(lab, posting)[0] == "PAUSED"
    assert "to be returned" in posting.hold_up
    standin.set_status(worker.submission, "RETURNED")
    lab.tend()
    assert remote(lab, posting) == ("ACTIVE", 1)


def test_strays_are_held_in_the_budget_and_asked_once_to_return(standin):
    lab = Lab(standin, budget=2 * ONE_WRITER)
    posting, strays = lab.post("write"), []
    while remote(lab, posting)[0] == "ACTIVE":
        strays.append(Worker(lab, posting))
        standin.complete(strays[-1].submission, "NOCODE")
        lab.tend()
    assert (len(strays), standin.totals()["calls"]["request_return"]) == (2, 2)
    recruiter_of(lab.study).api.approve(strays[0].submission)
    standin.set_status(strays[1].submission, "RETURNED")
    lab.tend()
    assert (budget_of(lab.study).spent, budget_of(lab.study).claims) == (336, 0)
    lab.assert_books_balance()


def test_a_closed_posting_is_watched_while_somebody_is_on_the_way_in(standin):
    lab = Lab(standin)
    posting = lab.post("write")
    late = Worker(lab, posting)
    set_posting_state(posting=posting, state="closed")
    tend_posting(posting)
    assert unsettled_postings().exists()
    standin.set_status(late.submission, "RETURNED")
    lab.tend()
    assert not unsettled_postings().exists()


def test_replacing_drop_outs_stops_before_the_budget_would_be_passed(standin):
    lab = Lab(standin, budget=3 * ONE_WRITER)
    posting, came = lab.post("write"), 0
    while remote(lab, posting)[0] == "ACTIVE":
        worker = Worker(lab, posting).enter().write(1)
        standin.set_status(worker.submission, "RETURNED")
        came += 1
        lab.tend()
    assert (came, posting.hold_up) == (4, "The budget cannot cover another place.")
    lab.pay()
    assert lab.totals()["bonuses"] == 4 * 140
    lab.assert_books_balance()


def test_those_who_agree_at_once_get_only_what_the_budget_holds():
    lab = Lab(budget=2 * ONE_WRITER + 100)
    posting = lab.post("write")
    workers = [Worker(lab, posting) for _ in range(4)]
    for worker in workers:
        worker.open(worker.link)
    turned_away = ["no place" in worker.submit(agree="on").text for worker in workers]
    assert turned_away == [False, False, True, True]
    assert lab.study.participants.count() == 2
    assert 0 <= free_money(lab.study) < ONE_WRITER


def test_writers_are_not_admitted_past_the_target():
    lab = Lab(target_stories=3)
    posting = lab.post("write")
    first, second, third = (Worker(lab, posting).consent() for _ in range(3))
    assert "no place" in third.text
    first.enter().write()
    assert "Thank you" in second.enter().write(1).text
    assert (second.assignment.status, second.assignment.earned) == ("completed", 240)
    lab.assert_books_balance()


def test_an_absent_worker_is_paid_what_they_did_and_the_rest_is_freed():
    lab = Lab()
    worker = Worker(lab, lab.post("write")).enter().write(1)
    Assignment.objects.update(seen_at=timezone.now() - timedelta(minutes=31))
    lab.tend()
    assert "away for a long time" in worker.submit(text="Too late").text
    assert (worker.assignment.owed, budget_of(lab.study).claims) == (140, 143)


@pytest.mark.parametrize(("status", "stories"), [("paused", 2), ("closed", 1)])
def test_pausing_and_closing_strand_nobody(standin, status, stories):
    lab = Lab(standin)
    posting = lab.post("write")
    inside, late = Worker(lab, posting).enter(), Worker(lab, posting)
    set_study_status(study=lab.study, status=status)
    assert remote(lab, posting)[0] != "ACTIVE"
    # They had their place on Prolific before the pause.
    assert ("no place" in late.consent().text) == (status == "closed")
    assert posting.completion_code in inside.write(stories).text
    assert inside.assignment.earned == 240


def test_pay_is_fixed_when_the_work_is_offered():
    lab = Lab()
    posting, draft = lab.post("write"), Posting(study=lab.study, role="write")
    create_posting(posting=draft, site="")
    change(lab.study, hourly_pay=2400, stories_per_writer=5)
    assert Worker(lab, posting).enter().write().assignment.earned == 240
    with pytest.raises(Refused, match="pay has changed"):
        set_posting_state(posting=draft, state="active")


def test_a_workspace_in_another_currency_stops_everything(standin, settings):
    settings.PROLIFIC_URL, settings.PROLIFIC_TOKEN = standin.url, TOKEN
    settings.PUBLIC_URL = "https://testserver"
    dollars = {"currency": "USD", "budget_currency": "USD"}
    posting = Lab(recruiter="prolific", workspace=WORKSPACE_ID, **dollars).post("write")
    assert posting.problem == "The workspace pays in GBP, but the study counts in USD."
    assert "create_study" not in standin.totals()["calls"]


def test_nothing_is_published_while_prolifics_fees_are_above_the_studys(standin):
    lab = Lab(standin, fee_percent=Decimal("42.8"))
    posting = Posting(study=lab.study, role="write")
    create_posting(posting=posting, site="http://testserver")
    lab.tend()
    change(lab.study, fee_percent=Decimal("33.33"))
    set_posting_state(posting=posting, state="active")
    lab.tend()
    posting.refresh_from_db()
    assert "charges €3.64 for a place" in posting.problem
    assert posting.remote_status == "UNPUBLISHED"


def test_what_keeps_a_study_from_being_published_is_named():
    needs = " ".join(unready(make_study(recruiter="prolific", hourly_pay=500), "play"))
    causes = [
        "PROLIFIC_TOKEN",
        "EPITHET_URL",
        "workspace",
        "GBP or USD",
        "Contact",
        "budget",
        "floor",
    ]
    assert [cause for cause in causes if cause not in needs] == []


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"budget": ONE_WRITER - 1}, "must cover the €3.41"),
        ({"budget": ONE_WRITER, "fee_percent": Decimal(50)}, "must cover"),
        ({"budget_currency": "USD"}, "give the rate"),
        ({"currency": "GBP", "budget_currency": "GBP"}, "cannot change"),
        ({"recruiter": "open"}, "cannot change"),
    ],
)
def test_settings_that_would_break_a_promise_are_refused(settings, cause):
    lab = Lab()
    Worker(lab, lab.post("write")).consent()
    vars(lab.study).update(settings)
    with pytest.raises(Refused, match=cause):
        save_study(study=lab.study)


@pytest.mark.parametrize(("recruiter", "origin"), [("prolific", "bot"), ("stand_in", "human")])
def test_rehearsals_and_real_accounts_never_meet(recruiter, origin):
    study = make_study(origin=origin)
    study.recruiter = recruiter
    with pytest.raises(Refused, match="stand-in"):
        save_study(study=study)


def test_a_writer_who_left_holds_no_place_with_their_draft():
    lab = Lab(target_stories=1)
    posting = lab.post("write")
    Worker(lab, posting).enter().open("stop/").submit()
    assert Worker(lab, posting).enter().write(1).assignment.stories_done == 1


def test_places_that_are_no_longer_needed_hold_no_money_back(standin):
    lab = Lab(standin, stories=2, target_stories=6, budget=2 * ONE_WRITER)
    writers = lab.post("write")
    assert remote(lab, writers) == ("ACTIVE", 2)
    change(lab.study, target_stories=2)
    assert remote(lab, writers) == ("PAUSED", 2)
    assert remote(lab, lab.post("play"))[0] == "ACTIVE"


def test_cents_of_rounding_over_the_cap_do_not_lock_the_settings():
    lab = Lab(budget=ONE_WRITER)
    Worker(lab, lab.post("write")).consent()
    Budget.objects.update(spent=2)
    lab.study.title = "Renamed"
    save_study(study=lab.study)
    lab.study.budget -= 1
    with pytest.raises(Refused, match="must cover"):
        save_study(study=lab.study)
