from django.db.models.fields.files import FieldFile
from django.http import FileResponse, Http404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request

from releases.models import Release

returns_zip = extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})


def zip_download(archive: FieldFile, name: str) -> FileResponse:
    if not archive:
        raise Http404("There is nothing to download yet.")
    return FileResponse(archive.open("rb"), as_attachment=True, filename=f"{name}.zip")


class ReleaseSerializer(serializers.ModelSerializer):
    study = serializers.CharField(source="study.slug")
    origin = serializers.CharField(source="study.origin")

    class Meta:
        model = Release
        fields = [
            *("id", "study", "origin", "version", "created_at"),
            *("stories", "expressions", "contents", "sha256"),
        ]


class ReleaseViewSet(viewsets.ReadOnlyModelViewSet):
    """Frozen data sets, newest first."""

    queryset = Release.objects.select_related("study")
    serializer_class = ReleaseSerializer

    @returns_zip
    @action(detail=True)
    def download(self, request: Request, pk: str) -> FileResponse:
        """The release as a zip file."""
        release = self.get_object()
        return zip_download(release.archive, str(release))
