from django.core.exceptions import ValidationError
from django.db import transaction

from crowd.errors import Refused
from crowd.models import Origin, Posting, Source, Study
from crowd.money.amounts import money
from crowd.money.budget import budget_of, lock_budget


@transaction.atomic
def save_study(*, study: Study) -> None:
    """Store an admin's settings, which become a new version of the protocol."""
    if study.pk:
        study.status = lock_budget(study.pk)[1].status
    if faults := study_faults(study):
        raise Refused(" ".join(faults.values()))
    study.save()


def study_faults(study: Study) -> dict[str, str]:
    """By field, what is wrong with these settings taken together."""
    faults = {}
    if (study.recruiter, study.origin == Origin.BOT) in [
        (Source.PROLIFIC, True),
        (Source.STAND_IN, False),
    ]:
        faults["recruiter"] = "Rehearsals, and only they, use the stand-in in place of Prolific."
    if study.budget_currency != study.currency and not study.exchange_rate:
        faults["exchange_rate"] = "The budget is in another currency than pay, so give the rate."
    if not study.pk:
        return faults
    stored, totals = Study.objects.get(pk=study.pk), budget_of(study)
    rounded_over = max(0, totals.committed(stored) - stored.cap)  # each payment rounds its fees
    if not faults and (committed := totals.committed(study)) > study.cap + rounded_over:
        faults["budget"] = (
            f"The budget must cover the {money(committed, study.currency)} committed."
        )
    if study.postings.exists() or study.participants.exists():
        fixed = ["recruiter", "currency", "workspace"] if stored.is_recruited else ["recruiter"]
        for field in fixed:
            if getattr(study, field) != getattr(stored, field):
                faults[field] = f"The {field} cannot change once there are postings or people."
    return faults


def set_study_status(*, study: Study, status: str) -> None:
    """Open, pause or close. Postings follow it by themselves, and closing closes them."""
    with transaction.atomic():
        lock_budget(study.pk)  # so that nobody is admitted after this returns
        Study.objects.filter(pk=study.pk).update(status=status)
        if status == Study.Status.CLOSED:
            study.postings.update(state=Posting.State.CLOSED)
    study.status = status


def ensure_study(*, slug: str, origin: str | None, **settings: object) -> Study:
    """Find the study, or create it with these settings. Data of two origins never shares one."""
    study = Study.objects.filter(slug=slug).first()
    if study is None:
        study = Study(slug=slug, origin=origin or Origin.HUMAN, **{"title": slug, **settings})
        try:
            study.full_clean()
        except ValidationError as error:
            raise Refused(f"Cannot create the study {slug!r}: {error.messages[-1]}") from None
        save_study(study=study)
    elif origin and study.origin != origin:
        raise Refused(
            f"The study {slug!r} holds {study.origin} data, which never mixes with {origin} data. "
            "Name another study."
        )
    return study
