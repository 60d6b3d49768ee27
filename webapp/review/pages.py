"""The queue in the console. Its script decides through the API."""

from typing import Any

from django.contrib import admin, messages
from django.contrib.auth.decorators import permission_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_POST

from crowd.errors import Refused
from crowd.models import Participant
from stories.models import Story
from webapp.review.cases import case_to_review, status_of
from webapp.review.exhibits import exhibits
from webapp.review.models import MAX_REASON_CHARACTERS, Case, Decision
from webapp.review.reasons import default_reason
from webapp.review.selectors import CaseFilter, reviewable_cases

CASES_SHOWN = 50
UNDO_DEPTH = 20


@permission_required("review.view_case", raise_exception=True)
def queue(request: HttpRequest) -> HttpResponse:
    query = request.GET.copy()
    if "id" not in query:
        query.setdefault("state", Case.State.OPEN)
    chosen = CaseFilter(query, reviewable_cases())
    cases = chosen.qs if chosen.is_valid() else chosen.qs.none()
    own = Decision.objects.filter(made_by=request.user.pk, undone_at=None).order_by("-pk")
    context = {
        "title": "Review",
        "form": chosen.form,
        "cases": cases[:CASES_SHOWN],
        "total": cases.count(),
        "undoable": own.values_list("pk", flat=True)[:UNDO_DEPTH],
        "max_reason": MAX_REASON_CHARACTERS,
    }
    if "HX-Request" in request.headers:
        return render(request, "review/list.html", context)
    return render(request, "review/queue.html", admin.site.each_context(request) | context)


@permission_required("review.view_case", raise_exception=True)
def case(request: HttpRequest, pk: int) -> HttpResponse:
    case = get_object_or_404(reviewable_cases(), pk=pk)
    context = {
        "case": case,
        "status": case.story.get_status_display() if case.story else status_of(case.subject),
        "shown": exhibits(case),
        "default_reason": default_reason(case),
    }
    return render(request, "review/case.html", context)


@require_POST
@permission_required("review.add_case", raise_exception=True)
def review(request: HttpRequest, model: type[Any], pk: int) -> HttpResponse:
    try:
        case = case_to_review(get_object_or_404(model, pk=pk))
    except Refused as refused:
        messages.error(request, str(refused))
        return redirect("review")
    return redirect(f"{reverse('review')}?id={case.pk}")


_staff = admin.site.admin_view
urlpatterns = [
    path("", _staff(queue), name="review"),
    path("<int:pk>/", _staff(case), name="review-case"),
    path("story/<int:pk>/", _staff(review), {"model": Story}, name="review-story"),
    path("person/<int:pk>/", _staff(review), {"model": Participant}, name="review-participant"),
]
