"""What staff do to a study, from the console or the API: a service, and its line in the log."""

from django.conf import settings
from django.db import transaction
from django.forms import model_to_dict
from django.http import HttpRequest
from rest_framework.request import Request

from crowd import enquiries, erasure, postings, services
from crowd.errors import Refused
from crowd.models import Assignment, Enquiry, Participant, Payment, Payout, Posting, Source, Study
from crowd.money import fairness, payouts
from crowd.money.amounts import money
from crowd.money.budget import lock_budget
from game.hard_clues import missing_judge
from releases.models import Release
from webapp.console.base import public_url
from webapp.console.figures import cost_of
from webapp.review.releasing import make_screened_release
from webapp.stafflog import log_action
from webapp.work import settling, trials, withdrawal

By = HttpRequest | Request

MOST_EXTRA_PAY = 1_000_000


@transaction.atomic
def save_settings(by: By, study: Study) -> None:
    what = "Created"
    if study.pk:
        new, old = model_to_dict(study), model_to_dict(lock_budget(study.pk)[1])
        if new == old:
            return
        what = f"Changed {', '.join(field for field in new if new[field] != old[field])}"
    services.save_study(study=study)
    log_action(by, study, f"{what}: protocol {study.protocol_version}.")


def set_status(by: By, study: Study, status: str) -> None:
    if status != study.status:
        services.set_study_status(study=study, status=status)
        log_action(by, study, f"Now {status}.")


def make_release(by: By, study: Study) -> Release:
    release = make_screened_release(study=study)
    log_action(by, release, "Released.")
    return release


def rehearse(by: By, study: Study) -> Study:
    url = settings.PUBLIC_URL or f"http://localhost:{by.META['SERVER_PORT']}"
    copy = trials.start_trial(study=study, url=url)
    log_action(by, study, f"Rehearsed as {copy.slug}.")
    return copy


def take_part(by: By, study: Study) -> None:
    trials.open_to_people(study=study, site=_site(by))
    log_action(by, study, "Opened the rehearsal to people.")


@transaction.atomic
def draft_posting(by: By, posting: Posting) -> Posting:
    """A repeat finds the draft that it has already made."""
    study = posting.study
    lock_budget(study.pk)
    asked = {field: getattr(posting, field) for field in ["role", *posting_fields(study)]}
    for draft in study.postings.filter(state=Posting.State.DRAFT, **asked):
        if draft.terms == study.terms(posting.role):
            return draft
    postings.create_posting(posting=posting, site=_site(by))
    log_action(by, posting, f"Drafted, with {posting.places} places.")
    return posting


def posting_fields(study: Study) -> list[str]:
    """What the admin chooses besides the role, which depends on the recruiter."""
    if study.recruiter == Source.EXTERNAL:
        return ["places", "completion_code", "completion_url"]
    return ["places", "signed_links"]


def needs_cost_accepted(posting: Posting) -> bool:
    return posting.study.recruiter == Source.PROLIFIC and posting.state == Posting.State.DRAFT


def set_posting_state(by: By, posting: Posting, state: str, accepted_cost: int = 0) -> None:
    cost = cost_of(posting)
    if state == Posting.State.ACTIVE and (lacks := missing_judge(posting.study, posting.terms)):
        raise Refused(" ".join(lacks), reason="unready")
    if state == Posting.State.ACTIVE and needs_cost_accepted(posting) and accepted_cost < cost:
        most = money(cost, posting.terms.currency)
        raise Refused(f"Its places can cost {most}. Accept that to publish.", reason="unaccepted")
    if state != posting.state:
        postings.set_posting_state(posting=posting, state=state)
        log_action(by, posting, f"Now {state}.")


def set_places(by: By, posting: Posting, places: int) -> None:
    if places != posting.places:
        postings.set_places(posting=posting, places=places)
        log_action(by, posting, f"Now {places} places.")


def top_up(by: By, study: Study, accepted_cost: int) -> fairness.TopUp:
    if (cost := fairness.preview_top_up(study).total) > accepted_cost:
        now = money(cost, study.currency)
        raise Refused(f"The top-up now costs {now}, more than you accepted.", reason="unaccepted")
    given = fairness.top_up(study=study)
    if given.people:
        log_action(by, study, f"Topped up {given.people} by {money(given.amount, study.currency)}.")
    return given


def preview_payout(by: By, study: Study) -> Payout:
    payout = settling.prepare_payout(study=study)
    _log_payout(by, payout, "Previewed")
    return payout


def confirm_payout(by: By, payout: Payout) -> None:
    before = payout.state
    payouts.confirm_payout(payout=payout, admin_id=_staff_id(by))
    if payout.state != before:
        _log_payout(by, payout, "Approved" if payout.approved_by_id else "Confirmed")


def cancel_payout(by: By, payout: Payout) -> None:
    if payout.state != Payout.State.CANCELLED:
        payouts.cancel_payout(payout=payout)
        _log_payout(by, payout, "Cancelled")


def mark_paid(by: By, payout: Payout) -> None:
    payouts.mark_paid(payout=payout)
    _log_payout(by, payout, "Marked as paid")


def release_payment(by: By, payment: Payment) -> None:
    payouts.release_payment(payment=payment)
    amount = money(payment.amount, payment.assignment.terms.currency)
    log_action(by, payment, f"Declared {amount} to {payment.assignment} not paid.")


def reconcile(by: By, study: Study) -> settling.Statement:
    statement = settling.reconcile(study=study)
    log_action(by, study, f"Reconciled: {'no' if statement.agrees else 'a'} difference found.")
    return statement


@transaction.atomic
def award(by: By, assignment: Assignment, amount: int, ref: str) -> None:
    _require_modest(amount, assignment.study)
    fairness.award(assignment=assignment, amount=amount, ref=ref)
    before = assignment.earned
    assignment.refresh_from_db()
    if assignment.earned != before:
        log_action(by, assignment, f"Extra pay of {money(amount, assignment.terms.currency)}.")


def answer(by: By, enquiry: Enquiry, answer: str, extra_pay: int | None = None) -> None:
    _require_modest(extra_pay or 0, enquiry.participant.study)
    enquiries.answer_enquiry(
        enquiry=enquiry, answer=answer, staff_id=_staff_id(by), extra_pay=extra_pay or 0
    )
    extra = f", with {money(extra_pay, enquiry.participant.study.currency)}" if extra_pay else ""
    log_action(by, enquiry, f"Answered{extra}.")


def read_recruiter_id(by: By, person: Participant) -> str:
    log_action(by, person, "Read the recruiter's id.")
    return person.recruiter_id


def withdraw(by: By, person: Participant) -> None:
    withdrawal.withdraw(participant=person)
    log_action(by, person, "Withdrawn.")


def erase_id(by: By, person: Participant) -> None:
    erased = erasure.ask_erasure(participant=person)
    log_action(by, person, "Erased the id." if erased else "Asked to erase the id, once settled.")


def _require_modest(extra_pay: int, study: Study) -> None:
    if extra_pay > MOST_EXTRA_PAY:
        most = money(MOST_EXTRA_PAY, study.currency)
        raise Refused(f"Extra pay can be at most {most} at a time.", reason="too_much")


def _log_payout(by: By, payout: Payout, verb: str) -> None:
    study = payout.study
    log_action(by, payout, f"{verb}: {money(payout.total, study.currency)} for {study.slug}.")


def _site(by: By) -> str:
    return public_url(by, "/").removesuffix("/")


def _staff_id(by: By) -> int:
    assert by.user.pk is not None
    return by.user.pk
