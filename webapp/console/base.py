import re
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.db.models import Model
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import URLPattern, path
from django.views.decorators.http import require_http_methods
from rest_framework.request import Request
from unfold.admin import ModelAdmin

DAY = re.compile(r"2\d{3}-\d\d-\d\d 00:00:00\+00:00")  # as the lists' own date filters write it


def public_url(request: HttpRequest | Request, location: str) -> str:
    if settings.PUBLIC_URL:
        return settings.PUBLIC_URL + location
    return request.build_absolute_uri(location)


class ListedFiltersOnly(ModelAdmin):
    linked_by: list[str] = []  # filters that other pages link to

    def lookup_allowed(self, lookup: str, value: str, request: Any = None) -> bool:
        """Django allows any test of any field, by which a reviewer could spell out an id."""
        field, _, test = lookup.partition("__")
        listed = [name if isinstance(name, str) else name[0] for name in self.list_filter]
        is_day = test in ("gte", "lt") and bool(DAY.fullmatch(value))
        is_plain = test in ("exact", "id__exact", "isnull") or is_day
        return lookup in self.linked_by or (field in listed and is_plain)


class ConsoleAdmin(ListedFiltersOnly):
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

    def history_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if not request.user.has_perm("admin.view_logentry"):  # it is a part of the audit log
            raise PermissionDenied
        return super().history_view(request, *args, **kwargs)

    def object_url(
        self,
        methods: str,
        view: Callable[[HttpRequest, Any], HttpResponseBase],
        permission: str,
        model: type[Model] | None = None,
    ) -> URLPattern:
        """`<id>/<view>/`, or `<model>/<id>/<view>/`, for those who hold the permission."""
        subject = model or self.model

        @require_http_methods(methods.split())
        def guarded(request: HttpRequest, pk: int) -> HttpResponseBase:
            if not request.user.has_perm(permission):
                raise PermissionDenied
            return view(request, get_object_or_404(subject, pk=pk))

        noun, verb = subject._meta.model_name, view.__name__
        route = f"{noun}/<int:pk>/{verb}/" if model else f"<int:pk>/{verb}/"
        name = f"{subject._meta.app_label}_{noun}_{verb}"
        return path(route, self.admin_site.admin_view(guarded), name=name)
