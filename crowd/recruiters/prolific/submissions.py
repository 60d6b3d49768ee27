"""Takes in Prolific's word on submissions. A webhook is only a hint to ask for it."""

from collections import Counter
from contextlib import suppress
from datetime import timedelta
from typing import NamedTuple

from django.db import transaction
from django.utils import timezone

from crowd.assignments import note_submission
from crowd.models import Assignment, Posting, Submission
from crowd.models.work import HOLDS_PLACE, REWARD_OPEN
from crowd.money import budget
from crowd.money.ledger import book_stray_reward
from crowd.recruiters.base import fingerprint
from crowd.recruiters.errors import RecruiterError
from crowd.recruiters.prolific import api
from crowd.recruiters.prolific.recruiter import Prolific

STATUSES = {
    "RESERVED": Submission.ACTIVE,
    "ACTIVE": Submission.ACTIVE,
    "AWAITING_REVIEW": Submission.AWAITING,
    "APPROVED": Submission.APPROVED,
    "RETURNED": Submission.RETURNED,
    "TIMED_OUT": Submission.TIMED_OUT,
    "REJECTED": Submission.REJECTED,
    # An admin's doing on Prolific, for a sum that Epithet cannot know. No reward can follow.
    "PARTIALLY_APPROVED": Submission.REJECTED,
    "SCREENED_OUT": Submission.REJECTED,
}
LISTING_REST = timedelta(seconds=60)
ASK_TO_RETURN = "You did not finish this study. Whatever you earned in it follows as a bonus."


class Known(NamedTuple):
    pk: int
    submission: str
    submission_id: str
    status: str


def take_in(assignment_id: int, found: api.Submission) -> api.Submission:
    if status := STATUSES.get(found.status):
        note_submission(assignment_id=assignment_id, status=status)
    return found


def ask_about(prolific: Prolific, assignment: Assignment) -> api.Submission:
    return take_in(assignment.pk, prolific.api.submission(assignment.submission_id))


def follow_news(prolific: Prolific, posting: Posting) -> None:
    for assignment in posting.assignments.filter(news=True).exclude(submission_id=""):
        # Cleared first, so that news which comes meanwhile is kept; the listing covers a failure.
        Assignment.objects.filter(pk=assignment.pk).update(news=False)
        ask_about(prolific, assignment)


def read_listing(prolific: Prolific, posting: Posting) -> None:
    study, began = posting.study, timezone.now()
    if began < posting.list_again_at:
        return
    listing = list(prolific.api.submissions(posting.remote_id))
    fields = "participant__fingerprint", "pk", "submission", "submission_id", "status"
    known = {row[0]: Known(*row[1:]) for row in posting.assignments.values_list(*fields)}
    if "" in known:  # past the retention period, where nobody can be told from a stray
        listing = []
    outsiders: Counter[str] = Counter()
    unfinished = []
    for found in listing:
        status = STATUSES.get(found.status)
        own = known.get(fingerprint(study, found.participant_id))
        if own and own.submission_id not in ("", found.id):  # neither erased nor this one
            own = None
        if own and status != own.submission:
            take_in(own.pk, found)
        elif not own and status == Submission.APPROVED:
            ref = fingerprint(study, found.id)
            book_stray_reward(study=study, reward=posting.terms.reward, ref=ref)
        elif not own and status in REWARD_OPEN:
            outsiders[status] += 1
        if status == Submission.AWAITING and not (own and own.status in HOLDS_PLACE):
            unfinished.append(found)
    _hold_money_for(posting, outsiders, rest=max(LISTING_REST, 20 * (timezone.now() - began)))
    for found in unfinished:
        _ask_to_return(prolific, posting, found)


@transaction.atomic
def _hold_money_for(posting: Posting, outsiders: Counter[str], *, rest: timedelta) -> None:
    budget.lock_budget(posting.study_id)
    posting.refresh_from_db(fields=["strays"])
    before = posting.claim
    posting.outsiders, posting.strays = outsiders.total(), outsiders[Submission.AWAITING]
    posting.list_again_at = timezone.now() + rest
    posting.save(update_fields=["outsiders", "strays", "list_again_at"])
    budget.record(study_id=posting.study_id, claims=posting.claim - before)


def _ask_to_return(prolific: Prolific, posting: Posting, found: api.Submission) -> None:
    """At most once, since each request is a message."""
    if (mark := fingerprint(posting.study, found.id)) not in posting.asked_to_return:
        posting.asked_to_return.append(mark)
        posting.save(update_fields=["asked_to_return"])
        with suppress(RecruiterError):
            prolific.api.request_return(found.id, ASK_TO_RETURN)
