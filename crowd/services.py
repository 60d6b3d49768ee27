from django.core.exceptions import ValidationError

from crowd import sql
from crowd.errors import Refused
from crowd.models import Origin, Participant, Study


def enrol(*, study: Study) -> Participant:
    participant = Participant(study=study, consent_text=study.consent_text)
    sql.insert(participant)
    return participant


def ensure_study(*, slug: str, origin: str | None, **settings: object) -> Study:
    """Find the study, or create it with these settings. Data of two origins never shares one."""
    study = Study.objects.filter(slug=slug).first()
    if study is None:
        study = Study(slug=slug, origin=origin or Origin.HUMAN, **{"title": slug, **settings})
        try:
            study.full_clean()
        except ValidationError as error:
            raise Refused(f"Cannot create the study {slug!r}: {error.messages[-1]}") from None
        study.save()
    elif origin and study.origin != origin:
        raise Refused(
            f"The study {slug!r} holds {study.origin} data, which never mixes with {origin} data. "
            "Name another study."
        )
    return study
