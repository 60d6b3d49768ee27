from collections.abc import Callable
from functools import partial, wraps
from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth.decorators import permission_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from crowd.models import Study
from webapp.dashboard import overview, pilot
from webapp.dashboard.api import ForecastQuery
from webapp.dashboard.charts import line_chart
from webapp.dashboard.ethics import ethics_pack
from webapp.dashboard.models import PilotLimits
from webapp.dashboard.plan import cost_plan
from webapp.dashboard.templatetags.figures import roughly


def study_page(view: Callable[[HttpRequest, Study], HttpResponse]) -> Callable[..., Any]:
    @wraps(view)
    @permission_required(overview.SEE_STUDY, raise_exception=True)
    def page(request: HttpRequest, pk: int) -> HttpResponse:
        return view(request, get_object_or_404(Study, pk=pk))

    return admin.site.admin_view(page)


@study_page
def dashboard(request: HttpRequest, study: Study) -> HttpResponse:
    board, query = overview.dashboard_for(study, request.user), ForecastQuery(data=request.GET)
    asked = query.validated_data if query.is_valid() else {}
    chart = partial(line_chart, now=board.counted_at, goal_name="Target")
    context = {
        "board": board,
        "query": query,
        "forecast": overview.forecast_for(study, request.user, **asked),
        "stories_chart": chart(board.stories.over_time, goal=board.stories.target),
        "expressions_chart": chart(board.expressions.over_time, goal=board.expressions.target),
    }
    if board.money:
        context["plan"] = cost_plan(study, asked.get("stories"))
        context["cost_chart"] = chart(
            board.money.over_time,
            goal=study.cap,
            goal_name="Budget",
            show=partial(roughly, currency=study.currency),
            forecast=board.forecast,
        )
    return _page(request, study, "dashboard", context)


@study_page
def pilot_report(request: HttpRequest, study: Study) -> HttpResponse:
    names = [name for name in pilot.LIMITS if study.is_recruited or name not in pilot.MONEY_LIMITS]
    form_class = forms.modelform_factory(PilotLimits, fields=["full_stories", *names])
    may_set, posted = request.user.has_perm(overview.SET_LIMITS), request.method == "POST"
    if posted and not may_set:
        raise PermissionDenied
    form = form_class(request.POST if posted else None, instance=pilot.limits_of(study))
    if form.is_valid():
        pilot.set_limits(request=request, limits=form.instance)
        return redirect(request.path)
    report = pilot.pilot_report(study, request.user)
    context = {"report": report, "board": report.results, "form": form if may_set else None}
    return _page(request, study, "pilot", context)


@study_page
def ethics(request: HttpRequest, study: Study) -> HttpResponse:
    pack = ethics_pack(study, with_money=overview.shows_money(study, request.user))
    return _page(request, study, "ethics", {"pack": pack})


def _page(request: HttpRequest, study: Study, name: str, more: dict[str, Any]) -> HttpResponse:
    context = {"title": study.title, "study": study, "currency": study.currency, **more}
    return render(request, f"dashboard/{name}.html", admin.site.each_context(request) | context)
