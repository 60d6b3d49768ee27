from typing import Any

from django.contrib import admin, messages
from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import URLPattern, reverse

from crowd.errors import Refused
from crowd.models import Participant, Study
from game.queues import backlog, in_game
from game.selectors import guess_accuracy
from stories.models import Story
from stories.selectors import tally_of
from webapp.console.base import ConsoleAdmin, public_url
from webapp.review.releasing import make_screened_release
from webapp.stafflog import log_action

STUDIES_ON_DASHBOARD = 12


def totals(study: Study) -> dict[str, Any]:
    tally = tally_of(study)
    story_target = max(study.target_stories, tally.stories)
    return {
        "study": study,
        "tally": tally,
        "story_target": story_target,
        "expression_target": story_target * study.expressions_per_story,
    }


def dashboard(request: HttpRequest, context: dict[str, Any]) -> dict[str, Any]:
    if request.user.has_perm("crowd.view_study"):
        context["studies"] = map(totals, Study.objects.order_by("-pk")[:STUDIES_ON_DASHBOARD])
    return context


@admin.register(Study)
class StudyAdmin(ConsoleAdmin):
    list_display = ["title", "slug", "origin", "status", "story_count", "verified"]
    list_select_related = ["tally"]
    search_fields = ["title", "slug"]
    change_form_outer_before_template = "console/study.html"
    writing = ["target_stories", "stories_per_writer", "min_words", "max_words"]
    game = ["expressions_per_story", "max_story_words", "stories_per_game", "skips_per_game"]
    pace = ["lobby_seconds", "patience_seconds", "turn_seconds", "backlog_limit"]
    rechecks = ["recheck_share", "check_share", "hidden_share", "screen_players"]
    fieldsets = [
        (None, {"fields": ["title", "slug", "origin", "consent_text"]}),
        ("Writing", {"fields": writing}),
        ("Game", {"fields": game}),
        ("Waiting and rechecks", {"fields": pace + rechecks, "classes": ["collapse"]}),
    ]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("crowd.add_study")

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perm("crowd.change_study")

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["slug", "origin"] if obj else []

    def get_prepopulated_fields(self, request: HttpRequest, obj: Any = None) -> dict[str, Any]:
        return {} if obj else {"slug": ["title"]}

    def response_post_save_add(self, request: HttpRequest, obj: Study) -> HttpResponse:
        return redirect("admin:crowd_study_change", obj.pk)  # where its links are

    def render_change_form(self, request: HttpRequest, context: Any, **kwargs: Any) -> HttpResponse:
        if study := kwargs.get("obj"):
            pages = {"Write or play": "home", "Write": "write", "Play": "play"}
            context["links"] = {
                label: public_url(request, reverse(page, args=[study.link_key]))
                for label, page in pages.items()
            }
            context |= self._progress(study)
        return super().render_change_form(request, context, **kwargs)

    def object_urls(self) -> list[URLPattern]:
        return [
            self.object_url("GET", self.progress, "crowd.view_study"),
            self.object_url("POST", self.release, "releases.add_release"),
        ]

    def progress(self, request: HttpRequest, study: Study) -> HttpResponse:
        return render(request, "console/study_progress.html", self._progress(study))

    def release(self, request: HttpRequest, study: Study) -> HttpResponse:
        try:
            release = make_screened_release(study=study)
            log_action(request, release, "Released.")
            return redirect("admin:releases_release_change", release.pk)
        except Refused as refused:
            messages.error(request, str(refused))
            return redirect("admin:crowd_study_change", study.pk)

    @admin.display(description="Stories")
    def story_count(self, study: Study) -> int:
        return study.tally.stories

    @admin.display(description="Verified expressions")
    def verified(self, study: Study) -> int:
        return study.tally.verified

    def _progress(self, study: Study) -> dict[str, Any]:
        return totals(study) | {
            "participants": study.participants.count(),
            "online": in_game(study.pk).count(),
            "backlog": backlog(study.pk).count(),
            "reported": study.stories.filter(status=Story.Status.REPORTED).count(),
            "accuracy": guess_accuracy(study),
        }


@admin.register(Participant)
class ParticipantAdmin(ConsoleAdmin):
    list_display = ["pseudonym", "study", "completion_code", "written", "played", "consented_at"]
    fields = readonly_fields = list_display
    list_filter = ["study"]
    list_select_related = ["study", "player"]
    search_fields = ["=pseudonym", "=completion_code"]
    search_help_text = "Find a completion code"
    ordering = ["-pk"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Participant]:
        return super().get_queryset(request).annotate(written=Count("stories"))

    @admin.display(description="Stories written")
    def written(self, participant: Any) -> int:
        return participant.written

    @admin.display(description="Stories played")
    def played(self, participant: Participant) -> int:
        return participant.player.stories_done
