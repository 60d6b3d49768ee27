"""Pausing, closing, releasing and rehearsing a study."""

from functools import partial

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from crowd.models import Study
from webapp.console import actions
from webapp.console.dialogs import ask, reporting, url_of
from webapp.work.trials import trial_of


def pause(request: HttpRequest, study: Study) -> HttpResponse:
    with reporting(request, "Paused. Nobody new gets in, and those inside finish their work."):
        actions.set_status(request, study, Study.Status.PAUSED)
    return redirect("dashboard", study.pk)


def resume(request: HttpRequest, study: Study) -> HttpResponse:
    with reporting(request, "The study is open."):
        actions.set_status(request, study, Study.Status.OPEN)
    return redirect("dashboard", study.pk)


def close(request: HttpRequest, study: Study) -> HttpResponse:
    text = ["Nobody new gets in. Those who are inside finish the story in hand, and then stop."]
    if study.is_recruited:
        text += [
            "They get their whole base pay. What you owe stays owed, until you pay it under Pay.",
            "Every posting closes for good. To stop only for a while, pause the study instead.",
        ]
    return ask(
        request,
        study,
        title="Close this study?",
        text=text,
        button="Close study",
        do=partial(actions.set_status, request, study, Study.Status.CLOSED),
        done="The study is closed.",
        back=reverse("dashboard", args=[study.pk]),
    )


def release(request: HttpRequest, study: Study) -> HttpResponse:
    with reporting(request):
        return redirect("admin:releases_release_change", actions.make_release(request, study).pk)
    return redirect("dashboard", study.pk)


def rehearse(request: HttpRequest, study: Study) -> HttpResponse:
    with reporting(request):
        return redirect("dashboard", actions.rehearse(request, study).pk)
    return redirect(url_of("study_recruit", study.pk))


def rehearsal(request: HttpRequest, study: Study) -> HttpResponse:
    return render(request, "console/trial.html", {"study": study, "trial": trial_of(study)})


def take_part(request: HttpRequest, study: Study) -> HttpResponse:
    with reporting(request, "There is work for you now. Follow a link below to take part."):
        actions.take_part(request, study)
    return redirect(url_of("study_recruit", study.pk))
