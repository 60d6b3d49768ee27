"""Anybody can consent on an open link, and each consent is stored. This bounds a flood of them."""

from django.http import HttpRequest, HttpResponse

from crowd.models import Origin
from crowd.views import study_at
from webapp.guards import limits
from webapp.guards.policy import View
from webapp.guards.rates import Buckets
from webapp.guards.refusals import OverLimit

CROWDED = "A great many people are joining just now. Wait a few seconds, then reload this page."


def limit_open_consents(get_response: View) -> View:
    buckets = Buckets(limits.OPEN_LINK_CONSENTS)

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.method == "POST" and request.path.startswith("/s/") and "agree" in request.POST:
            study = study_at(request.path.split("/")[2])
            # A posting's places bound a recruited study, and bots may come at any rate.
            if not (study.is_recruited or study.origin == Origin.BOT or buckets.take(study.pk)):
                return OverLimit(429, "crowded", CROWDED).response(request.path)
        return get_response(request)

    return middleware
