"""What people really earn in an hour, and extra pay."""

from dataclasses import dataclass

import numpy as np
from django.db import transaction
from django.db.models import QuerySet

from crowd.errors import Refused
from crowd.models import Assignment, Entry, Study
from crowd.models.work import PAYABLE
from crowd.money.amounts import money, pay_for
from crowd.money.budget import free_money
from crowd.money.ledger import account_of
from crowd.money.terms import ROUNDING_MARGIN

SLOWEST = 3  # times the expected time


@dataclass(frozen=True)
class HourlyPay:
    people: int
    median: int
    slowest_tenth: int


@dataclass(frozen=True)
class TopUp:
    people: int
    amount: int
    total: int  # with fees and tax


def hourly_pay(study: Study, role: str) -> HourlyPay | None:
    """Of ended assignments, with reading and waiting."""
    worked = _worked(study).filter(role=role).values_list("earned", "seconds")
    if not (rates := [3600 * earned / seconds for earned, seconds in worked]):
        return None
    median, slowest = np.percentile(rates, [50, 10], method="lower")
    return HourlyPay(len(rates), round(median), round(slowest))


def preview_top_up(study: Study) -> TopUp:
    gaps = _gaps(study).values()
    return TopUp(len(gaps), sum(gaps), study.charges.gross(sum(gaps) + ROUNDING_MARGIN * len(gaps)))


def top_up(*, study: Study) -> TopUp:
    """Bring everyone's earnings up to the floor. The next payout pays it."""
    preview = preview_top_up(study)
    if (lack := preview.total - free_money(study)) > 0:
        raise Refused(f"The budget is {money(lack, study.currency)} short.", reason="budget")
    for assignment_id in _gaps(study):
        with transaction.atomic(), account_of(assignment_id) as account:
            own = account.assignment
            if _is_payable(own):  # not erased meanwhile
                account.earn(
                    Entry.Kind.TOP_UP, gap_to_floor(own, study.hourly_floor), ref=own.earned
                )
    return preview


@transaction.atomic
def award(*, assignment: Assignment, amount: int, ref: str) -> None:
    """Extra pay, given once for each `ref`."""
    with account_of(assignment.pk) as account:
        if not _is_payable(assignment):
            raise Refused("This person has no recruiter's id, and so cannot be paid.")
        if not assignment.entries.filter(kind=Entry.Kind.AWARD, ref=ref).exists():
            account.earn(Entry.Kind.AWARD, amount, ref)


def _is_payable(assignment: Assignment) -> bool:
    return Assignment.objects.filter(PAYABLE, pk=assignment.pk).exists()


def _worked(study: Study) -> QuerySet[Assignment]:
    return study.assignments.filter(ended_at__isnull=False, seconds__gt=0, posting__isnull=False)


def _gaps(study: Study) -> dict[int, int]:
    payable = _worked(study).filter(PAYABLE).exclude(participant__standing="excluded")
    return {
        own.pk: gap for own in payable.iterator() if (gap := gap_to_floor(own, study.hourly_floor))
    }


def gap_to_floor(assignment: Assignment, floor: int) -> int:
    """Time counts only in proportion to the work that was done, or idling would pay."""
    terms = assignment.terms
    if not terms.reward:
        return 0
    expected = (
        3600 * (terms.intro_pay + assignment.stories_done * terms.story_pay) / terms.hourly_pay
    )
    seconds = min(assignment.seconds, SLOWEST * expected + assignment.waited)
    return max(0, pay_for(seconds, floor) - assignment.earned)
