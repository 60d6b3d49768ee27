"""Sends confirmed payments. An approval may be repeated; a bonus never is."""

from collections.abc import Callable, Sequence

from django.db.models import F, QuerySet
from django.utils import timezone

from crowd.models import Payment, Posting, Submission
from crowd.models.money import IN_FLIGHT
from crowd.models.work import REWARD_OPEN
from crowd.money import payments
from crowd.money.amounts import share_out
from crowd.money.dues import dues_of
from crowd.recruiters.errors import AnswerLost, Rejected, Unavailable
from crowd.recruiters.prolific.recruiter import Prolific
from crowd.recruiters.prolific.submissions import ask_about, take_in

BATCH = 200
NOT_LET_IN = (401, 403)  # any other refusal may be about one payment alone

Kind, State = Payment.Kind, Payment.State


def pay_some(prolific: Prolific, posting: Posting) -> None:
    """Take up to a batch of each kind a step on."""
    due = posting.payments.filter(check_at__lte=timezone.now()).select_related("assignment")
    due = due.order_by("check_at", "pk")
    rewards = _batch(due.filter(state=State.QUEUED, kind=Kind.REWARD))
    bonuses = _batch(due.filter(state=State.QUEUED, kind=Kind.BONUS))
    in_flight = _batch(due.filter(state__in=IN_FLIGHT))
    if rewards or bonuses:
        prolific.require_same_currency()
    _each(look_for_bonus, prolific, in_flight)
    _each(_approve, prolific, rewards)
    if bonuses := _each(_is_still_due, prolific, bonuses):
        _send_bonuses(prolific, posting, bonuses)


def look_for_bonus(prolific: Prolific, payment: Payment) -> bool:
    """Prolific has no status for a batch; it only lists the sums that a submission got."""
    same = Payment.objects.filter(assignment=payment.assignment_id, kind=Kind.BONUS)
    booked = same.filter(state=State.PAID, amount=payment.amount).exclude(pk=payment.pk).count()
    arrived = ask_about(prolific, payment.assignment).bonus_payments.count(payment.amount) > booked
    if arrived:
        payments.book(payment)
    else:
        payments.put_off(payment)
    return arrived


def _each(
    step: Callable[[Prolific, Payment], object], prolific: Prolific, batch: list[Payment]
) -> list[Payment]:
    """Those for which the step gives true. One that Prolific refuses holds up no other."""
    passed = []
    for payment in batch:
        try:
            if step(prolific, payment):
                passed.append(payment)
        except Rejected as error:
            _require_access(error)
            payments.put_off(payment, str(error))
    return passed


def _require_access(error: Rejected) -> None:
    if error.status in NOT_LET_IN:
        raise error


def _batch(due: QuerySet[Payment]) -> list[Payment]:
    return list(due[:BATCH])


def _approve(prolific: Prolific, payment: Payment) -> None:
    assignment = payment.assignment
    if not payments.fits_budget([payment]):
        return
    try:
        found, cause = take_in(assignment.pk, prolific.api.approve(assignment.submission_id)), ""
    except Rejected as error:
        _require_access(error)
        found, cause = ask_about(prolific, assignment), str(error)
    assignment.refresh_from_db()
    if assignment.submission == Submission.ACTIVE:
        payments.put_off(payment, "The worker has not yet returned to Prolific with the code.")
    elif assignment.submission == Submission.AWAITING:
        payments.put_off(payment, cause or f"Prolific has it as {found.status}.")
    elif assignment.submission != Submission.APPROVED:
        payments.fail([payment], "It cannot be approved. The next payout has it as a bonus.")


def _is_still_due(prolific: Prolific, payment: Payment) -> bool:
    if payment.assignment.submission not in (Submission.APPROVED, *REWARD_OPEN):
        ask_about(prolific, payment.assignment)  # the bonus stands in for the reward
    payment.assignment.refresh_from_db()
    due = payment.amount <= dues_of(payment.assignment).bonus
    if not due:
        payments.fail([payment], "The submission has changed since the preview.")
    return due


def _send_bonuses(prolific: Prolific, posting: Posting, batch: Sequence[Payment]) -> None:
    amounts = {payment.assignment.submission_id: payment.amount for payment in batch}
    try:
        quote = prolific.api.quote_bonuses(posting.remote_id, amounts)
    except Rejected as error:
        _require_access(error)
        if len(batch) == 1:
            payments.fail(batch, str(error))
        else:  # one bad line must not keep the others unpaid
            _send_bonuses(prolific, posting, batch[::2])
            _send_bonuses(prolific, posting, batch[1::2])
        return
    weights = [payment.amount for payment in batch]
    if (quote.amount, quote.total_amount) != (sum(weights), sum(weights) + quote.fees + quote.vat):
        payments.fail(batch, "Prolific's price for these bonuses does not add up.")
        return
    parts = zip(batch, share_out(quote.fees, weights), share_out(quote.vat, weights), strict=True)
    for payment, fee, tax in parts:
        payment.fee, payment.tax = fee, tax
    if payments.start_sending(batch):
        _pay_once(prolific, quote.id, batch)


def _pay_once(prolific: Prolific, quote_id: str, batch: Sequence[Payment]) -> None:
    """The batch is already stored as unknown, which is what a crash here leaves."""
    unknown = Payment.objects.filter(pk__in=[p.pk for p in batch], state=State.UNKNOWN)
    try:
        prolific.api.pay_bonuses(quote_id)
    except AnswerLost as error:
        unknown.update(note=str(error))
    except Unavailable:
        unknown.update(state=State.QUEUED, sent_at=None, check_at=F("sent_at"))
        raise
    except Rejected as error:
        unknown.update(state=State.FAILED, note=str(error))
    else:
        unknown.update(state=State.SENT)
