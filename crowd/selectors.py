from cachetools.func import ttl_cache
from django.db.models import QuerySet

from crowd.errors import Refused
from crowd.models import Participant, Study
from crowd.sql import Prepared


def study_named(slug: str) -> Study:
    if study := Study.objects.filter(slug=slug).first():
        return study
    known = ", ".join(Study.objects.order_by("slug").values_list("slug", flat=True)[:20])
    raise Refused(f"There is no study {slug!r}. Studies: {known or 'none yet'}.")


def participant_with(token: str) -> Participant | None:
    return _holder.first(token) if token.isalnum() else None


@Prepared
def _holder(token: str) -> QuerySet[Participant]:
    return Participant.objects.filter(token=token)


@ttl_cache(maxsize=256, ttl=1)
def recent_study(**lookup: int | str) -> Study:
    """Every page and move needs the settings; an admin's change reaches them within a second."""
    return Study.objects.get(**lookup)
