"""Participants of all studies, and each one's page."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet, Sum
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern

from crowd.models import Assignment, Enquiry, Entry, Participant
from crowd.models.money import SPENT
from webapp.console import people
from webapp.console.base import ConsoleAdmin
from webapp.console.lists import SEE_IDS, enquiries_by_urgency, find_people
from webapp.review.players import estimates
from webapp.work.withdrawal import releases_holding


@admin.register(Participant)
class ParticipantAdmin(ConsoleAdmin):
    list_display = fields = ["pseudonym", "study", "standing", "consented_at"]
    list_filter = ["study", "standing"]
    list_select_related = ["study"]
    search_fields = ["pseudonym"]
    ordering = ["-pk"]
    change_form_template = "console/participant.html"

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Participant], search_term: str
    ) -> tuple[QuerySet[Participant], bool]:
        return find_people(queryset, search_term, request.user) if search_term else queryset, False

    def render_change_form(self, request: HttpRequest, context: Any, **kwargs: Any) -> HttpResponse:
        person = kwargs["obj"]
        entries = Entry.objects.filter(assignment__participant=person).exclude(kind__in=SPENT)
        sums = dict(entries.values_list("kind").annotate(Sum("amount")))
        context |= {
            "person": person,
            "study": person.study,
            "currency": person.study.currency,
            "earnings": [(kind.label, sums[kind]) for kind in Entry.Kind if kind in sums],
            "estimates": estimates(person.pk),
            "releases": releases_holding(person),
            "enquiries": enquiries_by_urgency().filter(participant=person),
        }
        return super().render_change_form(request, context, **kwargs)

    def object_urls(self) -> list[URLPattern]:
        return [
            self.object_url("GET", people.recruiter_id, SEE_IDS),
            self.object_url("GET POST", people.withdraw, "crowd.change_participant"),
            self.object_url("GET POST", people.erase, "crowd.change_participant"),
            self.object_url("GET POST", people.award, "crowd.add_entry", Assignment),
            self.object_url("GET POST", people.answer, "crowd.change_enquiry", Enquiry),
        ]
