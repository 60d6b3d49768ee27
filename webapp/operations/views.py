"""The status, for all staff: as a page, as the parts that pages renew, and as JSON."""

from dataclasses import dataclass

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from drf_spectacular.utils import extend_schema
from rest_framework.permissions import IsAdminUser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView
from rest_framework_dataclasses.serializers import DataclassSerializer

from webapp.operations.checks import Check
from webapp.operations.watch import watch


@dataclass
class SystemStatus:
    ok: bool
    checks: list[Check]


def page(request: HttpRequest) -> HttpResponse:
    context = {"title": "System status", "checks": watch.checks()}
    return render(request, "operations/status.html", admin.site.each_context(request) | context)


def parts(request: HttpRequest) -> HttpResponse:
    return render(request, "operations/parts.html", {"checks": watch.checks()})


class StatusView(APIView):
    permission_classes = [IsAdminUser]  # in the framework's sense, which is any member of staff

    @extend_schema(responses=DataclassSerializer(dataclass=SystemStatus))
    def get(self, request: Request) -> Response:
        """Whether each part runs; what its failure would mean for workers, and what to do then."""
        checks = watch.checks()
        status = SystemStatus(not any(check.alerts for check in checks), checks)
        return Response(DataclassSerializer(status, dataclass=SystemStatus).data)
