"""Searches and filters that the console and the API share."""

from typing import Any

from django.db.models import F, Q, QuerySet
from django_filters import rest_framework as filters

from crowd.admission import known_as
from crowd.models import Enquiry, Entry, Participant, Study
from webapp.console.filters import by_time

SEE_IDS = "crowd.see_recruiter_id"


def find_people(people: QuerySet[Participant], term: str, user: Any) -> QuerySet[Participant]:
    """A code or an id ties a pseudonym to a person, so only admins can search by those."""
    term = term.strip()
    match = Q(pseudonym=term.upper())
    if user.has_perm(SEE_IDS):
        known = (known_as(study, term) for study in Study.objects.all())
        match |= Q(completion_code=term.upper()) | Q(pk__in=[p.pk for p in known if p])
    return people.filter(match)


def enquiries_by_urgency() -> QuerySet[Enquiry]:
    enquiries = Enquiry.objects.select_related("participant__study", "answered_by")
    return enquiries.order_by(F("answered_at").desc(nulls_first=True), "due_at", "pk")


def ledger() -> QuerySet[Entry]:
    return Entry.objects.annotate(
        participant=F("assignment__participant__pseudonym"), role=F("assignment__role")
    ).order_by("-pk")


class PeopleFilter(filters.FilterSet):
    study = filters.CharFilter("study__slug")
    search = filters.CharFilter(
        method="find", help_text="A pseudonym or, for admins, a completion code or recruiter's id."
    )
    standing = filters.ChoiceFilter(choices=Participant.Standing.choices, empty_label="Any")

    def find(self, people: QuerySet[Participant], name: str, term: str) -> QuerySet[Participant]:
        return find_people(people, term, self.request.user)


class LedgerFilter(filters.FilterSet):
    study = filters.CharFilter("study__slug")
    kind = filters.ChoiceFilter(choices=Entry.Kind.choices, empty_label="Any")
    participant = filters.CharFilter("assignment__participant__pseudonym", label="Pseudonym")
    since = by_time("created_at", "gte", label="From")
    until = by_time("created_at", "lt", label="Before")
