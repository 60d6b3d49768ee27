"""How a study's pages are drawn, and how they ask before acting and report afterwards."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from crowd.errors import Refused
from crowd.models import Study
from crowd.recruiters.errors import RecruiterError

LINES_ON_A_PAGE = 50


def show(request: HttpRequest, template: str, study: Study, **context: Any) -> HttpResponse:
    frame = {"study": study, "title": study.title, "currency": study.currency}
    context = admin.site.each_context(request) | frame | context
    return render(request, f"console/{template}.html", context)


def page_of(request: HttpRequest, rows: QuerySet, size: int = LINES_ON_A_PAGE) -> Page:
    return Paginator(rows, size).get_page(request.GET.get("page"))


def url_of(page: str, pk: int) -> str:
    return reverse(f"admin:crowd_{page}", args=[pk])


@contextmanager
def reporting(request: HttpRequest, done: str = "") -> Iterator[None]:
    """Tell the admin on the next page that it is done, or why not."""
    try:
        yield
    except (Refused, RecruiterError) as error:
        messages.error(request, str(error))
    else:
        messages.success(request, done)


def ask(
    request: HttpRequest,
    study: Study,
    *,
    title: str,
    text: Sequence[str] = (),
    form: forms.BaseForm | None = None,
    button: str,
    do: Callable[..., object],
    done: str,
    back: str,
    **context: Any,
) -> HttpResponse:
    """A page with one question. Its answer goes to `do`, and a refusal keeps what was typed."""
    form = form or forms.Form(posted(request))
    if form.is_valid():
        try:
            do(**form.cleaned_data)
        except (Refused, RecruiterError) as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, done)
            return redirect(back)
    context |= {"question": title, "text": text, "form": form, "button": button, "back": back}
    return show(request, "ask", study, **context)


def posted(request: HttpRequest) -> Any:
    return request.POST if request.method == "POST" else None


class CostForm(forms.Form):
    """Brings back the `cost` that the admin read, so that no larger one is spent."""

    accepted_cost = forms.IntegerField(widget=forms.HiddenInput)
