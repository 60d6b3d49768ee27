"""Participants, their assignments and their enquiries. Money is in minor units of `currency`."""

from dataclasses import asdict
from typing import Any

from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework_dataclasses.serializers import DataclassSerializer

from crowd.models import Assignment, Consent, Enquiry, Participant
from crowd.models.fields import MOST_MONEY
from webapp.api.common import Acting, given, route
from webapp.api.study_figures import PayTermsSerializer
from webapp.console import actions, lists
from webapp.console.filters import by_id
from webapp.review.players import Estimate, estimates
from webapp.work.withdrawal import releases_holding


class ConsentSerializer(serializers.ModelSerializer):
    class Meta:
        model = Consent
        fields = ["version", "given_at"]


class SkillSerializer(DataclassSerializer):
    """The hit rate with a perfect partner, from `low` to `high` with 90% belief."""

    class Meta:
        dataclass = Estimate
        ref_name = "Skill"


class ParticipantSerializer(serializers.ModelSerializer):
    study = serializers.CharField(source="study.slug")

    class Meta:
        model = Participant
        fields = ["id", "pseudonym", "study", "standing", "consented_at", "erasure_asked"]


class ParticipantDetailSerializer(ParticipantSerializer):
    consents = ConsentSerializer(many=True)
    reliability = serializers.SerializerMethodField()
    releases = serializers.SerializerMethodField(help_text="Those that hold their work.")

    class Meta(ParticipantSerializer.Meta):
        fields = [*ParticipantSerializer.Meta.fields, "consents", "reliability", "releases"]

    @extend_schema_field(SkillSerializer(many=True))
    def get_reliability(self, person: Participant) -> list[dict[str, Any]]:
        return [asdict(estimate) for estimate in estimates(person.pk)]

    def get_releases(self, person: Participant) -> list[int]:
        return [release.pk for release in releases_holding(person)]


class IdentitySerializer(serializers.Serializer):
    recruiter_id = serializers.CharField(help_text="Empty once erased, and for volunteers.")
    completion_code = serializers.CharField()


class ParticipantViewSet(Acting):
    """Participants, newest first, by pseudonym."""

    queryset = Participant.objects.select_related("study").order_by("-pk")
    filterset_class = lists.PeopleFilter
    lookup_field = "pseudonym"

    def get_serializer_class(self) -> type[ParticipantSerializer]:
        return ParticipantSerializer if self.action == "list" else ParticipantDetailSerializer

    @extend_schema(responses=IdentitySerializer)
    @route("get", lists.SEE_IDS)
    def recruiter_id(self, request: Request, pseudonym: str) -> Response:
        """Their id with the recruiter. Reading it goes into the audit log."""
        person = self.get_object()
        found = actions.read_recruiter_id(request, person)
        return Response({"recruiter_id": found, "completion_code": person.completion_code})

    @extend_schema(request=None)
    @route("post", "crowd.change_participant")
    def withdraw(self, request: Request, pseudonym: str) -> Response:
        """Take their work out of play and of later releases, for good. They keep their pay."""
        return self.act(actions.withdraw)

    @extend_schema(request=None)
    @route("post", "crowd.change_participant")
    def erase(self, request: Request, pseudonym: str) -> Response:
        """Erase their recruiter's id, as soon as they are paid and answered."""
        return self.act(actions.erase_id)


class AssignmentSerializer(serializers.ModelSerializer):
    study = serializers.CharField(source="study.slug")
    participant = serializers.CharField(help_text="A pseudonym.")
    terms = PayTermsSerializer()
    currency = serializers.CharField(source="terms.currency")
    owed = serializers.IntegerField()

    class Meta:
        model = Assignment
        fields = [
            *("id", "study", "participant", "posting", "role", "status", "submission"),
            *("protocol_version", "terms", "stories_done", "started_at", "ended_at"),
            *("seconds", "waited", "currency", "earned", "paid", "owed"),
        ]


class AwardSerializer(serializers.Serializer):
    amount = serializers.IntegerField(min_value=1, max_value=MOST_MONEY)
    ref = serializers.SlugField(max_length=40, help_text="Your name for it. A repeat adds nothing.")


class AssignmentFilter(filters.FilterSet):
    study = filters.CharFilter("study__slug")
    participant = filters.CharFilter("participant__pseudonym")
    posting = by_id()

    class Meta:
        model = Assignment
        fields = ["role", "status"]


class AssignmentViewSet(Acting):
    """Each person's job as a writer or a player, with its account. Newest first."""

    queryset = (
        Assignment.objects.select_related("participant").prefetch_related("study").order_by("-pk")
    )
    serializer_class = AssignmentSerializer
    filterset_class = AssignmentFilter

    @extend_schema(request=AwardSerializer)
    @route("post", "crowd.add_entry")
    def award(self, request: Request, pk: str) -> Response:
        """Add extra pay, which the next payout pays."""
        return self.act(actions.award, **given(request.data, AwardSerializer))


class EnquirySerializer(serializers.ModelSerializer):
    study = serializers.CharField(source="participant.study.slug")
    participant = serializers.CharField(help_text="A pseudonym.")
    answered_by = serializers.CharField(allow_null=True)

    class Meta:
        model = Enquiry
        fields = [
            *("id", "study", "participant", "kind", "text", "sent_at", "due_at"),
            *("answer", "answered_at", "answered_by"),
        ]


class AnswerSerializer(serializers.Serializer):
    answer = serializers.CharField(max_length=2000)
    extra_pay = serializers.IntegerField(min_value=0, max_value=MOST_MONEY, default=0)


class EnquiryFilter(filters.FilterSet):
    study = filters.CharFilter("participant__study__slug")
    participant = filters.CharFilter("participant__pseudonym")
    open = filters.BooleanFilter("answered_at", "isnull")


class EnquiryViewSet(Acting):
    """Workers' problems and disputes: open ones first, by due date."""

    queryset = lists.enquiries_by_urgency()
    serializer_class = EnquirySerializer
    filterset_class = EnquiryFilter

    @extend_schema(request=AnswerSerializer)
    @route("post", "crowd.change_enquiry")
    def answer(self, request: Request, pk: str) -> Response:
        """Answer it, once, with extra pay if you wish."""
        return self.act(actions.answer, **given(request.data, AnswerSerializer))
