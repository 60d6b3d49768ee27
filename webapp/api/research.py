"""The API of releases and jobs, with the audit log that their own packages cannot import."""

from typing import Any

from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.viewsets import GenericViewSet

from modelserver.jobs import api as jobs
from releases import api as releases
from webapp.stafflog import log_action

MESSAGES = {
    "download": "Downloaded.",
    "report": "Downloaded the report.",
    "create": "Started.",
    "grid": "Started.",
    "cancel": "Asked to cancel.",
}


class Logged(GenericViewSet):
    def finalize_response(
        self, request: Request, response: Response, *args: Any, **kwargs: Any
    ) -> Response:
        if self.action in MESSAGES and response.status_code < 300:
            if "pk" in kwargs:
                ids = [kwargs["pk"]]
            else:
                ids = [made["id"] for made in response.data.get("jobs", [response.data])]
            for subject in self.get_queryset().filter(pk__in=ids):
                log_action(request, subject, MESSAGES[self.action])
        return super().finalize_response(request, response, *args, **kwargs)


class ReleaseViewSet(releases.ReleaseViewSet, Logged):
    pass


class JobViewSet(jobs.JobViewSet, Logged):
    pass
