"""The steps of one payment. Each is a conditional write, and safe to repeat."""

from collections.abc import Sequence
from datetime import timedelta

from django.db import transaction
from django.db.models import F, Sum
from django.utils import timezone

from crowd.models import Entry, Payment
from crowd.models.money import IN_FLIGHT
from crowd.money.budget import lock_budget
from crowd.money.ledger import account_of

SOONEST_CHECK, LATEST_CHECK = timedelta(seconds=2), timedelta(hours=1)

State = Payment.State


@transaction.atomic
def fits_budget(batch: Sequence[Payment]) -> bool:
    """The last gate, for fees above those that the study reckoned with. Fails what does not fit."""
    budget, study = lock_budget(batch[0].assignment.study_id)
    in_flight = Payment.objects.filter(posting__study=study, state__in=IN_FLIGHT)
    leaving = in_flight.aggregate(total=Sum(F("amount") + F("fee") + F("tax"), default=0))["total"]
    fits = budget.spent + leaving + sum(payment.total for payment in batch) <= study.cap
    if not fits:
        fail(batch, "With the recruiter's fees it would pass the budget. Raise that first.")
    return fits


@transaction.atomic
def start_sending(batch: Sequence[Payment]) -> bool:
    """Mark a whole batch unknown, before the call. Of two senders, only one gets True."""
    if not fits_budget(batch):
        return False
    now = timezone.now()
    queued = Payment.objects.filter(pk__in=[p.pk for p in batch], state=State.QUEUED)
    if queued.update(state=State.UNKNOWN, sent_at=now, check_at=now + SOONEST_CHECK) != len(batch):
        transaction.set_rollback(True)
        return False
    Payment.objects.bulk_update(batch, ["fee", "tax"])
    return True


def book(payment: Payment) -> None:
    """The money has reached the worker."""
    kind = Entry.Kind.BONUS_PAID if payment.kind == Payment.Kind.BONUS else Entry.Kind.REWARD_PAID
    with account_of(payment.assignment_id) as account:
        in_flight = Payment.objects.filter(pk=payment.pk, state__in=IN_FLIGHT)
        if in_flight.update(state=State.PAID, note=""):
            account.pay(kind, payment.amount, payment.fee, payment.tax, ref=payment.pk)


def put_off(payment: Payment, note: str = "") -> None:
    """Look again later, and the less often the longer it has taken."""
    now = timezone.now()
    age = now - (payment.sent_at or payment.payout.created_at)
    check_at = now + min(max(age / 4, SOONEST_CHECK), LATEST_CHECK)
    unchanged = Payment.objects.filter(pk=payment.pk, state=payment.state)
    unchanged.update(check_at=check_at, note=note or F("note"))


def fail(batch: Sequence[Payment], note: str) -> None:
    queued = Payment.objects.filter(pk__in=[p.pk for p in batch], state=State.QUEUED)
    queued.update(state=State.FAILED, note=note)
