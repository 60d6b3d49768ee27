import pytest
from django.db.models import F, QuerySet

from crowd.models import Assignment, Budget, Consent, Entry, Payment, Payout, Study
from crowd.money.payouts import mark_paid
from game.models import Player
from tests.support.paid import Lab, Worker
from tests.support.world import play_story
from webapp.audit import find_problems

pytestmark = pytest.mark.django_db


def entries(kind):
    return QuerySet(Entry).filter(kind=kind)  # without the ledger's guard


FAULTS = {
    "did not win": lambda: entries("bonus").filter(pk=entries("bonus")[0].pk).update(ref="999999"),
    "study or currency": lambda: entries("intro").update(currency="USD"),
    "without a confirmed payout": lambda: Payout.objects.update(state="preview"),
    "consent on record": lambda: Consent.objects.all().delete(),
    "Writers credited": lambda: Assignment.objects.filter(role="write").update(stories_done=1),
    "Players credited": lambda: Player.objects.update(stories_done=0),
    "more stories than they saw": lambda: [
        model.objects.update(stories_done=F("stories_done") + 1) for model in (Player, Assignment)
    ],
    "totals differ from the ledger": lambda: entries("bonus").delete(),
    "wrong base pay": lambda: Assignment.objects.update(base_left=F("base_left") + 1),
    "pay for waiting": lambda: Assignment.objects.update(waited=100),
    "payments differ from the ledger": lambda: Payment.objects.update(state="paid"),
    "budget totals": lambda: Budget.objects.update(claims=F("claims") - 1),
    "past their budget": lambda: (book_all(), Study.objects.update(budget=1)),
}


def book_all():
    mark_paid(payout=Payout.objects.get())


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_found(fault):
    lab = Lab(stories=1, stories_per_game=1)
    posting = lab.post("play")
    pair = [Worker(lab, posting).player() for _ in range(2)]
    for person in pair:
        person.go_on()
    play_story(*pair)
    Worker(lab, lab.post("write")).enter().write()
    lab.pay()
    assert find_problems() == []
    FAULTS[fault]()
    assert any(fault in problem for problem in find_problems())
