"""Releases, and the training jobs on them."""

from typing import Any

from django.contrib import admin
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import URLPattern
from unfold.decorators import display

from crowd.models import Participant
from modelserver.jobs.models import Job
from modelserver.jobs.services import cancel_job, start_job
from releases.api import zip_download
from releases.models import Release
from webapp.console.base import ConsoleAdmin
from webapp.stafflog import log_action

STATUS_COLOURS = {"succeeded": "success", "failed": "danger", "running": "info"}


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


@admin.register(Job)
class JobAdmin(ConsoleAdmin):
    list_display = ["__str__", "release", "model", "state", "test_accuracy", "created_at"]
    list_select_related = ["release__study"]
    change_form_outer_before_template = "console/job.html"

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("jobs.add_job")

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return [
            "release",
            "model",
            "epochs",
            "seed",
            *(["created_by", "created_at"] if obj else []),
        ]

    def save_model(self, request: HttpRequest, obj: Job, form: Any, change: bool) -> None:
        obj.created_by_id = request.user.pk
        start_job(job=obj)

    def render_change_form(self, request: HttpRequest, context: Any, **kwargs: Any) -> HttpResponse:
        context |= {"show_save_and_add_another": False, "show_save_and_continue": False}
        return super().render_change_form(request, context, **kwargs)

    def response_post_save_add(self, request: HttpRequest, obj: Job) -> HttpResponse:
        return redirect("admin:jobs_job_change", obj.pk)

    def object_urls(self) -> list[URLPattern]:
        return [
            self.object_url("GET", self.progress, "jobs.view_job"),
            self.object_url("GET", self.download, "jobs.view_job"),
            self.object_url("POST", self.cancel, "jobs.add_job"),
        ]

    def progress(self, request: HttpRequest, job: Job) -> HttpResponse:
        return render(request, "console/job.html", {"original": job})

    def download(self, request: HttpRequest, job: Job) -> FileResponse:
        response = zip_download(job.run, f"job-{job.pk}")
        log_action(request, job, "Downloaded.")
        return response

    def cancel(self, request: HttpRequest, job: Job) -> HttpResponse:
        cancel_job(job_id=job.pk)
        log_action(request, job, "Asked to cancel.")
        return redirect("admin:jobs_job_change", job.pk)

    @display(description="Status", label=STATUS_COLOURS)
    def state(self, job: Job) -> str:
        return job.status

    @admin.display(description="Test accuracy", ordering="accuracy")
    def test_accuracy(self, job: Job) -> str | None:
        return None if job.accuracy is None else f"{job.accuracy:.1%}"
