"""Training jobs: starting them, following one, and comparing several."""

from collections.abc import Callable
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html
from django.utils.http import urlencode
from django.views.decorators.http import require_GET
from unfold.decorators import display

from crowd.errors import Refused
from modelserver.jobs.api import comparison_file, report_file
from modelserver.jobs.comparison import compare_jobs, find_jobs
from modelserver.jobs.models import Job
from modelserver.jobs.serializers import ChosenSerializer
from modelserver.jobs.services import MOST_JOBS, cancel_job, start_jobs
from releases.api import zip_download
from webapp.console.base import ConsoleAdmin
from webapp.console.dialogs import posted
from webapp.console.job_forms import StartJobsForm
from webapp.guards import policy
from webapp.stafflog import log_action

STATUS_COLOURS = {"succeeded": "success", "failed": "danger", "running": "info"}


@admin.register(Job)
class JobAdmin(ConsoleAdmin):
    list_display = ["tick", "__str__", "release", "chosen", "state", "test_accuracy", "created_at"]
    list_display_links = ["__str__"]
    list_select_related = ["release__study"]
    list_before_template = "console/job_list.html"
    change_form_outer_before_template = "console/job.html"
    fields = [
        *("release", "release_sha256", "pretrain", "model", "encoder", "left_out", "share"),
        *("epochs", "batch", "seed", "thorough", "code_version", "run_sha256"),
        *("created_by", "created_at"),
    ]
    readonly_fields = fields

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm("jobs.add_job")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Job]:
        return super().get_queryset(request).defer("log", "card")

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        form = StartJobsForm(posted(request), initial={"release": request.GET.get("release")})
        if form.is_valid():
            try:
                jobs = start_jobs(created_by_id=request.user.pk, **form.cleaned_data)
            except Refused as error:
                form.add_error(None, str(error))
            else:
                for job in jobs:
                    log_action(request, job, "Started.")
                if len(jobs) == 1:
                    return redirect("admin:jobs_job_change", jobs[0].pk)
                return redirect(f"{reverse('admin:jobs_job_compare')}?{_query(jobs)}")
        return self._page(request, "job_start", title="Train", form=form, most=MOST_JOBS)

    def object_urls(self) -> list[URLPattern]:
        return [
            self.object_url("GET", self.progress, "jobs.view_job"),
            self.object_url("GET", self.download, "jobs.view_job"),
            self.object_url("GET", self.report, "jobs.view_job"),
            self.object_url("POST", self.cancel, "jobs.add_job"),
            self._chosen_url(self.compare),
            self._chosen_url(self.compare_reports),
        ]

    def progress(self, request: HttpRequest, job: Job) -> HttpResponse:
        response = render(request, "console/job_state.html", {"original": job})
        if not job.is_unfinished:  # the rest of the page has news too
            response["HX-Refresh"] = "true"
        return response

    def download(self, request: HttpRequest, job: Job) -> FileResponse:
        response = zip_download(job.run, f"job-{job.pk}")
        log_action(request, job, "Downloaded.")
        return response

    def report(self, request: HttpRequest, job: Job) -> FileResponse:
        response = report_file(job, as_attachment="download" in request.GET)
        if response.as_attachment:
            log_action(request, job, "Downloaded the report.")
        return _for_a_frame(response)

    def cancel(self, request: HttpRequest, job: Job) -> HttpResponse:
        cancel_job(job_id=job.pk)
        log_action(request, job, "Asked to cancel.")
        return redirect("admin:jobs_job_change", job.pk)

    def compare(self, request: HttpRequest, jobs: list[Job]) -> HttpResponse:
        return self._page(
            request,
            "job_comparison",
            title="Compare jobs",
            jobs=jobs,
            settings=compare_jobs(jobs),
            query=_query(jobs),
            is_unfinished=any(job.is_unfinished for job in jobs),
            has_reports=any(job.report_data for job in jobs),
            releases_differ=len({job.release_id for job in jobs}) > 1,
        )

    def compare_reports(self, request: HttpRequest, jobs: list[Job]) -> FileResponse:
        return _for_a_frame(comparison_file(jobs, as_attachment="download" in request.GET))

    def _chosen_url(self, view: Callable[[HttpRequest, list[Job]], HttpResponseBase]) -> URLPattern:
        """`<view>/?job=1&job=2`."""

        @require_GET
        def guarded(request: HttpRequest) -> HttpResponseBase:
            if not self.has_view_permission(request):
                raise PermissionDenied
            chosen = ChosenSerializer(data=request.GET)
            try:
                if not chosen.is_valid():
                    raise Refused(f"Tick from 1 to {MOST_JOBS} jobs to compare.")
                return view(request, find_jobs(chosen.validated_data["job"]))
            except Refused as error:
                messages.error(request, str(error))
                return redirect("admin:jobs_job_changelist")

        name = view.__name__
        return path(f"{name}/", self.admin_site.admin_view(guarded), name=f"jobs_job_{name}")

    def _page(self, request: HttpRequest, template: str, **context: Any) -> HttpResponse:
        frame = self.admin_site.each_context(request) | {"opts": self.opts}
        return render(request, f"console/{template}.html", frame | context)

    @admin.display(description="Compare")
    def tick(self, job: Job) -> str:
        box = '<input type="checkbox" form="compare" name="job" value="{}" aria-label="Compare {}">'
        return format_html(box, job.pk, job)

    @admin.display(description="Settings")
    def chosen(self, job: Job) -> str:
        return job.summary

    @admin.display(description="Left out")
    def left_out(self, job: Job) -> str:
        return ", ".join(job.without) or "nothing"

    @display(description="Status", label=STATUS_COLOURS)
    def state(self, job: Job) -> str:
        return job.status

    @admin.display(description="Test accuracy", ordering="accuracy")
    def test_accuracy(self, job: Job) -> str | None:
        return None if job.accuracy is None else f"{job.accuracy:.1%}"


def _query(jobs: list[Job]) -> str:
    return urlencode({"job": [job.pk for job in jobs]}, doseq=True)


def _for_a_frame(report: FileResponse) -> FileResponse:
    report[policy.HEADER], report["X-Frame-Options"] = policy.REPORT, "SAMEORIGIN"
    return report
