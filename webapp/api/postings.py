from typing import Any

from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from crowd.models import Posting
from webapp.api.common import AcceptedCostSerializer, Acting, given, route, study_field
from webapp.api.study_figures import PayTermsSerializer
from webapp.console import actions, figures


class PostingSerializer(serializers.ModelSerializer):
    study = study_field()
    terms = PayTermsSerializer(read_only=True)
    link = serializers.CharField(read_only=True, help_text="The entry link, for another site.")
    places_taken = serializers.SerializerMethodField()
    cost = serializers.SerializerMethodField(help_text="The most that its places cost, in all.")
    recruiter_page = serializers.SerializerMethodField()

    class Meta:
        model = Posting
        fields = [
            *("id", "study", "role", "state", "terms", "cost", "created_at"),
            *("places", "places_offered", "places_taken", "strays", "hold_up", "problem"),
            *("link", "signed_links", "completion_code", "completion_url"),
            *("remote_id", "remote_status", "recruiter_page"),
        ]

    def get_places_taken(self, posting: Posting) -> int:
        return figures.places_taken(posting)

    def get_cost(self, posting: Posting) -> int:
        return figures.cost_of(posting)

    def get_recruiter_page(self, posting: Posting) -> str:
        return figures.recruiter_page(posting)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        apply = ["study", "role", *actions.posting_fields(attrs["study"])]
        if others := [field for field, value in attrs.items() if value and field not in apply]:
            raise serializers.ValidationError(dict.fromkeys(others, "Not for this recruiter."))
        return attrs

    def create(self, validated_data: dict[str, Any]) -> Posting:
        return actions.draft_posting(self.context["request"], Posting(**validated_data))


class NewStateSerializer(AcceptedCostSerializer):
    state = serializers.ChoiceField(Posting.State.choices)


class PlacesSerializer(serializers.ModelSerializer):
    class Meta:
        model = Posting
        fields = ["places"]
        extra_kwargs = {"places": {"required": True}}


class PostingFilter(filters.FilterSet):
    study = filters.CharFilter("study__slug")

    class Meta:
        model = Posting
        fields = ["role", "state"]


class PostingViewSet(mixins.CreateModelMixin, Acting):
    """Calls for writers or players, newest first. A new one is a draft."""

    queryset = Posting.objects.select_related("study").order_by("-pk")
    serializer_class = PostingSerializer
    filterset_class = PostingFilter

    @extend_schema(request=NewStateSerializer)
    @route("post", "crowd.change_posting")
    def state(self, request: Request, pk: str) -> Response:
        """Publish or resume (`active`), pause or close it. To publish on Prolific itself, send
        its `cost` as `accepted_cost`."""
        return self.act(actions.set_posting_state, **given(request.data, NewStateSerializer))

    @extend_schema(request=PlacesSerializer)
    @route("post", "crowd.change_posting")
    def places(self, request: Request, pk: str) -> Response:
        """Set the number of places in all."""
        return self.act(actions.set_places, **given(request.data, PlacesSerializer))
