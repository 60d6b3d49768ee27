from django.core.paginator import InvalidPage
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.deprecation import MiddlewareMixin
from django.views.defaults import page_not_found

from webapp.guards.refusals import OverLimit

HAS_NUL = OverLimit(400, "nul", "An address may not hold a NUL character.")


class ExplainBadAddresses(MiddlewareMixin):
    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        """Postgres would raise an error for any text with a NUL that is looked up."""
        has_nul = "\0" in request.path or "%00" in request.META.get("QUERY_STRING", "")
        return HAS_NUL.response(request.path) if has_nul else None

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        """The console's search, which is django-unfold's, trusts its page number."""
        return page_not_found(request, error) if isinstance(error, InvalidPage) else None

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        unknown = response.status_code == 404 and not request.resolver_match
        if unknown and request.path.startswith("/api/"):
            return JsonResponse({"detail": "There is no such route."}, status=404)
        return response
