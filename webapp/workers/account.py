"""A worker's own pages, which stay open after the work: earnings, help and withdrawal."""

from django import forms
from django.db.models import Count, Min, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from crowd.enquiries import send_enquiry
from crowd.errors import Refused
from crowd.models import Assignment, Enquiry, Entry, Participant
from crowd.models.money import SPENT
from crowd.views import worker_page
from webapp.review.selectors import decisions_about
from webapp.work.withdrawal import releases_holding, withdraw


class EnquiryForm(forms.ModelForm):
    class Meta:
        model = Enquiry
        fields = ["kind", "text"]


@worker_page
def earnings(request: HttpRequest, participant: Participant) -> HttpResponse:
    accounts = [(own, _lines(own)) for own in participant.assignments.order_by("pk")]
    return _page(request, "earnings", participant, accounts=accounts)


@worker_page
def ask_help(request: HttpRequest, participant: Participant) -> HttpResponse:
    form = EnquiryForm(request.POST if "text" in request.POST else None)
    if form.is_valid():
        try:
            send_enquiry(participant=participant, **form.cleaned_data)
            return redirect(request.path)
        except Refused as refused:
            form.add_error("text", str(refused))
    enquiries, decisions = participant.enquiries.order_by("-pk"), decisions_about(participant)
    context = {"form": form, "kinds": Enquiry.Kind.choices}
    return _page(request, "help", participant, enquiries=enquiries, decisions=decisions, **context)


@worker_page
def withdrawal(request: HttpRequest, participant: Participant) -> HttpResponse:
    if "sure" in request.POST:
        withdraw(participant=participant, erase="erase" in request.POST)
        return redirect(request.path)
    return _page(request, "withdraw", participant, releases=releases_holding(participant))


def _lines(assignment: Assignment) -> list[tuple[str, int, int]]:
    """For each kind of earning: its name, how many there were, and their sum."""
    kinds = assignment.entries.exclude(kind__in=SPENT).values_list("kind")
    rows = kinds.annotate(Count("pk"), Sum("amount"), first=Min("pk")).order_by("first")
    counted = (Entry.Kind.STORY, Entry.Kind.BONUS, Entry.Kind.HARD_BONUS)
    return [(Entry.Kind(kind).label, (kind in counted) * n, total) for kind, n, total, _ in rows]


def _page(
    request: HttpRequest, name: str, participant: Participant, **more: object
) -> HttpResponse:
    context = {"study": participant.study, "participant": participant, **more}
    return render(request, f"workers/{name}.html", context)
