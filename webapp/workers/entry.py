"""A posting's link. Nothing about a visitor is stored before they consent."""

import logging
import time
from dataclasses import astuple
from datetime import UTC, datetime

from django.core import signing
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from crowd.admission import FULL, admit, known_as, posting_with, require_place, resumed
from crowd.errors import Refused
from crowd.links import page_url
from crowd.models import Posting
from crowd.recruiters.base import Visitor
from crowd.recruiters.choice import recruiter_of
from crowd.recruiters.errors import RecruiterError
from crowd.views import ask_consent, has_agreed, signed_in, study_at
from webapp.work.demand import has_work

TICKET_SECONDS = 2 * 3600
DECLINED = "We have stored nothing about you."
UNCONFIRMED = "We could not check your link with the recruiting site. Your place is kept."

logger = logging.getLogger(__name__)


@never_cache
def join(request: HttpRequest, key: str, posting_key: str) -> HttpResponse:
    study = study_at(key)
    if (posting := posting_with.first(study.pk, posting_key)) is None:
        raise Http404
    posting.study, recruiter = study, recruiter_of(study)

    def turn_away(heading: str, message: str, status: int = 200, **more: object) -> HttpResponse:
        context = {"study": study, "heading": heading, "message": message, **more}
        return render(request, "crowd/no_entry.html", context, status=status)

    try:
        if "decline" in request.POST:
            return turn_away("Thank you for looking", DECLINED, exit=recruiter.exit_unfinished())
        if request.method == "POST":
            return _let_in(request, posting, *_read_ticket(request, posting))
        return _let_in(
            request, posting, recruiter.identify(posting, request.GET.dict()), time.time()
        )
    except Refused as refused:
        if refused.reason == "bad_link":
            return turn_away("This link does not work", str(refused), status=400)
        exit = recruiter.exit_unfinished()
        return turn_away("Sorry, you cannot take part", str(refused), exit=exit)
    except RecruiterError as error:
        logger.warning("Could not check an entry link: %s", type(error).__name__)
        return turn_away("Please try again in a moment", UNCONFIRMED, status=503, retry=True)


def _let_in(request: HttpRequest, posting: Posting, visitor: Visitor, came: float) -> HttpResponse:
    study = posting.study
    person = known_as(study, visitor.recruiter_id)
    own = person and resumed(person, posting, visitor)
    if not own:
        if not has_work(study, posting.role, person):
            raise Refused(FULL, reason="full")
        if person is None and not has_agreed(request, study):
            require_place(posting, visitor)  # or they would read it for nothing
            # The ticket outlives a signed link's two minutes, and any reload.
            ticket = signing.dumps([*astuple(visitor), came], salt=posting.key)
            return ask_consent(request, study, posting=posting, ticket=ticket)
        own = admit(posting=posting, visitor=visitor, arrived_at=datetime.fromtimestamp(came, UTC))
    return signed_in(HttpResponseRedirect(page_url(own.role, study.link_key)), own.participant)


def _read_ticket(request: HttpRequest, posting: Posting) -> tuple[Visitor, float]:
    try:
        ticket = request.POST.get("ticket", "")
        *ids, came = signing.loads(ticket, salt=posting.key, max_age=TICKET_SECONDS)
    except signing.BadSignature:
        again = "This page has expired. Please open the study again from the site that sent you."
        raise Refused(again, reason="bad_link") from None
    return Visitor(*ids), came
