"""Base pay, paid waiting and bonuses in the game."""

from datetime import timedelta

import pytest
from django.db.models import F, Sum

from crowd.models import Assignment
from crowd.money.budget import budget_of
from crowd.money.payouts import mark_paid
from crowd.services import set_study_status
from game.bonuses import settle_bonuses
from game.models import Player
from tests.support.paid import Lab, Worker
from tests.support.world import change, play_story

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("clock")]
BASE = {"intro": 40, "story": 80}


@pytest.fixture
def lab():
    lab = Lab(stories=4)
    lab.posting = lab.post("play")
    return lab


def player(lab):
    return Worker(lab, lab.posting).player()


def pair(lab):
    first, second = player(lab), player(lab)
    first.go_on()
    second.go_on()
    return first, second


def earned(person, *kinds):
    sums = dict(person.worker.assignment.entries.values_list("kind").annotate(Sum("amount")))
    return {kind: sums.get(kind, 0) for kind in kinds}


def let_pass(person, seconds):
    Player.objects.filter(pk=person.id).update(
        clock_since=F("clock_since") - timedelta(seconds=seconds)
    )


@pytest.mark.parametrize(("right", "bonus"), [(True, 16), (False, 0)])
def test_mistakes_cost_only_the_bonus(lab, right, bonus):
    players = pair(lab)
    play_story(*players, right=right)
    assert players[0].view["earned"].startswith("€0.8")
    play_story(*players, right=right)
    lab.tend()
    lab.tend()
    for person in players:
        assert earned(person, *BASE, "bonus") == BASE | {"bonus": bonus}
        assert person.worker.assignment.status == "completed"
    lab.assert_books_balance()


def test_a_story_that_the_partner_reports_is_paid_by_the_time(lab):
    reporter, partner = pair(lab)
    let_pass(partner, 58)
    let_pass(reporter, 290)
    reporter.send("report", table=reporter.view["table"], reason="nonsense")
    partner.send("leave")
    reporter.send("leave")
    assert 40 <= earned(reporter, "waiting")["waiting"] <= 41  # no more than playing it pays
    assert 20 <= earned(partner, "waiting")["waiting"] <= 21


def test_once_the_paid_waiting_is_used_up_nobody_has_to_wait(lab):
    person, other = player(lab), player(lab)
    person.go_on()
    let_pass(person, 1000)
    assert (person.send("stay"), person.view["extensions_left"]) == (None, 0)
    other.go_on()
    play_story(person, other)
    assert (person.view["phase"], person.view["partner"]) == ("playing", None)
    assert earned(person, "waiting") == {"waiting": 100}
    lab.assert_books_balance()


def test_time_away_is_not_counted_as_work(lab):
    person = player(lab)
    person.go_on(alone=True)
    let_pass(person, 300 + 20)
    person.run_out_of_time()
    let_pass(person, 900)
    person.go_on(alone=True)
    person.send("leave")
    assert 20 < person.worker.assignment.seconds < 30


def test_a_stored_clue_earns_its_bonus_later_and_once(lab):
    describer = player(lab)
    describer.go_on(alone=True)
    describer.describe_all()
    describer.send("leave")
    mark_paid(payout=lab.pay())
    Assignment.objects.update(ended_at=F("ended_at") - timedelta(hours=1))
    lab.tend()
    assert describer.worker.assignment.bonus_left == 16
    guesser = player(lab)
    guesser.go_on(alone=True)
    first, *others = guesser.todo("guess")
    guesser.guess(first, right=False)
    guesser.guess_all()
    guesser.send("leave")
    for _ in range(2):
        settle_bonuses(lab.study, everyone=True)
    assert earned(describer, "bonus") == earned(guesser, "bonus") == {"bonus": 2 * len(others)}
    assert (describer.worker.assignment.bonus_left, describer.worker.assignment.owed) == (0, 6)
    lab.assert_books_balance()


def test_closing_pays_the_whole_base_and_the_bonus_for_clues_that_nobody_guessed(lab):
    person = player(lab)
    person.go_on(alone=True)
    set_study_status(study=lab.study, status="closed")
    change(lab.study)
    person.describe_all()
    person.go_on()
    assert person.view["phase"] == "no_work"
    person.send("leave")
    assert "Your completion code" in person.worker.open("finish/").text
    mark_paid(payout=lab.pay())
    assert earned(person, "guarantee", "bonus") == {"guarantee": 40, "bonus": 8}
    assert budget_of(lab.study).claims == 0
    lab.assert_books_balance()


def test_leaving_with_work_left_forfeits_only_that_work(lab):
    first, second = pair(lab)
    play_story(first, second)
    first.send("leave")
    page = first.worker.open("play/").text
    assert "You stopped before the end" in page
    assert "Your completion code" not in page
    assert earned(first, "story", "guarantee") == {"story": 40, "guarantee": 0}
    lab.tend()
    page = first.worker.open("earnings/").text
    assert "Base pay for stories (1)" in page
    assert "Bonuses for verified clues (4)" in page


def test_a_returned_submission_ends_the_game_and_frees_the_partner(standin):
    lab = Lab(standin, stories=4)
    lab.posting = lab.post("play")
    returns, stays = pair(lab)
    standin.set_status(returns.worker.submission, "RETURNED")
    lab.tend()
    stays.send("sync")
    assert (stays.view["notice"], returns.worker.assignment.status) == ("partner_left", "left")
    lab.assert_books_balance()


def test_a_crowds_bonuses_are_booked_some_at_a_time(lab, monkeypatch):
    monkeypatch.setattr("game.bonuses.PEOPLE_A_RUN", 1)
    people = pair(lab)
    play_story(*people)
    paid = []
    for start in (1, 1, 0):
        monkeypatch.setattr("game.bonuses.random.randrange", lambda *limits, start=start: start)
        settle_bonuses(lab.study, partly=True)
        paid.append([earned(person, "bonus")["bonus"] for person in people])
    assert paid == [[0, 8], [0, 8], [8, 8]]
    lab.assert_books_balance()
