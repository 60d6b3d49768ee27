from dataclasses import asdict
from typing import Any, cast

from django.contrib.auth.models import User
from django.db import transaction
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from crowd.models import Participant
from stories.models import Story
from webapp.api.common import NameField
from webapp.review import decisions
from webapp.review.cases import case_to_review
from webapp.review.exhibits import exhibits
from webapp.review.models import MAX_REASON_CHARACTERS, Case, Decision, Finding
from webapp.review.reasons import default_reason
from webapp.review.selectors import CaseFilter, reviewable_cases
from webapp.stafflog import log_action

MOST_CASES_AT_ONCE = 100


class FindingSerializer(serializers.ModelSerializer):
    class Meta:
        model = Finding
        fields = ["kind", "summary", "weight", "holds", "found_at"]


class CaseSerializer(serializers.ModelSerializer):
    study = serializers.CharField(source="study.slug")
    findings = FindingSerializer(many=True)
    default_reason = serializers.SerializerMethodField()

    class Meta:
        model = Case
        fields = [
            *("id", "version", "study", "story", "participant", "state", "severity"),
            *("findings", "reason", "default_reason", "decision"),
        ]

    def get_default_reason(self, case: Case) -> str:
        return default_reason(case)


class CaseDetailSerializer(CaseSerializer):
    exhibits = serializers.SerializerMethodField(
        help_text="The texts with their `marks` and `shared` runs (start and end, in code "
        "points), the nearest earlier story, the typing record, reliability, clues and guesses."
    )

    class Meta(CaseSerializer.Meta):
        fields = [*CaseSerializer.Meta.fields, "exhibits"]

    def get_exhibits(self, case: Case) -> dict[str, Any]:
        return asdict(exhibits(case))


class SubjectSerializer(serializers.Serializer):
    story = serializers.PrimaryKeyRelatedField(queryset=Story.objects.all(), required=False)
    participant = NameField("pseudonym", queryset=Participant.objects.all(), required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if len(attrs) != 1:
            raise serializers.ValidationError("Give a story's id or a participant's pseudonym.")
        return attrs


class CaseViewSet(viewsets.ReadOnlyModelViewSet):
    """Stories and participants under review, worst first. The queue is `?state=open`."""

    queryset = reviewable_cases()
    filterset_class = CaseFilter

    def get_serializer_class(self) -> type[CaseSerializer]:
        return CaseSerializer if self.action == "list" else CaseDetailSerializer

    @extend_schema(request=SubjectSerializer, responses={200: CaseDetailSerializer})
    def create(self, request: Request) -> Response:
        """The case of any story or participant, flagged or not, so that it can be decided."""
        form = SubjectSerializer(data=request.data)
        form.is_valid(raise_exception=True)
        [subject] = form.validated_data.values()
        return Response(self.get_serializer(case_to_review(subject)).data)


class SeenCaseSerializer(serializers.Serializer):
    id = serializers.IntegerField(min_value=1, max_value=2**63 - 1)
    version = serializers.IntegerField(help_text="As you saw it. A later one is refused with 409.")


class VerdictSerializer(serializers.Serializer):
    verdict = serializers.ChoiceField(Decision.Verdict.choices)
    cases = serializers.ListField(
        child=SeenCaseSerializer(), min_length=1, max_length=MOST_CASES_AT_ONCE
    )
    reason = serializers.CharField(
        max_length=MAX_REASON_CHARACTERS,
        allow_blank=True,
        default="",
        help_text="The worker may be shown it. Without one, each case gets its `default_reason`.",
    )


class DecisionSerializer(serializers.ModelSerializer):
    made_by = serializers.CharField(source="made_by.username")
    cases = serializers.SerializerMethodField()

    class Meta:
        model = Decision
        fields = ["id", "verdict", "cases", "made_by", "made_at", "undone_at"]

    def get_cases(self, decision: Decision) -> list[int]:
        return sorted(map(int, decision.changes))


class DecisionViewSet(viewsets.ReadOnlyModelViewSet):
    """Reviewers' decisions, newest first."""

    queryset = Decision.objects.select_related("made_by").order_by("-pk")
    serializer_class = DecisionSerializer

    @extend_schema(request=VerdictSerializer, responses={201: DecisionSerializer})
    @transaction.atomic
    def create(self, request: Request) -> Response:
        """Keep or exclude some cases: all of them, or none."""
        form = VerdictSerializer(data=request.data)
        form.is_valid(raise_exception=True)
        given = form.validated_data
        decision = decisions.decide(
            versions={case["id"]: case["version"] for case in given["cases"]},
            verdict=given["verdict"],
            reason=given["reason"],
            by=cast(User, request.user),
        )
        return self._logged(decision, f"Decision {decision.pk}", status.HTTP_201_CREATED)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    @transaction.atomic
    def undo(self, request: Request, pk: str) -> Response:
        """Put back exactly what was there before, unless something has changed since."""
        decision = decisions.undo(decision_id=self.get_object().pk)
        return self._logged(decision, f"Undid decision {decision.pk}", status.HTTP_200_OK)

    def _logged(self, decision: Decision, what: str, code: int) -> Response:
        cases = Case.objects.filter(pk__in=decision.changes).select_related("story", "participant")
        for case in cases:
            log_action(self.request, case.subject, f"{what}: now {case.state}.")
        return Response(self.get_serializer(decision).data, code)
