"""Keeps a posting and its recruiter in step: places, submissions and payments.

Every step reads the stored state and is safe to repeat, so after a failure it is run again.
"""

from collections.abc import Callable
from datetime import timedelta
from functools import partial

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from crowd.admission import places_left
from crowd.models import Assignment, Payment, Posting, Submission
from crowd.models.money import IN_FLIGHT
from crowd.models.work import REWARD_OPEN
from crowd.money.budget import free_money
from crowd.recruiters.choice import recruiter_of
from crowd.recruiters.errors import RecruiterError
from crowd.recruiters.prolific import listing, paying, submissions
from crowd.recruiters.prolific.recruiter import Prolific

LEASE = timedelta(minutes=2)
OPEN_AT_ONCE = 50  # places cannot be taken back, and those too many would be turned away

State = Posting.State


def unsettled_postings() -> QuerySet[Posting]:
    """All but the closed ones of which nothing more is expected."""
    own = {"posting": OuterRef("pk")}
    return Posting.objects.filter(
        ~Q(state=State.CLOSED)
        | Q(remote_status__in=["ACTIVE", "PAUSED"])
        | Q(outsiders__gt=0)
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
        room, posting.hold_up = _room(posting, wanted)
        if isinstance(recruiter := recruiter_of(posting.study), Prolific):
            posting.problem = _talk_to(recruiter, posting, room)
        posting.save(update_fields=["hold_up", "problem"])
    finally:
        row.update(leased_until=timezone.now())


def _talk_to(prolific: Prolific, posting: Posting, room: int) -> str:
    """A step that fails keeps no other from running. Returns the first failure."""
    lacks_draft = not posting.remote_id and posting.state != State.CLOSED
    if lacks_draft and (problem := _failure(partial(listing.ensure_draft, prolific, posting))):
        return problem
    if not posting.remote_id or posting.state == State.DRAFT:
        return ""
    places = _taken(posting) + room
    steps = [
        partial(listing.steer, prolific, posting, places=places, recruiting=room > 0),
        partial(submissions.read_listing, prolific, posting),
        partial(submissions.follow_news, prolific, posting),
        partial(paying.pay_some, prolific, posting),
    ]
    return next(filter(None, [_failure(step) for step in steps]), "")


def _failure(step: Callable[[], object]) -> str:
    try:
        step()
    except RecruiterError as error:
        return str(error)
    return ""


def _room(posting: Posting, wanted: int) -> tuple[int, str]:
    """How many places may be open just now, and if none, why."""
    study = posting.study
    money, cost = free_money(study), study.place_cost(posting.terms)

    def affords(amount: int) -> int:
        return amount // cost if cost else OPEN_AT_ONCE

    spare, unclaimed = money, wanted
    for other in study.postings.filter(state=State.ACTIVE, hold_up="").exclude(pk=posting.pk):
        on_offer = max(0, other.places_offered - _taken(other))
        spare -= on_offer * study.place_cost(other.terms)
        unclaimed -= on_offer if other.role == posting.role else 0
    on_offer = max(0, posting.places_offered - _taken(posting))
    limits = {
        f"The posting is {posting.state}.": OPEN_AT_ONCE * (posting.state == State.ACTIVE),
        f"The study is {study.status}.": OPEN_AT_ONCE * study.admits,
        "All its places are taken.": places_left(posting),
        "Its last places wait for submissions to be returned.": posting.places - _taken(posting),
        "The budget cannot cover another place.": affords(money),
        "There is no work for more people just now.": wanted,
        "Another posting's open places have the work or the money.": max(
            on_offer, min(unclaimed, affords(spare))
        ),
    }
    reason = next((reason for reason, limit in limits.items() if limit <= 0), "")
    return max(0, min(limits.values())), reason


def _taken(posting: Posting) -> int:
    """By the recruiter's count, in which somebody who left keeps a place until they return it."""
    held = posting.assignments.filter(submission__in=[*REWARD_OPEN, Submission.APPROVED])
    return held.count() + posting.strays
