"""Anybody can consent on an open link, and each consent is stored. This bounds a flood of them."""

from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

from crowd.errors import OUTAGE
from crowd.models import Origin
from crowd.views import study_at
from webapp.guards import limits
from webapp.guards.policy import View
from webapp.guards.rates import Buckets
from webapp.guards.refusals import OverLimit

CROWDED = "A great many people are joining just now. Wait a few seconds, then reload this page."


class LimitOpenConsents(MiddlewareMixin):
    """It stands after the CSRF check, so that a request which stores nothing uses nothing up."""

    def __init__(self, get_response: View) -> None:
        super().__init__(get_response)
        self.buckets = Buckets(limits.OPEN_LINK_CONSENTS)

    def process_view(self, request: HttpRequest, *arguments: object) -> HttpResponse | None:
        is_for_study = request.method == "POST" and request.path.startswith("/s/")
        if is_for_study and "agree" in request.POST and not self._has_room(request.path):
            return OverLimit(429, "crowded", CROWDED).response(request.path)
        return None

    def _has_room(self, path: str) -> bool:
        try:
            study = study_at(path.split("/")[2])
        except OUTAGE:  # the page itself explains an outage
            return True
        # A posting's places bound a recruited study, and bots may come at any rate.
        return study.is_recruited or study.origin == Origin.BOT or self.buckets.take(study.pk)
