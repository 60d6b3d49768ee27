import logging

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin

from crowd.errors import OUTAGE
from webapp.guards.refusals import RETRY_SECONDS

logger = logging.getLogger(__name__)


class ExplainOutage(MiddlewareMixin):
    """A database that is away is no fault in the page, and every form is safe to send again."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, OUTAGE):
            return None
        logger.warning("A page must wait for the database: %s", error)
        headers = {"Retry-After": str(RETRY_SECONDS), "Cache-Control": "no-store"}
        if request.path.startswith("/api/"):
            detail = "The database does not answer. Try again in a moment."
            return JsonResponse({"detail": detail}, status=503, headers=headers)
        is_for_staff, refreshes = not request.path.startswith("/s/"), request.method == "GET"
        if refreshes:
            headers["Refresh"] = str(RETRY_SECONDS)
        form = [] if is_for_staff else list(request.POST.items())  # never a password
        context = {"is_for_staff": is_for_staff, "refreshes": refreshes, "form": form}
        return HttpResponse(render_to_string("503.html", context), status=503, headers=headers)
