"""Keeps a posting and its recruiter in step: places, submissions and payments.

Every step reads the stored state and is safe to repeat, so after a failure it is run again.
"""

from collections.abc import Callable
from datetime import timedelta
from functools import partial

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from crowd.admission import places_left
from crowd.models import Assignment, Payment, Posting, Study, Submission
from crowd.models.money import IN_FLIGHT
from crowd.models.work import REWARD_OPEN
from crowd.money.budget import free_money
from crowd.recruiters.choice import recruiter_of
from crowd.recruiters.errors import RecruiterError
from crowd.recruiters.prolific import listing, paying, submissions
from crowd.recruiters.prolific.recruiter import Prolific

LEASE = timedelta(minutes=2)

State = Posting.State


def unsettled_postings() -> QuerySet[Posting]:
    """All but the closed ones of which nothing more is expected."""
    own = {"posting": OuterRef("pk")}
    return Posting.objects.filter(
        ~Q(state=State.CLOSED)
        | Q(remote_status__in=["ACTIVE", "PAUSED"])
        | Q(strays__gt=0)
        | Exists(Assignment.objects.filter(Q(submission__in=REWARD_OPEN) | Q(news=True), **own))
        | Exists(Payment.objects.filter(state__in=[Payment.State.QUEUED, *IN_FLIGHT], **own))
    ).select_related("study")


def tend(*, posting: Posting, wanted: int, thoroughly: bool = False) -> None:
    """`wanted` is how many more people there is work for. `thoroughly` puts nothing off."""
    row, now = Posting.objects.filter(pk=posting.pk), timezone.now()
    if thoroughly:
        row.update(list_again_at=now)
        posting.payments.filter(check_at__gt=now).update(check_at=now)
    # The lease only spares the recruiter parallel calls; nothing here depends on it for safety.
    elif not row.filter(leased_until__lte=now).update(leased_until=now + LEASE):
        return
    try:
        posting.refresh_from_db()
        posting.hold_up = _hold_up(posting, wanted)
        recruiter = recruiter_of(posting.study)
        is_remote = isinstance(recruiter, Prolific)
        posting.problem = _talk_to(recruiter, posting, wanted) if is_remote else ""  # type: ignore[arg-type]
        posting.save(update_fields=["hold_up", "problem"])
    finally:
        row.update(leased_until=timezone.now())


def _talk_to(prolific: Prolific, posting: Posting, wanted: int) -> str:
    """A step that fails keeps no other from running. Returns the first failure."""
    if not posting.remote_id:
        closed = posting.state == State.CLOSED
        if problem := "" if closed else _failure(partial(listing.ensure_draft, prolific, posting)):
            return problem
    if not posting.remote_id or posting.state == State.DRAFT:
        return ""
    recruiting = not posting.hold_up
    places = _places_to_offer(posting, wanted)
    steps: list[Callable[[], object]] = [
        partial(
            listing.steer, prolific, posting, places=places, recruiting=recruiting and places > 0
        ),
        partial(submissions.follow_news, prolific, posting),
        partial(paying.pay_some, prolific, posting),
    ]
    if posting.list_again_at <= timezone.now():
        steps.insert(1, partial(submissions.read_listing, prolific, posting))
    return next(filter(None, [_failure(step) for step in steps]), "")


def _failure(step: Callable[[], object]) -> str:
    try:
        step()
    except RecruiterError as error:
        return str(error)
    return ""


def _hold_up(posting: Posting, wanted: int) -> str:
    """Why the posting takes nobody just now."""
    study = posting.study
    reasons = {
        f"The posting is {posting.state}.": posting.state != State.ACTIVE,
        f"The study is {study.status}.": not study.admits,
        "All its places are taken.": not places_left(posting),
        "The budget cannot cover another place.": free_money(study) < _cost(study, posting),
        "There is no work for more people just now.": wanted <= 0,
    }
    return next((reason for reason, applies in reasons.items() if applies), "")


def _places_to_offer(posting: Posting, wanted: int) -> int:
    study, taken = posting.study, _taken(posting)
    money = free_money(study)
    # Places on a paused study cannot be taken, and must not keep this one from growing.
    for other in study.postings.filter(remote_status="ACTIVE").exclude(pk=posting.pk):
        on_offer = max(0, other.places_offered - _taken(other))
        money -= on_offer * _cost(study, other)
        wanted -= on_offer if other.role == posting.role else 0
    room = max(0, min(wanted, money // max(1, _cost(study, posting))))
    return max(posting.places_offered, min(posting.places, taken + room))


def _taken(posting: Posting) -> int:
    held = posting.assignments.filter(submission__in=[*REWARD_OPEN, Submission.APPROVED])
    return held.count() + posting.strays


def _cost(study: Study, posting: Posting) -> int:
    return study.charges.gross(posting.terms.claim)
