"""Anybody can consent on an open link, and each consent is stored. This bounds a flood of them."""

from django.http import HttpRequest, HttpResponse

from crowd.errors import OUTAGE
from crowd.models import Origin
from crowd.views import study_at
from webapp.guards import limits
from webapp.guards.policy import View
from webapp.guards.rates import Buckets
from webapp.guards.refusals import OverLimit

CROWDED = "A great many people are joining just now. Wait a few seconds, then reload this page."


def limit_open_consents(get_response: View) -> View:
    buckets = Buckets(limits.OPEN_LINK_CONSENTS)

    def has_room(key: str) -> bool:
        try:
            study = study_at(key)
        except OUTAGE:  # the page itself explains an outage
            return True
        # A posting's places bound a recruited study, and bots may come at any rate.
        return study.is_recruited or study.origin == Origin.BOT or buckets.take(study.pk)

    def middleware(request: HttpRequest) -> HttpResponse:
        is_for_study = request.method == "POST" and request.path.startswith("/s/")
        if is_for_study and "agree" in request.POST and not has_room(request.path.split("/")[2]):
            return OverLimit(429, "crowded", CROWDED).response(request.path)
        return get_response(request)

    return middleware
