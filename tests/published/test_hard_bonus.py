"""The bonus for hard clues, and the second guessers that it takes."""

from collections import Counter
from contextlib import suppress
from dataclasses import asdict
from datetime import timedelta

import pytest
from django.db import transaction
from django.db.models import F
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from crowd.erasure import erase_what_is_due
from crowd.errors import Refused
from crowd.models import Assignment, Entry, Participant
from crowd.money.budget import budget_of, free_money
from crowd.money.ledger import account_of
from crowd.money.payouts import mark_paid
from crowd.money.terms import Terms
from crowd.services import set_study_status
from game.judging import unguessed_rounds
from game.models import Guess, Reliability
from game.quality import apply_standing, assess
from game.selectors import guess_accuracy
from tests.console.office import Staff
from tests.published.judges import let_guess, new_judge
from tests.support.paid import Lab, Worker
from tests.support.world import change, clear_caches, make_study, play_story, seeded_server
from webapp.audit import find_problems
from webapp.dashboard.alerts import admin_alerts
from webapp.dashboard.crowds import crowds_of
from webapp.dashboard.plan import cost_plan
from webapp.work.settling import settle_study
from webapp.work.withdrawal import withdraw

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("clock")]
HARD = 10


class Game(Lab):
    """One story, on which a pair has guessed all four clues right."""

    def __init__(self, standin=None, **settings):
        own = {"hard_bonus": HARD, "stories_per_game": 1}
        super().__init__(standin, stories=1, **own | settings)
        self.posting, self.judge = self.post("play"), new_judge(self.study)
        self.pair = self.player(), self.player()
        for person in self.pair:
            person.go_on()
        play_story(*self.pair)
        self.rounds = self.study.rounds.order_by("pk")

    def player(self):
        return Worker(self, self.posting).player()

    def stranger_guesses(self, right=lambda round_id: True):
        stranger = self.player()
        stranger.go_on(alone=True)
        for round_id in (served := stranger.todo("guess")):
            stranger.guess(round_id, right=right(round_id))
        stranger.send("leave")
        return served

    def settle(self, *, later=True, everyone=False):
        for _ in range(2):  # the first ends the assignments
            self.study.refresh_from_db()
            assess(self.study)
            settle_study(self.study, everyone=everyone)
            Assignment.objects.update(ended_at=F("ended_at") - timedelta(hours=later))

    def close(self):
        set_study_status(study=self.study, status="closed")
        change(self.study)

    def paid_for(self):
        entries = Entry.objects.filter(kind="hard_bonus", amount=HARD)
        return sorted(int(ref) for ref in entries.values_list("ref", flat=True))

    def ids(self, **conditions):
        return list(self.rounds.filter(**conditions).values_list("pk", flat=True))


def test_it_reaches_a_worker_who_was_paid_already_and_only_once(standin):
    game = Game(standin)
    worker, [hard, _] = game.pair[0].worker, game.ids(describer=game.pair[0].id)
    for person in game.pair:
        person.worker.open("finish/").go_back()
    game.pay()
    game.settle()  # with the model's worker down
    before = worker.received()
    assert (before > 0, worker.assignment.bonus_left > 0) == (True, True)

    let_guess(game.judge, game.rounds, right=lambda round: round.pk != hard)
    game.settle()
    game.tend()  # which offers a place for the stranger
    assert game.stranger_guesses() == game.ids()  # the whole set
    game.settle()
    game.settle(everyone=True)
    game.pay()
    assert (game.paid_for(), worker.received() - before) == ([hard], HARD)
    assert "Bonuses for hard clues (1)" in worker.open("earnings/").text
    assert worker.assignment.bonus_left == 0
    game.assert_books_balance()


@pytest.mark.parametrize(("bonus", "model_right"), [(0, False), (HARD, True)])
def test_no_stranger_is_paid_to_read_where_no_bonus_is_at_stake(bonus, model_right):
    game = Game(hard_bonus=bonus)
    let_guess(game.judge, game.rounds, right=model_right)
    game.settle()
    assert (game.ids(stored=True), game.paid_for()) == ([], [])
    assert not Assignment.objects.filter(bonus_left__gt=0)


@pytest.mark.parametrize(("share", "mark", "measured"), [(1, "sample", 4), (0, "hard", 0)])
def test_only_the_random_share_measures_people(share, mark, measured):
    game = Game(recheck_share=share)
    let_guess(game.judge, game.rounds, right=False)
    game.settle()
    game.stranger_guesses()
    game.settle()
    assert game.ids(recheck=mark) == game.paid_for() == game.ids()
    assert guess_accuracy(game.study).get("sample", {"guesses": 0})["guesses"] == measured


def test_a_pairs_spot_check_comes_first_and_a_private_code_earns_nothing(monkeypatch):
    monkeypatch.setattr("game.quality.PILOT_PLAYERS", 0)
    game = Game(screen_players=True)
    let_guess(game.judge, game.rounds, right=False)
    game.settle()
    assert game.ids(recheck="spot") == game.ids()
    [lucky, *_] = game.ids()
    for _ in range(2):
        game.stranger_guesses(lambda round_id: round_id == lucky)
        game.settle()
    game.close()
    game.settle(everyone=True)
    assert (game.ids(right=2), game.paid_for()) == ([lucky], [])


def test_it_waits_for_quality_control_which_it_heeds_also_where_nobody_is_flagged():
    game = Game(recheck_share=1)
    let_guess(game.judge, game.rounds, right=False)
    game.settle()
    game.stranger_guesses()
    settle_study(game.study, everyone=True)
    assert game.paid_for() == []
    assess(game.study)
    honest, coded = game.pair
    Reliability.objects.filter(pk=coded.id).update(code_risk=0.5)
    settle_study(game.study, everyone=True)
    assert game.paid_for() == game.ids(describer=honest.id)
    Participant.objects.filter(pk=coded.id).update(standing="trusted")
    settle_study(game.study, everyone=True)
    assert game.paid_for() == game.ids()


def test_what_was_given_back_is_paid_only_if_the_budget_has_room():
    game = Game(recheck_share=1)
    game.stranger_guesses()
    game.judge.studies.clear()
    game.close()
    game.settle()
    assert not Assignment.objects.filter(bonus_left__gt=0)
    change(game.study, budget=game.study.budget - free_money(game.study))
    let_guess(new_judge(game.study), game.rounds, right=False)
    game.settle(everyone=True)
    assert game.paid_for() == []
    change(game.study, budget=game.study.budget + 100)
    game.settle(everyone=True)
    assert game.paid_for() == game.ids()
    game.assert_books_balance()


def test_who_withdraws_keeps_what_is_hard_by_then_and_is_erased_without_waiting_for_the_model():
    game = Game(recheck_share=1)
    leaver, [hard, _] = game.pair[0], game.ids(describer=game.pair[0].id)
    game.stranger_guesses()
    let_guess(game.judge, game.rounds.filter(pk=hard), right=False)
    game.settle(later=False)
    assert game.paid_for() == []
    withdraw(participant=Participant.objects.get(pk=leaver.id), erase=True)
    game.settle(later=False)
    mark_paid(payout=game.pay())
    erase_what_is_due()
    assert (game.paid_for(), Participant.objects.get(pk=leaver.id).recruiter_id) == ([hard], "")
    game.assert_books_balance()


def test_once_closed_it_does_not_wait_for_clues_that_the_model_will_never_guess():
    game = Game(recheck_share=1)
    game.stranger_guesses()
    game.study.stories.update(status="reported")
    game.close()
    game.settle()
    mark_paid(payout=game.pay())
    assert (game.paid_for(), budget_of(game.study).claims) == ([], 0)


STEPS = st.one_of(
    st.tuples(st.sampled_from(["model", "stranger"]), st.sets(st.integers(0, 3))),
    st.tuples(st.sampled_from(["settle", "settle", "pay", "replace", "exclude"]), st.none()),
)


@settings(max_examples=12, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
@given(st.sets(st.integers(0, 3), min_size=1), st.lists(STEPS, max_size=6), st.booleans())
def test_in_any_order_exactly_the_hard_clues_are_paid_within_the_cap(missed, steps, has_bonus):
    with transaction.atomic(), seeded_server(0):
        clear_caches()
        game = Game(bonus=2 * has_bonus)
        ids, first_verdicts, excluded = game.ids(), {}, set()

        def model(misses):
            for round in unguessed_rounds(game.judge, game.rounds):
                first_verdicts.setdefault(round.pk, ids.index(round.pk) in misses)
            let_guess(game.judge, game.rounds, right=lambda r: ids.index(r.pk) not in misses)

        for step, wrong in [*steps, ("model", missed), ("settle", None), ("stranger", set())]:
            if step == "model":
                model(wrong)
            elif step == "stranger" and game.ids(stored=True):
                game.stranger_guesses(lambda pk, wrong=wrong: ids.index(pk) not in wrong)
            elif step == "settle":
                game.settle()
            elif step == "pay":
                with suppress(Refused):
                    mark_paid(payout=game.pay())
            elif step == "replace":
                game.judge.studies.clear()
                game.judge = new_judge(game.study)
            elif step == "exclude" and not excluded:
                excluded = set(game.ids(describer=game.pair[0].id)) - set(game.paid_for())
                Participant.objects.filter(pk=game.pair[0].id).update(standing="excluded")
                apply_standing(Participant.objects.get(pk=game.pair[0].id))
            assert free_money(game.study) >= 0
        earlier = set(game.paid_for())
        game.close()
        game.settle()  # only from what is still held, so nothing may have been given back too soon
        votes = Counter(Guess.objects.filter(void=False).values_list("round", "correct"))
        understood = {pk for pk in ids if votes[pk, True] > max(1, votes[pk, False])}
        hard = {pk for pk in understood - excluded if first_verdicts.get(pk)}
        assert game.paid_for() == sorted(hard | earlier)
        assert all(first_verdicts[pk] for pk in earlier)
        with suppress(Refused):
            mark_paid(payout=game.pay())
        assert (budget_of(game.study).claims, find_problems()) == (0, [])
        transaction.set_rollback(True)


@given(st.integers(1, 100), st.integers(0, 10_000), st.integers(0, 10_000))
def test_a_place_reserves_the_most_that_both_bonuses_can_come_to(stories, bonus, hard):
    times = {"currency": "EUR", "hourly_pay": 900, "intro_minutes": 1, "story_minutes": 2}
    plain = Terms.from_times(**times, stories=stories, bonus=bonus)
    with_hard = Terms.from_times(**times, stories=stories, bonus=bonus, hard_bonus=hard)
    assert with_hard.claim - plain.claim == 4 * stories * hard
    older = {name: value for name, value in asdict(plain).items() if name != "hard_bonus"}
    assert Terms(**older) == plain


def test_the_audit_finds_a_bonus_that_was_not_due():
    game = Game(recheck_share=1)
    own, [missed, hit] = game.pair[0].worker.assignment, game.ids(describer=game.pair[0].id)
    other = game.ids(describer=game.pair[1].id)
    game.stranger_guesses(lambda round_id: round_id != other[1])
    let_guess(game.judge, game.rounds, right=lambda round: round.pk == hit)
    partner = game.pair[1].worker.assignment
    wrongs = [(own, missed, HARD + 1), (own, hit, HARD), (own, other[0], HARD)]
    for assignment, round_id, amount in [*wrongs, (partner, other[1], HARD)]:
        with account_of(assignment.pk) as account:
            account.earn("hard_bonus", amount, round_id)
    assert [problem.partition(" (")[0] for problem in find_problems()] == [
        "Bonuses for a hard clue that is not hard, or not the person's: 3",
        "Assignments with the wrong bonus for a hard clue: 1",
    ]


def test_workers_are_told_before_they_consent_and_only_where_a_model_guesses():
    lab, admin = Lab(stories=2, hard_bonus=HARD), Staff("admin")
    draft = admin.post("postings", 201, study=lab.study.slug, role="play")
    refusal = admin.post(f"postings/{draft['id']}/state", 409, state="active")
    assert "no published model" in refusal["detail"]
    judge = new_judge(lab.study)
    admin.post(f"postings/{draft['id']}/state", state="active")
    worker = Worker(lab, lab.study.postings.get())
    assert "adds €0.10 more if it is hard" in worker.open(worker.link).text
    assert "hard" not in Worker(lab, writing := lab.post("write")).open(writing.link + "?id=W").text
    judge.studies.clear()
    assert [alert.kind for alert in admin_alerts(lab.study)] == ["no_model"]


def test_the_plan_and_the_forecast_count_it():
    plain, paying = (make_study(recruiter="external", hard_bonus=cents) for cents in (0, HARD))
    assert cost_plan(paying).minutes_per_story > cost_plan(plain).minutes_per_story
    before = cost_plan(paying).work[1].pay
    paying.hard_bonus += 100
    assert cost_plan(paying).work[1].pay - before == pytest.approx(4 * 0.3 * 0.8 * 100)

    game = Game(fee_percent=0)
    before = crowds_of(game.study)["play"].cost.sum()
    let_guess(game.judge, game.rounds, right=False)
    assert crowds_of(game.study)["play"].cost.sum() - before == pytest.approx(4 * HARD)
