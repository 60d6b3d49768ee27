"""Takes in Prolific's word on submissions. A webhook is only a hint to ask for it."""

from datetime import timedelta

from django.utils import timezone

from crowd.assignments import note_submission
from crowd.models import Assignment, Posting, Submission
from crowd.money.ledger import book_stray_reward
from crowd.recruiters.base import fingerprint
from crowd.recruiters.prolific import api
from crowd.recruiters.prolific.recruiter import Prolific

# Partial approvals and screen-outs pay sums that Epithet cannot know, so they settle nothing.
STATUSES = {
    "RESERVED": Submission.ACTIVE,
    "ACTIVE": Submission.ACTIVE,
    "AWAITING_REVIEW": Submission.AWAITING,
    "APPROVED": Submission.APPROVED,
    "RETURNED": Submission.RETURNED,
    "TIMED_OUT": Submission.TIMED_OUT,
    "REJECTED": Submission.REJECTED,
}
LISTING_REST = timedelta(seconds=60)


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
    listing = list(prolific.api.submissions(posting.remote_id))
    rows = posting.assignments.values_list(
        "participant__fingerprint", "pk", "submission", "submission_id"
    )
    known = {row[0]: row[1:] for row in rows}
    if "" in known:  # past the retention period, where nobody can be told from a stray
        listing = []
    strays = 0
    for found in listing:
        pk, status, submission_id = known.get(fingerprint(study, found.participant_id), (0, "", ""))
        if pk and submission_id in ("", found.id):  # erased, or this one
            if STATUSES.get(found.status) != status:
                take_in(pk, found)
        elif found.status == "APPROVED":
            ref = fingerprint(study, found.id)
            book_stray_reward(study=study, reward=posting.terms.reward, ref=ref)
        else:
            strays += found.status == "AWAITING_REVIEW"
    now = timezone.now()
    posting.strays, posting.listed_at = strays, now
    posting.list_again_at = now + max(LISTING_REST, 20 * (now - began))
    posting.save(update_fields=["strays", "listed_at", "list_again_at"])
