from django.http import FileResponse
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from modelserver.jobs.models import Job
from modelserver.jobs.services import cancel_job, start_job
from releases.api import returns_zip, zip_download


class JobSummarySerializer(serializers.ModelSerializer):
    class Meta:
        model = Job
        read_only_fields = [
            *("id", "status", "progress", "accuracy", "results", "error"),
            *("created_at", "finished_at"),
        ]
        fields = [*read_only_fields, "release", "model", "epochs", "seed"]


class JobSerializer(JobSummarySerializer):
    log = serializers.CharField(read_only=True)

    class Meta(JobSummarySerializer.Meta):
        fields = [*JobSummarySerializer.Meta.fields, "log"]


class JobViewSet(mixins.CreateModelMixin, viewsets.ReadOnlyModelViewSet):
    """Training jobs. Create one, then poll it for its progress, log and accuracy."""

    queryset = Job.objects.all()

    def get_serializer_class(self) -> type[JobSummarySerializer]:
        return JobSummarySerializer if self.action == "list" else JobSerializer

    def perform_create(self, serializer: serializers.BaseSerializer) -> None:
        job = Job(created_by_id=self.request.user.pk, **serializer.validated_data)
        serializer.instance = start_job(job=job)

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
