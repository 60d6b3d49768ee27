from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from crowd.models import Study
from modelserver.jobs.models import Job
from modelserver.jobs.published.models import PublishedModel
from webapp.api.common import Acting, NameField, route
from webapp.published import actions


class PublishedModelSerializer(serializers.ModelSerializer):
    job = serializers.PrimaryKeyRelatedField(
        queryset=Job.objects.all(), pk_field=serializers.IntegerField()
    )
    studies = NameField(
        slug_field="slug",
        queryset=Study.objects.all(),
        many=True,
        help_text="The short names of the studies that it guesses for.",
    )

    class Meta:
        model = PublishedModel
        read_only_fields = ["id", "name", "trained_on", "is_live", "published_at", "problem"]
        fields = [*read_only_fields, "job", "studies", "is_public"]


class PublishedModelViewSet(mixins.CreateModelMixin, Acting):
    """Runs that are or were in service, the latest first.

    A POST publishes a succeeded job's run in place of the live one. For the live job, it sets
    the studies and `is_public` anew.
    """

    queryset = PublishedModel.objects.prefetch_related("studies")
    serializer_class = PublishedModelSerializer

    def perform_create(self, serializer: serializers.BaseSerializer) -> None:
        given = {"is_public": False, **serializer.validated_data}
        serializer.instance = actions.publish(self.request, **given)

    @extend_schema(request=None)
    @route("post", "published.change_publishedmodel")
    def withdraw(self, request: Request, pk: str) -> Response:
        """Stop its guessing and scoring. Its guesses stay."""
        return self.act(actions.withdraw)
