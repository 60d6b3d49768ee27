from django.contrib.admin.models import LogEntry
from django_filters import rest_framework as filters
from rest_framework import serializers, viewsets

from webapp.console.filters import by_time


class LogEntrySerializer(serializers.ModelSerializer):
    user = serializers.CharField(source="user.username")
    kind = serializers.CharField(source="content_type.model", allow_null=True)
    subject = serializers.CharField(source="object_repr")
    action = serializers.CharField(source="get_change_message")

    class Meta:
        model = LogEntry
        fields = ["id", "action_time", "user", "kind", "object_id", "subject", "action"]


class LogFilter(filters.FilterSet):
    user = filters.CharFilter("user__username")
    kind = filters.CharFilter("content_type__model")
    object_id = filters.CharFilter()
    since = by_time("action_time", "gte")
    until = by_time("action_time", "lt")


class LogViewSet(viewsets.ReadOnlyModelViewSet):
    """The audit log of staff actions, newest first."""

    queryset = LogEntry.objects.select_related("user", "content_type").order_by("-pk")
    serializer_class = LogEntrySerializer
    filterset_class = LogFilter
