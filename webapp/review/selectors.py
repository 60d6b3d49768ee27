from django.db.models import Exists, OuterRef, Q, QuerySet
from django_filters import rest_framework as filters

from crowd.models import Participant, Study
from webapp.console.filters import by_id
from webapp.review.evidence.signs import Kind
from webapp.review.models import KINDS, Case, Finding

ABOUT_THE_WRITING = [
    *(Kind.PERSONAL, Kind.SLUR, Kind.OFFENSIVE),
    *(Kind.COPY, Kind.PASTED, Kind.MACHINE, Kind.TYPING),
]


def reviewable_cases() -> QuerySet[Case]:
    """Worst first. What is withdrawn is past reviewing."""
    cases = Case.objects.select_related("study", "story__writer", "participant")
    for status in ("story__status", "story__writer__standing", "participant__standing"):
        cases = cases.exclude(**{status: "withdrawn"})
    return cases.prefetch_related("findings")


def open_cases(study: Study) -> QuerySet[Case]:
    return reviewable_cases().filter(study=study, state=Case.State.OPEN)


class CaseFilter(filters.FilterSet):
    study = filters.ModelChoiceFilter(
        queryset=Study.objects.order_by("-pk"), to_field_name="slug", empty_label="All studies"
    )
    kind = filters.ChoiceFilter(
        choices=KINDS, method="with_finding", label="Evidence", empty_label="Any evidence"
    )
    state = filters.ChoiceFilter(choices=Case.State.choices, empty_label="Any state")
    id = by_id()

    def with_finding(self, cases: QuerySet[Case], name: str, kind: str) -> QuerySet[Case]:
        return cases.filter(Exists(Finding.objects.filter(case=OuterRef("pk"), kind=kind)))


def flagged_writers(study: Study) -> QuerySet[Participant]:
    """Those with evidence against their writing, on a story that no reviewer has kept."""
    findings = Finding.objects.filter(case__study=study, kind__in=ABOUT_THE_WRITING)
    findings = findings.exclude(case__state=Case.State.KEPT)
    return study.participants.filter(pk__in=findings.values("case__story__writer"))


def decisions_about(participant: Participant) -> QuerySet[Case]:
    """The exclusions in force. Each has a `reason`, a `decision`, and a `story` or else None."""
    cases = reviewable_cases().filter(Q(participant=participant) | Q(story__writer=participant))
    cases = cases.filter(state=Case.State.EXCLUDED).exclude(decision=None)
    return cases.select_related("decision").order_by("-decision", "pk")
