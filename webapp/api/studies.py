from copy import copy
from dataclasses import asdict
from decimal import Decimal
from typing import Any

from django.core.exceptions import ValidationError
from django.http import StreamingHttpResponse
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers, viewsets
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework_dataclasses.serializers import DataclassSerializer

from crowd.models import Protocol, Study
from crowd.money.fairness import preview_top_up
from crowd.services import study_faults
from releases.api import ReleaseSerializer
from webapp.api import study_figures as shapes
from webapp.api.common import AcceptedCostSerializer, given, returns_csv, route
from webapp.console import actions, figures, protocols, sheets
from webapp.console.settings_forms import GROUPS, MONEY_SETTINGS, defaults_from
from webapp.work.trials import trial_of

SETTINGS = [field for group in GROUPS.values() for field in group]


class StudySerializer(serializers.ModelSerializer):
    """Money is in minor units. Only admins get the recruiter, budget and pay settings."""

    class Meta:
        model = Study
        fields = ["id", "status", "protocol_version", "consent_version", "created_at", *SETTINGS]
        extra_kwargs = {"exchange_rate": {"min_value": Decimal("0.01")}}  # DRF warns of a float

    def to_representation(self, instance: Study) -> dict[str, Any]:
        shown = super().to_representation(instance)
        hidden = [] if self.context["request"].user.has_perm("crowd.view_entry") else MONEY_SETTINGS
        return {field: value for field, value in shown.items() if field not in hidden}

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        study = copy(self.instance) or Study(**defaults_from(attrs))
        for field in ("slug", "origin"):
            if study.pk and attrs.get(field) not in (None, getattr(study, field)):
                raise serializers.ValidationError({field: "It cannot change."})
        vars(study).update(attrs)
        try:
            study.validate_constraints()
        except ValidationError as error:
            raise serializers.ValidationError(error.messages) from None
        if faults := study_faults(study):
            raise serializers.ValidationError(faults)
        return attrs

    def create(self, validated_data: dict[str, Any]) -> Study:
        return self.update(Study(**defaults_from(validated_data)), validated_data)

    def update(self, instance: Study, validated_data: dict[str, Any]) -> Study:
        vars(instance).update(validated_data)
        actions.save_settings(self.context["request"], instance)
        return instance


class NewStatusSerializer(serializers.Serializer):
    status = serializers.ChoiceField(Study.Status.choices)


class StudyViewSet(viewsets.ModelViewSet):
    """Studies, newest first. A change of settings makes a new version of the protocol."""

    queryset = Study.objects.order_by("-pk")
    serializer_class = StudySerializer
    filterset_fields = ["slug", "status", "origin"]
    http_method_names = ["get", "post", "patch", "head", "options"]

    @extend_schema(request=NewStatusSerializer)
    @route("post", "crowd.change_study")
    def status(self, request: Request, pk: str) -> Response:
        """Open, pause or close it. Closing closes every posting for good."""
        study = self.get_object()
        actions.set_status(request, study, **given(request.data, NewStatusSerializer))
        return Response(self.get_serializer(study).data)

    @extend_schema(request=None, responses={201: ReleaseSerializer})
    @route("post", "releases.add_release")
    def release(self, request: Request, pk: str) -> Response:
        """Make a release. If nothing has changed, this is the last one again."""
        release = actions.make_release(request, self.get_object())
        return Response(ReleaseSerializer(release).data, 201)

    @extend_schema(request=None, responses={201: StudySerializer})
    @route("post", "crowd.add_study")
    def rehearse(self, request: Request, pk: str) -> Response:
        """Set bots to work on a new copy of the study, and answer with that copy."""
        return Response(self.get_serializer(actions.rehearse(request, self.get_object())).data, 201)

    @extend_schema(request=None)
    @route("post", "crowd.add_study")
    def take_part(self, request: Request, pk: str) -> Response:
        """Give such a copy people's waits, more work and postings, once its bots have finished."""
        actions.take_part(request, study := self.get_object())
        return Response(self.get_serializer(study).data)

    @extend_schema(responses=shapes.TrialSerializer)
    @route("get", "crowd.add_study")
    def rehearsal(self, request: Request, pk: str) -> Response:
        """How far the bots in such a copy are."""
        if (trial := trial_of(self.get_object())) is None:
            raise NotFound("This study is no copy that `rehearse` made.")
        return Response(asdict(trial))

    @extend_schema(responses=shapes.RecruitingSerializer)
    @route("get", "crowd.view_posting")
    def recruiting(self, request: Request, pk: str) -> Response:
        """An open study's links, or what a posting for each role would offer and still needs."""
        study = self.get_object()
        offers = figures.offers(study) if study.is_recruited else []
        links = figures.open_links(request, study)
        return _reply(shapes.RecruitingSerializer, study, links=links, offers=offers)

    @extend_schema(responses=shapes.FundsSerializer)
    @route("get", "crowd.view_entry")
    def budget(self, request: Request, pk: str) -> Response:
        """Where the money stands."""
        study = self.get_object()
        funds, held = figures.funds(study), figures.held_pay(study)
        return _reply(shapes.FundsSerializer, study, **asdict(funds), held=held)

    @extend_schema(responses=shapes.HourlyPaySerializer)
    @route("get", "crowd.view_entry")
    def hourly_pay(self, request: Request, pk: str) -> Response:
        """What people really earned in an hour, reading and waiting included."""
        study = self.get_object()
        rates = figures.rates(study)
        return _reply(shapes.HourlyPaySerializer, study, floor=study.hourly_floor, rates=rates)

    @extend_schema(responses=shapes.TopUpSerializer)
    @route("get", "crowd.add_entry")
    def top_up(self, request: Request, pk: str) -> Response:
        """What it would take to bring everyone up to the hourly floor."""
        study = self.get_object()
        return _reply(shapes.TopUpSerializer, study, **asdict(preview_top_up(study)))

    @extend_schema(request=AcceptedCostSerializer, responses=shapes.TopUpSerializer)
    @top_up.mapping.post
    def give_top_up(self, request: Request, pk: str) -> Response:
        """Bring everyone up to the hourly floor. The next payout pays it."""
        study = self.get_object()
        done = actions.top_up(request, study, **given(request.data, AcceptedCostSerializer))
        return _reply(shapes.TopUpSerializer, study, **asdict(done))

    @extend_schema(request=None, responses=shapes.StatementSerializer)
    @route("post", "crowd.add_entry")
    def reconcile(self, request: Request, pk: str) -> Response:
        """Look for payments in doubt, and compare the ledger with the recruiter's totals."""
        study = self.get_object()
        found = actions.reconcile(request, study)
        return _reply(shapes.StatementSerializer, study, **asdict(found), agrees=found.agrees)

    @returns_csv
    @route("get", "crowd.view_consent")
    def consents_csv(self, request: Request, pk: str) -> StreamingHttpResponse:
        """Who agreed to which version, and when."""
        return sheets.consent_sheet(request, self.get_object())


def _reply(shape: type[serializers.Serializer], study: Study, **values: Any) -> Response:
    return Response(shape({"currency": study.currency, **values}).data)


class ProtocolSerializer(serializers.ModelSerializer):
    study = serializers.CharField(source="study.slug")
    assignments = serializers.IntegerField(help_text="How many began under it.")
    changes = serializers.SerializerMethodField()

    class Meta:
        model = Protocol
        fields = [
            *("id", "study", "version", "created_at", "assignments", "changes"),
            *("consent_version", "consent", "settings"),
        ]

    @extend_schema_field(DataclassSerializer(dataclass=protocols.Change, many=True))
    def get_changes(self, protocol: Protocol) -> list[dict[str, str]]:
        return [asdict(change) for change in protocols.changes_in(protocol)]


class ProtocolFilter(filters.FilterSet):
    study = filters.CharFilter("study__slug")


class ProtocolViewSet(viewsets.ReadOnlyModelViewSet):
    """Every version of the studies' settings and consent, newest first."""

    queryset = protocols.history().select_related("study")
    serializer_class = ProtocolSerializer
    filterset_class = ProtocolFilter
