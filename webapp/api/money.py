"""Payouts, their payments, and the ledger. Money is in minor units of `currency`."""

from dataclasses import asdict
from typing import Any

from django.http import StreamingHttpResponse
from django_filters import rest_framework as filters
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework_dataclasses.serializers import DataclassSerializer

from crowd.models import Entry, Payment, Payout
from webapp.api.common import Acting, given, returns_csv, route, study_field
from webapp.console import actions, figures, lists, sheets
from webapp.console.filters import by_id


class PayoutSerializer(serializers.ModelSerializer):
    study = study_field()
    currency = serializers.CharField(source="study.currency", read_only=True)
    total = serializers.IntegerField(read_only=True)
    confirmed_by = serializers.CharField(read_only=True, allow_null=True)
    approved_by = serializers.CharField(read_only=True, allow_null=True)
    progress = serializers.SerializerMethodField()

    class Meta:
        model = Payout
        read_only_fields = ["state", "amount", "charges"]
        fields = [
            *("id", "study", "state", "currency", "amount", "charges", "total"),
            *("created_at", "confirmed_by", "approved_by", "progress"),
        ]

    @extend_schema_field(DataclassSerializer(dataclass=figures.Progress, many=True))
    def get_progress(self, payout: Payout) -> list[dict[str, Any]]:
        return [asdict(part) for part in figures.progress_of(payout)]

    def create(self, validated_data: dict[str, Any]) -> Payout:
        return actions.preview_payout(self.context["request"], validated_data["study"])


class PayoutFilter(filters.FilterSet):
    study = filters.CharFilter("study__slug")
    state = filters.ChoiceFilter(choices=Payout.State.choices)


class PayoutViewSet(mixins.CreateModelMixin, Acting):
    """Payouts, newest first. A new one is a preview: it pays nothing, and replaces the last."""

    queryset = Payout.objects.select_related("study", "confirmed_by", "approved_by").order_by("-pk")
    serializer_class = PayoutSerializer
    filterset_class = PayoutFilter

    @extend_schema(request=None)
    @route("post", "crowd.change_payout")
    def confirm(self, request: Request, pk: str) -> Response:
        """Pay what was previewed. For a large payout, a second admin must send this too."""
        return self.act(actions.confirm_payout)

    @extend_schema(request=None)
    @route("post", "crowd.change_payout")
    def cancel(self, request: Request, pk: str) -> Response:
        """Drop a payout that is not yet confirmed."""
        return self.act(actions.cancel_payout)

    @returns_csv
    @route("get", lists.SEE_IDS)
    def csv(self, request: Request, pk: str) -> StreamingHttpResponse:
        """The list to pay on another site, once confirmed. It is in euros, pounds or dollars."""
        return sheets.payout_sheet(request, self.get_object())

    @extend_schema(request=None)
    @route("post", "crowd.change_payout")
    def mark_paid(self, request: Request, pk: str) -> Response:
        """Record that you have paid the list on the other site."""
        return self.act(actions.mark_paid)


class PaymentSerializer(serializers.ModelSerializer):
    participant = serializers.CharField(source="assignment.participant", help_text="A pseudonym.")
    currency = serializers.CharField(source="assignment.terms.currency")

    class Meta:
        model = Payment
        fields = [
            *("id", "payout", "posting", "assignment", "participant", "kind", "state"),
            *("currency", "amount", "fee", "tax", "sent_at", "note"),
        ]


class PaymentFilter(filters.FilterSet):
    study = filters.CharFilter("payout__study__slug")
    payout = by_id()
    participant = filters.CharFilter("assignment__participant__pseudonym")
    state = filters.ChoiceFilter(choices=Payment.State.choices)


class PaymentViewSet(Acting):
    """The lines of payouts, newest first. Those in doubt are `?state=unknown`."""

    queryset = Payment.objects.select_related("assignment__participant").order_by("-pk")
    serializer_class = PaymentSerializer
    filterset_class = PaymentFilter

    @extend_schema(request=None)
    @route("post", "crowd.change_payment")
    def not_paid(self, request: Request, pk: str) -> Response:
        """Declare that a payment in doubt never arrived, which puts it in the next payout."""
        return self.act(actions.release_payment)


class EntrySerializer(serializers.ModelSerializer):
    study = serializers.CharField(source="study.slug")
    participant = serializers.CharField(allow_null=True, help_text="A pseudonym.")

    class Meta:
        model = Entry
        fields = [
            *("id", "study", "created_at", "assignment", "participant"),
            *("kind", "amount", "currency"),
        ]


class OneStudySerializer(serializers.Serializer):
    study = study_field()


class LedgerViewSet(viewsets.ReadOnlyModelViewSet):
    """The ledger, newest first. It is only ever added to."""

    queryset = lists.ledger().prefetch_related("study")
    serializer_class = EntrySerializer
    filterset_class = lists.LedgerFilter

    @extend_schema(filters=True, parameters=[OpenApiParameter("study", required=True)])
    @returns_csv
    @action(detail=False, pagination_class=None)
    def csv(self, request: Request) -> StreamingHttpResponse:
        """One study's entries, oldest first, in euros, pounds or dollars."""
        study = given(request.query_params, OneStudySerializer)["study"]
        return sheets.ledger_sheet(request, study, self.filter_queryset(lists.ledger()))
