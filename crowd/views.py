"""How a worker gets in: the study's secret link, consent, then a cookie for that study alone."""

from collections.abc import Callable
from functools import wraps

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from crowd.models import Participant, Study
from crowd.selectors import participant_with, recent_study
from crowd.services import enrol

COOKIE = "participant"
COOKIE_SECONDS = 365 * 24 * 3600


def worker_page(view: Callable[[HttpRequest, Participant], HttpResponse]) -> Callable:
    """Hand the view its participant, or ask for consent in its place."""

    @never_cache
    @wraps(view)
    def page(request: HttpRequest, key: str) -> HttpResponse:
        try:
            study = recent_study(link_key=key)
        except Study.DoesNotExist:
            raise Http404 from None
        participant = participant_with(request.COOKIES.get(COOKIE, ""))
        if participant is None or participant.study_id != study.pk:
            return _ask_consent(request, study)
        if "consenting" in request.POST:  # the form again, by Back or a second click
            return redirect(request.path)
        participant.study = study
        return view(request, participant)

    return page


def _ask_consent(request: HttpRequest, study: Study) -> HttpResponse:
    if not (study.is_open and request.POST.get("agree")):
        context = {"study": study, "unticked": "consenting" in request.POST}
        return render(request, "crowd/consent.html", context)
    response = redirect(request.path)
    response.set_cookie(
        COOKIE,
        enrol(study=study).token,
        max_age=COOKIE_SECONDS,
        path=reverse("home", args=[study.link_key]),
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response
