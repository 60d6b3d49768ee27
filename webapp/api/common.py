from collections.abc import Callable
from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.response import Response

from crowd.models import Study

returns_csv = extend_schema(responses={(200, "text/csv"): OpenApiTypes.BINARY})


def route(method: str, permission: str) -> Callable[[Any], Any]:
    """`<id>/<the-method's-name>/`, for those who hold the permission that the console asks for."""

    class Holds(BasePermission):
        def has_permission(self, request: Request, view: Any) -> bool:
            return request.user.has_perm(permission)

    def decorate(view: Any) -> Any:
        options = {"url_path": view.__name__.replace("_", "-"), "permission_classes": [Holds]}
        return action([method], detail=True, **options)(view)  # type: ignore[list-item]

    return decorate


def given(data: Any, serializer: type[serializers.Serializer]) -> dict[str, Any]:
    form = serializer(data=data)
    form.is_valid(raise_exception=True)
    return form.validated_data


class NameField(serializers.SlugRelatedField):
    def to_internal_value(self, data: Any) -> Any:
        """The stock field looks up whatever it is sent, such as a list or a NUL."""
        return super().to_internal_value(serializers.CharField().run_validation(data))


def study_field() -> NameField:
    return NameField("slug", queryset=Study.objects.all())


class Acting(viewsets.ReadOnlyModelViewSet):
    def act(self, do: Any, **values: Any) -> Response:
        """Do this to the object, and answer with what it has become."""
        do(self.request, self.get_object(), **values)
        return Response(self.get_serializer(self.get_object()).data)


class AcceptedCostSerializer(serializers.Serializer):
    accepted_cost = serializers.IntegerField(
        default=0, help_text="The most that you agree to spend, in minor units. More gives 409."
    )
