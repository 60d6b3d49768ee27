from cachetools.func import ttl_cache
from django.db.models import QuerySet

from crowd.errors import Refused
from crowd.models import Assignment, Participant, Posting, Study
from crowd.sql import Prepared, together


def study_named(slug: str) -> Study:
    if study := Study.objects.filter(slug=slug).first():
        return study
    known = ", ".join(Study.objects.order_by("slug").values_list("slug", flat=True)[:20])
    raise Refused(f"There is no study {slug!r}. Studies: {known or 'none yet'}.")


def participant_with(token: str) -> Participant | None:
    if not token.isalnum():
        return None
    holders, assignments = together(_holder.ask(token), _holders_assignments.ask(token))
    if not holders:
        return None
    holders[0].own_assignments = assignments
    for assignment in assignments:
        assignment.participant = holders[0]
    return holders[0]


@Prepared
def _holder(token: str) -> QuerySet[Participant]:
    return Participant.objects.filter(token=token)


@Prepared
def _holders_assignments(token: str) -> QuerySet[Assignment]:
    return Assignment.objects.filter(participant__token=token).order_by("-pk")


@Prepared
def posting_row(posting: int) -> QuerySet[Posting]:
    return Posting.objects.filter(pk=posting)


@ttl_cache(maxsize=256, ttl=1)
def recent_study(**lookup: int | str) -> Study:
    """Every page and move needs the settings; an admin's change reaches them within a second."""
    return Study.objects.get(**lookup)
