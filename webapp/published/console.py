"""The console's page for the published model."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.decorators import permission_required
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from crowd.models import Assignment, Study
from game.hard_clues import PROMISED
from game.judging import unguessed_rounds
from modelserver.jobs.models import Job
from modelserver.jobs.published.models import PublishedModel, live_model
from webapp.console.dialogs import posted, reporting
from webapp.published import actions

for_admins = permission_required("published.change_publishedmodel", raise_exception=True)


class JobField(forms.ModelChoiceField):
    def label_from_instance(self, job: Job) -> str:
        accuracy = "" if job.accuracy is None else f", {job.accuracy:.0%} on its test split"
        return f"{job}: {job.summary}, on {job.release}{accuracy}"


class StudiesField(forms.ModelMultipleChoiceField):
    widget = forms.CheckboxSelectMultiple

    def label_from_instance(self, study: Study) -> str:
        return f"{study.title} ({study.slug})"


class PublishForm(forms.Form):
    job = JobField(Job.objects.filter(status=Job.Status.SUCCEEDED).select_related("release__study"))
    studies = StudiesField(Study.objects.order_by("-pk"), required=False)
    is_public = forms.BooleanField(required=False)


@for_admins
def page(request: HttpRequest) -> HttpResponse:
    model = live_model()
    now = {"studies": model.studies.all(), "is_public": model.is_public} if model else {}
    job = request.GET.get("job") or (model and model.job_id)
    form = PublishForm(posted(request), initial={"job": job, **now})
    if form.is_valid():
        with reporting(request, "Saved. A newly published model takes a moment to load."):
            actions.publish(request, **form.cleaned_data)
        return redirect("published")
    context = {
        "title": "Published model",
        "model": model,
        "form": form,
        "progress": _progress(model) if model else [],
        "promising": _promising(),
        "earlier": PublishedModel.objects.filter(is_live=False),
    }
    return render(request, "published/console.html", admin.site.each_context(request) | context)


@for_admins
@require_POST
def withdraw(request: HttpRequest, pk: int) -> HttpResponse:
    with reporting(request, "Withdrawn. Its guesses stay."):
        actions.withdraw(request, get_object_or_404(PublishedModel, pk=pk))
    return redirect("published")


def _progress(model: PublishedModel) -> list[dict[str, Any]]:
    counts = {"guessed": Count("pk"), "right": Count("pk", filter=Q(correct=True))}
    return [
        {
            "study": study,
            "waiting": unguessed_rounds(model, study.rounds.all()).count(),
            **model.guesses.filter(round__study=study).aggregate(**counts),
        }
        for study in model.studies.order_by("-pk")
    ]


def _promising() -> list[Study]:
    """Those that offer the bonus for hard clues, or still hold money for it."""
    holding = Assignment.objects.filter(PROMISED, bonus_left__gt=0).values("study")
    offering = Q(hard_bonus__gt=0) & ~Q(status=Study.Status.CLOSED)
    return list(Study.objects.filter(offering | Q(pk__in=holding)).order_by("-pk"))
