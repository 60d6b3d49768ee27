"""How a release's data was collected: pay by role, and the versions that people worked under."""

from dataclasses import asdict
from typing import Any

from crowd.models import Consent, Role, Source, Study
from crowd.money.fairness import hourly_pay

FEWEST_PEOPLE = 10  # the rates of fewer would tell what individuals earned


def describe_collection(study: Study, contributors: set[int | None]) -> dict[str, Any]:
    """Settings that nobody has worked under are left out, so that editing them makes no release."""
    jobs = study.assignments.values_list("participant", "protocol_version", "stories_done")
    worked = {(person, version) for person, version, done in jobs if done or person in contributors}
    people = {person for person, _ in worked}
    consents = Consent.objects.filter(participant__study=study)
    agreed = {v for person, v in consents.values_list("participant", "version") if person in people}
    protocols = study.protocols.filter(version__in={version for _, version in worked})
    settings = dict(protocols.order_by("version").values_list("version", "settings"))
    return {
        "recruiters": sorted({Source(own["recruiter"]).label for own in settings.values()}),
        "protocol_versions": list(settings),
        "consent_versions": sorted(agreed),
        "pay": [
            {"role": role.label, "currency": study.currency}
            | (asdict(pay) if pay.people >= FEWEST_PEOPLE else {"people": pay.people})
            for role in Role
            if (pay := hourly_pay(study, role))
        ],
    }
