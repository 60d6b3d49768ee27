"""A worker's problem or dispute, and a person's answer to it."""

from contextlib import suppress
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from crowd.errors import Refused
from crowd.models import Enquiry, Participant
from crowd.money.fairness import award
from crowd.recruiters.choice import recruiter_of
from crowd.recruiters.errors import RecruiterError

MOST_OPEN = 5


def send_enquiry(*, participant: Participant, kind: str, text: str) -> None:
    unanswered = participant.enquiries.filter(answered_at=None)
    if unanswered.filter(text=text).exists():  # sent again, after a lost reply
        return
    if unanswered.count() >= MOST_OPEN:
        raise Refused(f"You have {MOST_OPEN} messages waiting. Please wait for an answer first.")
    due_at = timezone.now() + timedelta(days=participant.study.answer_days)
    participant.enquiries.create(kind=kind, text=text, due_at=due_at)


def answer_enquiry(*, enquiry: Enquiry, answer: str, staff_id: int, extra_pay: int = 0) -> None:
    """The worker finds the answer on their help page, and on Prolific in their messages."""
    person = enquiry.participant
    latest = person.assignments.order_by("pk").last()
    with transaction.atomic():
        unanswered = Enquiry.objects.filter(pk=enquiry.pk, answered_at=None)
        if not unanswered.update(answer=answer, answered_at=timezone.now(), answered_by=staff_id):
            raise Refused("This enquiry already has its answer.")
        if extra_pay and latest is None:
            raise Refused("This person has no assignment to add pay to.")
        if extra_pay and latest:
            award(assignment=latest, amount=extra_pay, ref=f"enquiry {enquiry.pk}")
    enquiry.refresh_from_db()
    if latest and person.recruiter_id:
        with suppress(RecruiterError):
            recruiter_of(person.study).tell(latest, answer)
