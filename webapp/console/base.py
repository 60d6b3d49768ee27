from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import URLPattern, path
from django.views.decorators.http import require_http_methods
from unfold.admin import ModelAdmin


def public_url(request: HttpRequest, location: str) -> str:
    if settings.PUBLIC_URL:
        return settings.PUBLIC_URL + location
    return request.build_absolute_uri(location)


class ConsoleAdmin(ModelAdmin):
    """Collected data is never typed in, edited or deleted here; services change it."""

    show_full_result_count = False

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def object_urls(self) -> list[URLPattern]:
        return []

    def get_urls(self) -> list[URLPattern]:
        return self.object_urls() + super().get_urls()

    def object_url(
        self, method: str, view: Callable[[HttpRequest, Any], HttpResponseBase], permission: str
    ) -> URLPattern:
        """`<id>/<view>/`, for those who hold the permission."""

        @require_http_methods([method])
        def guarded(request: HttpRequest, pk: int) -> HttpResponseBase:
            if not request.user.has_perm(permission):
                raise PermissionDenied
            return view(request, get_object_or_404(self.model, pk=pk))

        name = f"{self.opts.app_label}_{self.opts.model_name}_{view.__name__}"
        return path(f"<int:pk>/{view.__name__}/", self.admin_site.admin_view(guarded), name=name)
