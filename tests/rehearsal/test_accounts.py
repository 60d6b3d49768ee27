import pytest

from crowd.recruiters.choice import recruiter_of
from tests.support.paid import Lab, Worker
from tests.support.world import change
from webapp.rehearsal.accounts import compare_accounts

pytestmark = pytest.mark.django_db


@pytest.fixture
def lab(standin):
    lab = Lab(standin)
    lab.posting = lab.post("write")
    lab.workers = [Worker(lab, lab.posting).complete() for _ in range(2)]
    return lab


def compare(lab, totals=None, *, all_due=True):
    found = compare_accounts(lab.study, totals or lab.totals(), all_due=all_due)
    keys = ("sound", "totals_agree", "people_agree", "paid_twice", "unpaid")
    return tuple(found[key] for key in keys)


def test_people_are_unpaid_until_the_payout(lab):
    assert compare(lab) == (False, True, True, 0, 2)
    assert compare(lab, all_due=False) == (True, True, True, 0, 2)
    lab.pay()
    assert compare(lab) == (True, True, True, 0, 0)


def test_a_planted_double_payment_is_found(lab):
    lab.pay()
    api = recruiter_of(lab.study).api
    api.pay_bonuses(api.quote_bonuses(lab.posting.remote_id, {lab.workers[0].submission: 1}).id)
    assert compare(lab) == (False, False, True, 0, 0)  # on its way
    lab.standin.land_bonuses()
    assert compare(lab) == (False, False, False, 1, 0)


def test_a_penny_paid_to_the_wrong_person_is_found(lab):
    lab.pay()
    totals = lab.totals()
    for worker, penny in zip(lab.workers, (1, -1), strict=True):
        totals["by_participant"][worker.id] += penny
    assert compare(lab, totals) == (False, True, False, 1, 1)


def test_spending_past_the_cap_is_found(lab):
    lab.pay()
    change(lab.study, budget=lab.totals()["total"] - 1)
    assert compare(lab) == (False, True, True, 0, 0)
