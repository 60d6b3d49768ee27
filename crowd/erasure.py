"""Recruiters' ids are kept only as long as paying needs them."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q
from django.utils import timezone

from crowd.models import Assignment, Enquiry, Participant, Study
from crowd.models.work import REWARD_OPEN

ERASED = "(erased)"
UNSETTLED = (
    Q(status=Assignment.Status.ACTIVE)
    | Q(earned__gt=F("paid"))
    | Q(bonus_left__gt=0)
    | Q(submission__in=REWARD_OPEN)
)


def ask_erasure(*, participant: Participant) -> bool:
    """Erase the id now if nothing is outstanding, or else as soon as that is so."""
    Participant.objects.filter(pk=participant.pk).update(erasure_asked=True)
    return _erase_if_settled(participant.pk)


def erase_what_is_due() -> None:
    known = Participant.objects.filter(study=OuterRef("pk")).exclude(fingerprint="")
    for study in Study.objects.filter(Exists(known)):
        own = Assignment.objects.filter(participant=OuterRef("pk"))
        recent = own.filter(ended_at__gt=timezone.now() - timedelta(days=study.retention_days))
        people = study.participants.filter(~Exists(own.filter(UNSETTLED)))
        due = people.filter(Q(erasure_asked=True) | ~Exists(recent))
        wrote = Enquiry.objects.filter(participant=OuterRef("pk")).exclude(text=ERASED)
        due = due.filter(~Q(recruiter_id="") | Exists(wrote))
        for participant_id in due.values_list("pk", flat=True):
            _erase_if_settled(participant_id)
        if study.status == Study.Status.CLOSED and not study.assignments.filter(UNSETTLED).exists():
            # The hash has no second visit left to know.
            old = study.participants.filter(~Exists(recent), recruiter_id="")
            old.exclude(fingerprint="").update(fingerprint="")


@transaction.atomic
def _erase_if_settled(participant_id: int) -> bool:
    own = Assignment.objects.filter(participant=participant_id)
    list(own.select_for_update(no_key=True).order_by("pk"))  # nobody adds pay meanwhile
    enquiries = Enquiry.objects.filter(participant=participant_id)
    if own.filter(UNSETTLED).exists() or enquiries.filter(answered_at=None).exists():
        return False
    own.update(submission_id="")
    enquiries.update(text=ERASED)  # people write their ids there
    Participant.objects.filter(pk=participant_id).update(recruiter_id="")
    return True
