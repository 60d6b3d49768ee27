"""The gates before workers' pages: a cookie for that study alone, consent, the qualification."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django_htmx.http import HttpResponseClientRedirect

from crowd import qualification
from crowd.admission import admit_volunteer, enrol, renew_consent
from crowd.assignments import TRIES, try_qualification
from crowd.links import page_url
from crowd.models import Assignment, Participant, Study
from crowd.selectors import participant_with, recent_study

COOKIE = "participant"
COOKIE_SECONDS = 365 * 24 * 3600
GATE = "gate"  # a field in the gates' forms, which post to the page that they stand before


def study_at(key: str) -> Study:
    try:
        return recent_study(link_key=key)
    except Study.DoesNotExist:
        raise Http404 from None


def worker_page(view: Callable[[HttpRequest, Participant], HttpResponse]) -> Callable:
    """Hand the view its participant. In its place, a new volunteer is asked for consent."""

    @never_cache
    @wraps(view)
    def page(request: HttpRequest, key: str) -> HttpResponse:
        study = study_at(key)
        participant = participant_with(request.COOKIES.get(COOKIE, ""))
        if participant and participant.study_id == study.pk:
            participant.study = study
            return view(request, participant)
        if study.is_recruited or not study.admits:
            return render(request, "crowd/no_entry.html", {"study": study})
        if not has_agreed(request, study):
            return ask_consent(request, study)
        return signed_in(HttpResponseRedirect(request.path), enrol(study=study))

    return page


def work_page(role: str) -> Callable[[Callable[[HttpRequest, Assignment], HttpResponse]], Callable]:
    """Hand the view an assignment that is under way, once its holder has qualified."""

    def decorate(view: Callable[[HttpRequest, Assignment], HttpResponse]) -> Callable:
        @wraps(view)
        def page(request: HttpRequest, participant: Participant) -> HttpResponse:
            own = _own_assignment(participant, role)
            if own is None or not own.is_active:
                return _leave_for(request, participant.study, own)
            gate = _renew_consent(request, participant) or _qualify(request, own)
            if gate is None and GATE in request.POST:  # passed now, or again by Back
                return HttpResponseRedirect(request.path)
            return gate or view(request, own)

        return worker_page(page)

    return decorate


def finish_url(study: Study, role: str) -> str:
    """A recruited person has a result and a code for each role."""
    return page_url("finish", study.link_key) + f"?role={role}" * study.is_recruited


def has_agreed(request: HttpRequest, study: Study) -> bool:
    """To the text as it is now, which an admin may have changed while they read."""
    return "agree" in request.POST and request.POST.get("version") == str(study.consent_version)


def ask_consent(request: HttpRequest, study: Study, **context: Any) -> HttpResponse:
    if request.POST.get(GATE) == "consent":
        context["changed" if "agree" in request.POST else "unticked"] = True
    return render(request, "crowd/consent.html", {"study": study, **context})


def signed_in(response: HttpResponse, participant: Participant) -> HttpResponse:
    response.set_cookie(
        COOKIE,
        participant.token,
        max_age=COOKIE_SECONDS,
        path=page_url("home", participant.study.link_key),
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


def _own_assignment(participant: Participant, role: str) -> Assignment | None:
    study = participant.study
    own = next((own for own in participant.own_assignments if own.role == role), None)
    if own is None and study.admits and participant.may_work and not study.is_recruited:
        own = admit_volunteer(participant=participant, role=role)
    if own:
        own.participant, own.study = participant, study
    return own


def _leave_for(request: HttpRequest, study: Study, ended: Assignment | None) -> HttpResponse:
    url = finish_url(study, ended.role) if ended else page_url("home", study.link_key)
    is_htmx = "HX-Request" in request.headers
    return HttpResponseClientRedirect(url) if is_htmx else HttpResponseRedirect(url)


def _renew_consent(request: HttpRequest, participant: Participant) -> HttpResponse | None:
    study = participant.study
    sends_work = request.method == "POST" and request.POST.get(GATE) != "consent"
    if participant.consent_version >= study.consent_version or sends_work:
        return None
    if not has_agreed(request, study):
        return ask_consent(request, study, changed=True, participant=participant)
    renew_consent(participant=participant)
    return None


def _qualify(request: HttpRequest, own: Assignment) -> HttpResponse | None:
    if own.qualified:
        return None
    study, answers = own.study, request.POST
    instructions = study.instructions(own.role)
    wrong = qualification.count_wrong(own.role, answers) if study.qualification else 0
    fields = qualification.right_answers(own.role) if study.qualification else {}
    sent = answers.get(GATE) == str(own.failed_tries)
    unanswered = sent and any(field not in answers for field in fields)
    if (sent and not unanswered) or not (fields or instructions):
        tried = try_qualification(assignment_id=own.pk, attempt=own.failed_tries, passed=not wrong)
        own.qualified, own.earned = tried.qualified, tried.earned
        return None if own.qualified else HttpResponseRedirect(request.path)
    questions = qualification.shuffled_questions(own.role, seed=own.pk)
    context = {
        "study": study,
        "assignment": own,
        "participant": own.participant,
        "instructions": instructions,
        "story": qualification.STORY,
        "questions": [
            (field, *question, answers.get(field))
            for field, question in zip(fields, questions, strict=False)
        ],
        "unanswered": unanswered,
        "tries_left": TRIES - own.failed_tries,
    }
    return render(request, "crowd/qualify.html", context)
