"""What an admin does to pay people: preview, confirm, and settle what stayed in doubt."""

from collections.abc import Iterator

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from crowd.errors import Refused
from crowd.models import Payment, Payout, Source, Study
from crowd.models.money import IN_FLIGHT, UNDER_WAY
from crowd.money import payments
from crowd.money.budget import lock_budget
from crowd.money.dues import dues_of
from crowd.recruiters.choice import recruiter_of
from crowd.recruiters.prolific.paying import look_for_bonus
from crowd.recruiters.prolific.recruiter import Prolific

State = Payout.State


def preview_payout(*, study: Study) -> Payout:
    """Freeze a list of what can be paid now. It replaces an earlier preview, and pays nothing."""
    with transaction.atomic():
        lock_budget(study.pk)
        for earlier in study.payouts.filter(state=State.PREVIEW):
            cancel_payout(payout=earlier)
        if lines := list(_payable(study)):
            payout = study.payouts.create(
                amount=sum(line.amount for line in lines),
                charges=sum(line.fee + line.tax for line in lines),
            )
            for line in lines:
                line.payout = payout
            Payment.objects.bulk_create(lines, batch_size=1000)
            return payout
    raise Refused("Nothing can be paid just now.", reason="nothing_due")


def _payable(study: Study) -> Iterator[Payment]:
    under_way = Payment.objects.filter(posting__study=study, state__in=UNDER_WAY)
    # Read before the accounts, so that a payment booked meanwhile is not proposed again.
    busy = set(under_way.values_list("assignment", flat=True))
    for assignment in study.assignments.filter(earned__gt=F("paid")).order_by("pk").iterator():
        dues = dues_of(assignment)
        for kind, amount in (("reward", dues.reward), ("bonus", dues.bonus)):
            if amount and assignment.pk not in busy:
                line = Payment(assignment=assignment, posting_id=assignment.posting_id, kind=kind)
                line.amount, (line.fee, line.tax) = amount, study.charges.on(amount)
                yield line


@transaction.atomic
def confirm_payout(*, payout: Payout, admin_id: int) -> None:
    """Queue exactly what was previewed. A large payout takes two different admins."""
    _, study = lock_budget(payout.study_id)
    payout.refresh_from_db()
    if payout.state == State.CANCELLED:
        raise Refused("This preview was cancelled or replaced. Make a new one.")
    if payout.state == State.CONFIRMED:
        return
    if payout.state == State.PREVIEW:
        payout.confirmed_by_id = admin_id
    elif admin_id == payout.confirmed_by_id:
        raise Refused("A payout of this size needs another admin's approval.")
    else:
        payout.approved_by_id = admin_id
    waits = payout.total > study.second_approval_above and not payout.approved_by_id
    payout.state = State.NEEDS_APPROVAL if waits else State.CONFIRMED
    payout.save()
    proposed, now = payout.payments.filter(state=Payment.State.PROPOSED), timezone.now()
    if not waits and study.recruiter == Source.EXTERNAL:  # the admin takes the list to that site
        proposed.update(state=Payment.State.SENT, sent_at=now)
    elif not waits:
        proposed.update(state=Payment.State.QUEUED, check_at=now)


@transaction.atomic
def cancel_payout(*, payout: Payout) -> None:
    lock_budget(payout.study_id)
    unconfirmed = Payout.objects.filter(pk=payout.pk).exclude(state=State.CONFIRMED)
    if not unconfirmed.update(state=State.CANCELLED):
        raise Refused("This payout is already confirmed.")
    payout.payments.filter(state=Payment.State.PROPOSED).delete()


def mark_paid(*, payout: Payout) -> None:
    """The admin has paid this list on the other site."""
    if payout.study.recruiter != Source.EXTERNAL or payout.state != State.CONFIRMED:
        raise Refused("Only a confirmed payout on another site is marked as paid by hand.")
    for payment in payout.payments.filter(state__in=IN_FLIGHT):
        payments.book(payment)


def release_payment(*, payment: Payment) -> None:
    """Declare that a payment in doubt never went out, which puts it in the next payout."""
    if payment.state not in IN_FLIGHT or payment.sent_at is None:
        raise Refused(f"This payment is {payment.state}, and not in doubt.")
    recruiter = recruiter_of(payment.posting.study)
    if isinstance(recruiter, Prolific):
        if look_for_bonus(recruiter, payment):
            raise Refused("Prolific has paid it after all, and it is now booked.", reason="paid")
        if timezone.now() < (safe_at := payment.sent_at + recruiter.bonus_patience):
            raise Refused(
                f"It may still arrive. Wait until {safe_at:%Y-%m-%d %H:%M:%S} UTC.", reason="early"
            )
    in_doubt = Payment.objects.filter(pk=payment.pk, state__in=IN_FLIGHT)
    in_doubt.update(state=Payment.State.FAILED, note="It never arrived. The next payout has it.")
