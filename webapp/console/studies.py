from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, reverse
from django.utils.html import format_html

from crowd.models import Payment, Payout, Posting, Study
from stories.selectors import tally_of
from webapp.console import actions, pay, payouts, people, postings, protocols, running
from webapp.console.base import ConsoleAdmin
from webapp.console.settings_forms import (
    GROUPS,
    MONEY_SETTINGS,
    NEW_STUDY,
    NewStudyForm,
    SettingsForm,
)

STUDIES_ON_OVERVIEW = 12


def totals(study: Study) -> dict[str, Any]:
    tally = tally_of(study)
    story_target = max(study.target_stories, tally.stories)
    return {
        "study": study,
        "tally": tally,
        "story_target": story_target,
        "expression_target": story_target * study.expressions_per_story,
    }


def overview(request: HttpRequest, context: dict[str, Any]) -> dict[str, Any]:
    if request.user.has_perm("crowd.view_study"):
        context["studies"] = map(totals, Study.objects.order_by("-pk")[:STUDIES_ON_OVERVIEW])
    return context


@admin.register(Study)
class StudyAdmin(ConsoleAdmin):
    list_display = ["name", "slug", "origin", "status", "story_count", "verified"]
    list_display_links = None
    list_select_related = ["tally"]
    search_fields = ["title", "slug"]
    change_form_outer_before_template = "console/study.html"

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("crowd.add_study")

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perm("crowd.change_study")

    def get_form(
        self, request: HttpRequest, obj: Any = None, change: bool = False, **kw: Any
    ) -> Any:
        return super().get_form(request, obj, change, form=SettingsForm if obj else NewStudyForm)

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        if obj is None:
            return [(None, {"fields": NEW_STUDY})]
        hidden = [] if request.user.has_perm("crowd.view_entry") else MONEY_SETTINGS
        shown = [(name, fields) for name, fields in GROUPS.items() if fields[0] not in hidden]
        return [(name, {"fields": fields, "classes": ["tab"]}) for name, fields in shown]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["slug", "origin"] if obj else []

    def get_prepopulated_fields(self, request: HttpRequest, obj: Any = None) -> dict[str, Any]:
        return {} if obj else {"slug": ["title"]}

    def save_model(self, request: HttpRequest, obj: Study, form: Any, change: bool) -> None:
        actions.save_settings(request, obj)

    def log_change(self, request: HttpRequest, obj: Study, message: Any) -> Any:
        """`save_settings` has logged it."""

    log_addition = log_change

    def response_post_save_add(self, request: HttpRequest, obj: Study) -> HttpResponse:
        return redirect("admin:crowd_study_recruit", obj.pk)

    def response_post_save_change(self, request: HttpRequest, obj: Study) -> HttpResponse:
        return redirect("admin:crowd_study_change", obj.pk)

    def render_change_form(self, request: HttpRequest, context: Any, **kwargs: Any) -> HttpResponse:
        context |= {"show_save_and_add_another": False, "show_save_and_continue": False}
        return super().render_change_form(request, context, **kwargs)

    def object_urls(self) -> list[URLPattern]:
        url = self.object_url
        return [
            url("POST", running.pause, "crowd.change_study"),
            url("POST", running.resume, "crowd.change_study"),
            url("GET POST", running.close, "crowd.change_study"),
            url("POST", running.release, "releases.add_release"),
            url("POST", running.rehearse, "crowd.add_study"),
            url("POST", running.take_part, "crowd.add_study"),
            url("GET", running.rehearsal, "crowd.add_study"),
            url("GET", protocols.protocols, "crowd.view_protocol"),
            url("GET", postings.recruit, "crowd.view_posting"),
            url("GET POST", postings.post, "crowd.add_posting"),
            url("GET POST", postings.publish, "crowd.change_posting", Posting),
            url("POST", postings.pause, "crowd.change_posting", Posting),
            url("GET POST", postings.places, "crowd.change_posting", Posting),
            url("GET POST", postings.close, "crowd.change_posting", Posting),
            url("GET", pay.pay, "crowd.view_entry"),
            url("GET", pay.ledger, "crowd.view_entry"),
            url("GET", pay.ledger_csv, "crowd.view_entry"),
            url("GET POST", pay.top_up, "crowd.add_entry"),
            url("POST", pay.reconcile, "crowd.add_entry"),
            url("POST", payouts.preview, "crowd.add_payout"),
            url("GET", payouts.lines, "crowd.view_payout", Payout),
            url("POST", payouts.confirm, "crowd.change_payout", Payout),
            url("POST", payouts.cancel, "crowd.change_payout", Payout),
            url("GET", payouts.csv, "crowd.see_recruiter_id", Payout),
            url("GET POST", payouts.mark_paid, "crowd.change_payout", Payout),
            url("GET POST", payouts.not_paid, "crowd.change_payment", Payment),
            url("GET", people.people, "crowd.view_participant"),
            url("GET", people.enquiries, "crowd.view_enquiry"),
            url("GET", people.consents_csv, "crowd.view_consent"),
        ]

    @admin.display(description="Title", ordering="title")
    def name(self, study: Study) -> str:
        link = reverse("dashboard", args=[study.pk])
        return format_html('<a class="text-link" href="{}">{}</a>', link, study)

    @admin.display(description="Stories")
    def story_count(self, study: Study) -> int:
        return study.tally.stories

    @admin.display(description="Verified expressions")
    def verified(self, study: Study) -> int:
        return study.tally.verified
