"""Lets people in: consent first, then a place and the money for it."""

from dataclasses import asdict
from datetime import datetime

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from crowd import sql
from crowd.assignments import note_activity
from crowd.errors import Refused
from crowd.models import Assignment, Budget, Consent, Participant, Posting, Study, Submission
from crowd.money import budget
from crowd.money.terms import Terms
from crowd.recruiters.base import Visitor, fingerprint
from crowd.selectors import posting_row

FULL = "This study has no place for you just now."


@transaction.atomic(savepoint=False)
def enrol(*, study: Study, recruiter_id: str = "") -> Participant:
    """For somebody who has just consented."""
    person = Participant(study=study, consent_version=study.consent_version)
    if recruiter_id:
        person.recruiter_id, person.fingerprint = recruiter_id, fingerprint(study, recruiter_id)
    sql.insert(person)
    sql.append(Consent(participant=person, version=study.consent_version))
    return person


@transaction.atomic
def renew_consent(*, participant: Participant) -> None:
    participant.consent_version = version = participant.study.consent_version
    sql.update(participant, "consent_version")
    Consent.objects.get_or_create(participant=participant, version=version)


@sql.Prepared
def assignments_of(participant: int) -> QuerySet[Assignment]:
    return Assignment.objects.filter(participant=participant).order_by("-pk")


def assignment_as(participant: Participant, role: str) -> Assignment | None:
    return next((own for own in assignments_of(participant.pk) if own.role == role), None)


def known_as(study: Study, recruiter_id: str) -> Participant | None:
    if person := _with_fingerprint.first(fingerprint(study, recruiter_id)):
        person.study = study
    return person


@sql.Prepared
def _with_fingerprint(mark: str) -> QuerySet[Participant]:
    return Participant.objects.filter(fingerprint=mark).exclude(fingerprint="")  # as its index


@sql.Prepared
def posting_with(study: int, key: str) -> QuerySet[Posting]:
    return Posting.objects.filter(study=study, key=key)


def admit_volunteer(*, participant: Participant, role: str) -> Assignment:
    assignment = _new_assignment(participant, role, participant.study.terms(role), timezone.now())
    try:
        with transaction.atomic():
            sql.insert(assignment)
    except IntegrityError:  # two tabs at once
        return participant.assignments.get(role=role)
    return assignment


def require_place(posting: Posting, visitor: Visitor) -> None:
    """A first look, without locks."""
    study = posting.study
    _require_place(posting, budget.budget_of(study), study, visitor)


def _require_place(posting: Posting, totals: Budget, study: Study, visitor: Visitor) -> None:
    if visitor.submission_id:  # the recruiter gave them a place before any pause reached it
        recruiting = study.hands_out_work and posting.state != Posting.State.CLOSED
    else:
        recruiting = study.admits and posting.state == Posting.State.ACTIVE
    affordable = study.cap - totals.committed(study) >= study.place_cost(posting.terms)
    if not (recruiting and affordable and places_left(posting)):
        raise Refused(FULL, reason="full")


def places_left(posting: Posting) -> int:
    return max(0, posting.places - posting.places_held)


@transaction.atomic
def admit(*, posting: Posting, visitor: Visitor, arrived_at: datetime) -> Assignment:
    """Enrol the visitor if need be, and reserve all that they can earn. A repeat resumes."""
    totals, study = budget.lock_budget(posting.study_id)
    person = known_as(study, visitor.recruiter_id)
    if person and (own := resumed(person, posting, visitor)):
        return own
    _require_place(posting_row(posting.pk)[0], totals, study, visitor)
    budget.reserve(totals, study, claim=posting.terms.claim)
    if person is None:  # under the version of the consent that the caller showed
        person = enrol(study=posting.study, recruiter_id=visitor.recruiter_id)
    elif not person.recruiter_id:  # erased after their other role
        person.recruiter_id = visitor.recruiter_id
        sql.update(person, "recruiter_id")
    assignment = _new_assignment(person, posting.role, posting.terms, arrived_at)
    assignment.posting, assignment.submission_id = posting, visitor.submission_id
    note_activity(assignment)  # the time that the consent took
    assignment.submission = Submission.ACTIVE if visitor.submission_id else ""
    sql.insert(assignment)
    sql.add(Posting, posting.pk, {"places_held": 1})
    return assignment


def resumed(person: Participant, posting: Posting, visitor: Visitor) -> Assignment | None:
    """The work that this person already has here, if any. Nobody takes a role twice."""
    own = assignment_as(person, posting.role)
    if own is None and person.may_work:
        return None
    if own and own.posting_id == posting.pk and own.submission_id in ("", visitor.submission_id):
        return own
    raise Refused("You have already taken part in this study.", reason="full")


def _new_assignment(person: Participant, role: str, terms: Terms, began: datetime) -> Assignment:
    return Assignment(
        study=person.study,
        participant=person,
        role=role,
        fixed_terms=asdict(terms),
        protocol_version=person.study.protocol_version,
        started_at=began,
        seen_at=began,
        base_left=terms.reward,
        bonus_left=terms.most_bonus,
    )
