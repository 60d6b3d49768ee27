from io import BytesIO
from typing import IO

from django.http import FileResponse, Http404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from modelserver.jobs import serializers
from modelserver.jobs.comparison import compare_jobs, comparison_page, find_jobs
from modelserver.jobs.models import Job
from modelserver.jobs.services import cancel_job, start_jobs
from releases.api import returns_zip, zip_download

returns_html = extend_schema(responses={(200, "text/html"): OpenApiTypes.BINARY})
takes_jobs = extend_schema(parameters=[serializers.ChosenSerializer])


def report_file(job: Job, *, as_attachment: bool) -> FileResponse:
    if not job.report_page:
        raise Http404("This job has no report.")
    return _html_file(job.report_page.open("rb"), f"job-{job.pk}-report", as_attachment)


def comparison_file(jobs: list[Job], *, as_attachment: bool) -> FileResponse:
    return _html_file(BytesIO(comparison_page(jobs).encode()), "comparison", as_attachment)


def _html_file(file: IO[bytes], name: str, as_attachment: bool) -> FileResponse:
    kind = "text/html; charset=utf-8"
    return FileResponse(
        file, as_attachment=as_attachment, filename=f"{name}.html", content_type=kind
    )


class JobViewSet(mixins.CreateModelMixin, viewsets.ReadOnlyModelViewSet):
    """Training jobs. Create one, then poll it for its progress, log and accuracy."""

    queryset = Job.objects.prefetch_related("pretrain")

    def get_serializer_class(self) -> type[serializers.JobSummarySerializer]:
        own = {"list": serializers.JobSummarySerializer, "grid": serializers.GridSerializer}
        return own.get(self.action, serializers.JobSerializer)

    def perform_create(self, serializer: BaseSerializer) -> None:
        asked = serializer.validated_data
        asked |= {name: [asked[name]] for name in Job.VARIED if name in asked}
        [serializer.instance] = start_jobs(created_by_id=self.request.user.pk, **asked)

    @extend_schema(responses={201: serializers.StartedSerializer})
    @action(detail=False, methods=["post"])
    def grid(self, request: Request) -> Response:
        """Start a job for each combination of the listed values."""
        asked = self.get_serializer(data=request.data)
        asked.is_valid(raise_exception=True)
        jobs = start_jobs(created_by_id=request.user.pk, **asked.validated_data)
        return Response(serializers.StartedSerializer({"jobs": jobs}).data, status.HTTP_201_CREATED)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, pk: str) -> Response:
        """Stop a queued or running job. A finished one stays as it is."""
        cancel_job(job_id=self.get_object().pk)
        return self.retrieve(request)

    @returns_zip
    @action(detail=True)
    def download(self, request: Request, pk: str) -> FileResponse:
        """The trained run, for `epithet evaluate`, as a zip file."""
        return zip_download(self.get_object().run, f"job-{pk}")

    @returns_html
    @action(detail=True)
    def report(self, request: Request, pk: str) -> FileResponse:
        """The run's report, as one HTML file."""
        return report_file(self.get_object(), as_attachment=True)

    @takes_jobs
    @extend_schema(responses=serializers.ComparisonSerializer)
    @action(detail=False)
    def compare(self, request: Request) -> Response:
        """Jobs side by side, with the mean and spread of each setting's seeds."""
        jobs = self._chosen()
        comparison = {"settings": compare_jobs(jobs), "jobs": jobs}
        return Response(serializers.ComparisonSerializer(comparison).data)

    @takes_jobs
    @returns_html
    @action(detail=False, url_path="compare-reports")
    def compare_reports(self, request: Request) -> FileResponse:
        """Their reports side by side, as one HTML file."""
        return comparison_file(self._chosen(), as_attachment=True)

    def _chosen(self) -> list[Job]:
        chosen = serializers.ChosenSerializer(data=self.request.query_params)
        chosen.is_valid(raise_exception=True)
        return find_jobs(chosen.validated_data["job"])
