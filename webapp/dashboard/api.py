"""The dashboard as JSON. Money is in minor units, and null for those who may not see it."""

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import permissions, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework_dataclasses.serializers import DataclassSerializer

from crowd.errors import Refused
from crowd.models import Study
from webapp.dashboard import ethics, forecast, overview, pilot, plan
from webapp.dashboard.models import MOST_STORIES, PilotLimits


class PlanQuery(serializers.Serializer):
    stories = serializers.IntegerField(min_value=1, max_value=MOST_STORIES, required=False)


class ForecastQuery(PlanQuery):
    expressions = serializers.IntegerField(min_value=1, max_value=12 * MOST_STORIES, required=False)
    people_a_day = serializers.IntegerField(
        min_value=1, max_value=10**6, required=False, help_text="Writers and players together."
    )


class PilotLimitsSerializer(serializers.ModelSerializer):
    set_at = serializers.DateTimeField(read_only=True, allow_null=True)

    class Meta:
        model = PilotLimits
        fields = ["full_stories", *pilot.LIMITS, "set_at", "people_before"]


class MayViewStudies(permissions.BasePermission):
    def has_permission(self, request: Request, view: Any) -> bool:
        return request.user.has_perm(overview.SEE_STUDY)


def _answers(shape: type, *query: Any) -> Any:
    return extend_schema(responses=DataclassSerializer(dataclass=shape), parameters=list(query))


class DashboardViewSet(viewsets.ViewSet):
    permission_classes = [MayViewStudies]
    queryset = Study.objects.all()  # tells the schema what `id` is
    lookup_value_regex = r"\d{1,18}"

    @_answers(overview.Dashboard)
    @action(detail=True)
    def dashboard(self, request: Request, pk: str) -> Response:
        """Alerts, progress, people and success; for admins, money too, in minor units."""
        return _json(overview.dashboard_for(self._study(), request.user))

    @_answers(forecast.Forecast, ForecastQuery)
    @action(detail=True)
    def forecast(self, request: Request, pk: str) -> Response:
        """The cost and date of the study's target, or of another."""
        asked = self._asked(ForecastQuery)
        return _json(overview.forecast_for(self._study(), request.user, **asked))

    @_answers(plan.CostPlan, PlanQuery)
    @action(detail=True, url_path="cost-plan")
    def cost_plan(self, request: Request, pk: str) -> Response:
        """What the settings should cost, in minor units. For admins."""
        study = self._study(overview.SEE_MONEY)
        if not study.is_recruited:
            raise Refused("A study with an open link pays nobody.", reason="unpaid")
        return _json(plan.cost_plan(study, **self._asked(PlanQuery)))

    @_answers(pilot.PilotReport)
    @action(detail=True, url_path="pilot-report")
    def pilot_report(self, request: Request, pk: str) -> Response:
        """The results against the go/no-go limits, and the protocol's versions."""
        return _json(pilot.pilot_report(self._study(), request.user))

    @extend_schema(request=PilotLimitsSerializer, responses=PilotLimitsSerializer)
    @action(detail=True, methods=["get", "patch"], url_path="pilot-limits")
    def pilot_limits(self, request: Request, pk: str) -> Response:
        """The go/no-go limits. For admins."""
        study = self._study(overview.SET_LIMITS)
        if request.method == "PATCH":
            sent = PilotLimitsSerializer(data=request.data, partial=True)
            sent.is_valid(raise_exception=True)
            limits = pilot.limits_of(study)
            vars(limits).update(sent.validated_data)
            pilot.set_limits(request=request, limits=limits)
        return Response(PilotLimitsSerializer(pilot.limits_of(study)).data)

    @_answers(ethics.EthicsPack)
    @action(detail=True, url_path="ethics-pack")
    def ethics_pack(self, request: Request, pk: str) -> Response:
        """What participants are told and paid, and what is stored about them."""
        study = self._study()
        with_money = overview.shows_money(study, request.user)
        return _json(ethics.ethics_pack(study, with_money=with_money))

    def _study(self, permission: str = overview.SEE_STUDY) -> Study:
        if not self.request.user.has_perm(permission):
            raise PermissionDenied
        return get_object_or_404(Study, pk=self.kwargs["pk"])

    def _asked(self, query: type[serializers.Serializer]) -> dict[str, Any]:
        asked = query(data=self.request.query_params)
        asked.is_valid(raise_exception=True)
        return asked.validated_data


def _json(answer: Any) -> Response:
    return Response(DataclassSerializer(answer, dataclass=type(answer)).data)
