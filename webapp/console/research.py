"""Releases."""

from typing import Any

from django.contrib import admin
from django.http import FileResponse, HttpRequest, HttpResponse
from django.urls import URLPattern

from crowd.models import Participant
from releases.api import zip_download
from releases.models import Release
from webapp.console.base import ConsoleAdmin
from webapp.stafflog import log_action


@admin.register(Release)
class ReleaseAdmin(ConsoleAdmin):
    list_display = ["__str__", "study__origin", "stories", "expressions", "created_at"]
    list_select_related = ["study"]
    linked_by = ["study__id__exact"]
    fields = readonly_fields = ["created_at", "sha256"]
    change_form_outer_before_template = "console/release.html"

    def render_change_form(self, request: HttpRequest, context: Any, **kwargs: Any) -> HttpResponse:
        gone = kwargs["obj"].contributors.filter(standing=Participant.Standing.WITHDRAWN)
        return super().render_change_form(request, context | {"withdrawn": gone.count()}, **kwargs)

    def object_urls(self) -> list[URLPattern]:
        return [self.object_url("GET", self.download, "releases.view_release")]

    def download(self, request: HttpRequest, release: Release) -> FileResponse:
        response = zip_download(release.archive, str(release))
        log_action(request, release, "Downloaded.")
        return response
