"""Whatever workers, admins and the recruiter do, everyone is paid exactly what they earned."""

import math
from collections import Counter
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone
from hypothesis import strategies as st
from hypothesis.stateful import initialize, invariant, rule

from crowd.admission import admit
from crowd.assignments import credit_waiting, try_qualification
from crowd.errors import Refused
from crowd.models import Assignment, Entry, Payment
from crowd.money.budget import budget_of, free_money
from crowd.money.fairness import award
from crowd.money.ledger import account_of
from crowd.money.payouts import confirm_payout, release_payment
from crowd.recruiters.base import Visitor
from crowd.recruiters.choice import recruiter_of
from crowd.recruiters.errors import RecruiterError
from crowd.services import save_study, set_study_status
from tests.machines.base import ONE_OF, Machine, pick
from tests.support.paid import Lab
from tests.support.world import Person
from webapp.standin import Refusal
from webapp.work.ending import conclude, cut_short

# In cents, for two stories at 12.00 an hour.
INTRO, STORY, REWARD, BONUS, MOST_WAITING = 40, 40, 120, 2, 100
PLACE = 335  # those, with eight bonuses, three cents for rounding and 40% of charges
SPENT = ("reward_paid", "bonus_paid", "fee", "tax")
FAULTS = [{"drop_pay": 1}, {"lose_pay": 1}, {}, {"lose": 0.5}, {"fail": 0.5}, {"throttle": 0.7}]


@dataclass
class Worker:
    """What one person has done, from which their pay follows."""

    pk: int
    visitor: Visitor
    tries: int = 0
    player: Person | None = None
    stories: int = 0
    waited: int = 0
    bonuses: int = 0
    awarded: int = 0

    @property
    def assignment(self):
        return Assignment.objects.get(pk=self.pk)

    def due(self, *, in_full):
        base = INTRO * bool(self.player or self.tries == 2) + STORY * self.stories
        waiting = min(MOST_WAITING, math.ceil(self.waited / 3))
        return (REWARD if in_full else base) + waiting + self.awarded


class Ledger(Machine):
    def __init__(self, reached, standin):
        super().__init__(reached)
        self.standin, self.workers, self.payouts, self.lines = standin, [], [], []
        self.describers, self.awards = {}, set()

    @initialize(seed=st.integers(0, 999), places=st.sampled_from([3, 6, 2]))
    def open_a_study(self, seed, places):
        self.seed_the_server(seed)
        self.set_faults()
        self.lab = Lab(self.standin, 8, budget=places * PLACE + 50)
        self.study, self.posting = self.lab.study, self.lab.post("play")
        self.posting.refresh_from_db()
        for stories in (2, 1):
            self.arrive(mistakes=0, stories=stories)
        self.move_a_submission_on(0, choice=seed)

    @rule(mistakes=st.sampled_from([0, 1, 2]), stories=st.sampled_from([2, 1, 0]))
    def arrive(self, mistakes, stories):
        try:
            ticket = self.standin.take(self.posting.remote_id)
        except Refusal:  # no place is on offer
            return
        visitor = Visitor(ticket["participant_id"], ticket["submission_id"])
        affordable = free_money(self.study) >= PLACE
        try:
            own, again = (
                admit(posting=self.posting, visitor=visitor, arrived_at=timezone.now())
                for _ in range(2)
            )
        except Refused:
            assert not affordable
            self.reached["turned away"] += 1
            self.standin.set_status(visitor.submission_id, "RETURNED")
            return
        assert affordable
        assert own.pk == again.pk
        self.workers.append(worker := Worker(own.pk, visitor, tries=mistakes))
        for attempt in (0, 0, 1, 1, 2):  # each is sent twice, and there is no third
            try_qualification(assignment_id=own.pk, attempt=attempt, passed=attempt >= mistakes)
        assert worker.assignment.failed_tries == mistakes
        if mistakes < 2:
            worker.player = Person(self.study, own.participant)
            worker.player.go_on(alone=True)
        for _ in range(stories):
            self.play_a_story(-1)

    @rule(who=ONE_OF)
    def play_a_story(self, who):
        worker = pick(self.workers, who)
        if not (worker.assignment.is_active and (player := worker.player).view["table"]):
            return
        for round in player.todo("guess"):
            player.guess(round)
            worker.bonuses += 1
            self.describers.pop(round).bonuses += 1
        self.describers |= dict.fromkeys(player.todo("describe"), worker)
        player.describe_all()
        player.go_on(alone=True)
        worker.stories += 1
        conclude(worker.assignment)

    @rule(who=ONE_OF, seconds=st.sampled_from([1, 20, 290]))
    def wait(self, who, seconds):
        worker = pick(self.workers, who)
        with account_of(worker.pk) as account:
            if account.assignment.is_active:
                credit_waiting(account, seconds)
                worker.waited += seconds

    @rule(who=ONE_OF, amount=st.sampled_from([30, 1, 400]))
    def give_extra_pay(self, who, amount):
        worker = pick(self.workers, who)
        try:
            award(assignment=worker.assignment, amount=amount, ref=str(amount))
        except Refused:
            assert free_money(self.study) < 1.4 * (amount + 3) + 1
            self.reached["over the budget"] += 1
        else:
            worker.awarded += amount * ((worker.pk, amount) not in self.awards)
            self.awards.add((worker.pk, amount))

    @rule(who=ONE_OF)
    def stop_early(self, who):
        cut_short(pick(self.workers, who).assignment, Assignment.Status.LEFT)

    @rule(who=ONE_OF, choice=ONE_OF)
    def move_a_submission_on(self, who, choice):
        worker = pick(self.workers, who)
        submission, api = worker.visitor.submission_id, recruiter_of(self.study).api
        steps = {
            "ACTIVE": ["AWAITING_REVIEW", "RETURNED", "TIMED_OUT"],
            "AWAITING_REVIEW": ["APPROVED", "RETURNED", "REJECTED"],
        }.get(api.submission(submission).status)
        if steps:
            self.standin.set_status(submission, pick(steps, choice))

    @rule()
    def hand_in_what_is_finished(self):
        for worker in self.workers:
            with suppress(Refusal):
                if worker.stories == 2:
                    self.standin.complete(worker.visitor.submission_id, "NOCODE")

    @rule(free=st.sampled_from([0, -1, 2 * PLACE, PLACE - 1]))
    def change_the_cap(self, free):
        self.study.budget += free - free_money(self.study)
        with pytest.raises(Refused, match="must cover") if free < 0 else nullcontext():
            save_study(study=self.study)
        self.study.refresh_from_db()

    @rule()
    def preview(self):
        with suppress(Refused):
            self.payouts.append(self.lab.preview())

    @rule(faults=st.sampled_from(FAULTS), then=st.sampled_from([None, False, True]))
    def pay(self, faults, then):
        """`then` has the admin give up on the answer, at once or after an hour, and pay again."""
        self.preview()
        self.confirm_again(-1)
        self.talk_to_the_recruiter(faults, lands=False)
        if then is not None:
            self.give_up_on_payments_in_doubt(after_an_hour=then)
            self.pay({}, then=None)

    @rule(which=ONE_OF)
    def confirm_again(self, which):
        with suppress(Refused):
            if self.payouts:
                confirm_payout(payout=pick(self.payouts, which), admin_id=self.lab.admin.pk)

    @rule(faults=st.sampled_from(FAULTS), lands=st.booleans())
    def talk_to_the_recruiter(self, faults, lands):
        self.set_faults(**faults)
        with suppress(RecruiterError):
            self.lab.tend(landed=lands)
        self.set_faults()
        self.reached.update(Payment.objects.values_list("state", flat=True))

    @rule(after_an_hour=st.booleans())
    def give_up_on_payments_in_doubt(self, after_an_hour):
        if after_an_hour:
            Payment.objects.update(sent_at=F("sent_at") - timedelta(hours=1))
            self.standin.land_bonuses()
        for payment in Payment.objects.filter(state__in=["unknown", "sent"]):
            with suppress(Refused):
                release_payment(payment=payment)
                self.reached["released"] += 1

    def set_faults(self, **faults):
        self.standin.set_faults(**faults, bonus_delay=3600, hang_seconds=0, payment_seconds=0)

    @invariant()
    def the_ledger_only_grows_and_adds_up(self):
        lines = list(Entry.objects.order_by("pk").values_list("assignment", "kind", "amount"))
        assert lines[: len(self.lines)] == self.lines
        self.lines = lines
        spent = sum(amount for _, kind, amount in lines if kind in SPENT)
        assert spent == budget_of(self.study).spent
        for worker in self.workers:
            own, sums = worker.assignment, Counter()
            for assignment, kind, amount in lines:
                sums[kind] += amount * (assignment == worker.pk)
            assert own.paid == sums["reward_paid"] + sums["bonus_paid"]
            assert own.earned == self.due_without_bonuses(worker) + sums["bonus"]

    @invariant()
    def nobody_is_paid_twice_and_the_cap_holds(self):
        totals = self.lab.totals()
        rounding = Payment.objects.filter(state="paid").count()  # a cent each, from the margins
        assert free_money(self.study) >= -rounding
        assert totals["total"] + totals["pending"] <= self.study.cap
        for worker in self.workers:
            most = worker.due(in_full=True) + BONUS * worker.bonuses
            unguessed = BONUS * list(self.describers.values()).count(worker)
            assert totals["by_participant"].get(worker.visitor.recruiter_id, 0) <= most + unguessed

    def due_without_bonuses(self, worker):
        own = worker.assignment
        return worker.due(in_full=own.status == "completed" or own.submission == "approved")

    def wind_up(self):
        """Close the study and pay up, under whatever cap it has by now."""
        self.hand_in_what_is_finished()
        api = recruiter_of(self.study).api
        for worker in self.workers:
            cut_short(worker.assignment, Assignment.Status.LEFT)
            submission = worker.visitor.submission_id
            if worker.stories < 2 and api.submission(submission).status != "APPROVED":
                self.standin.set_status(submission, "RETURNED")
        set_study_status(study=self.study, status="closed")
        for worker in self.describers.values():  # no guesser will come now
            worker.bonuses += 1
        self.lab.tend()
        self.give_up_on_payments_in_doubt(after_an_hour=True)
        self.pay({}, then=None)
        self.lab.assert_books_balance()
        self.the_ledger_only_grows_and_adds_up()
        due = {
            worker.visitor.recruiter_id: self.due_without_bonuses(worker) + BONUS * worker.bonuses
            for worker in self.workers
        }
        assert self.lab.totals()["by_participant"] == due


@pytest.mark.django_db
def test_everyone_is_paid_what_they_earned_once_and_within_the_cap(standin):
    events = ["turned away", "over the budget", "unknown", "released", "paid"]
    Ledger.explore(standin, histories=10, steps=30, until=events)
