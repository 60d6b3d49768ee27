"""The Pay tab, and the ledger."""

from functools import partial

from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect

from crowd.models import Assignment, Payment, Payout, Study
from crowd.money.amounts import money
from crowd.money.fairness import preview_top_up
from webapp.console import actions, figures, lists, sheets
from webapp.console.dialogs import CostForm, ask, page_of, posted, reporting, show, url_of

NAMED = 10  # of a longer list, so many are shown


def pay(request: HttpRequest, study: Study) -> HttpResponse:
    payouts = study.payouts.exclude(state=Payout.State.CANCELLED).order_by("-pk")
    page = page_of(request, payouts, NAMED)
    unknown = Payment.objects.filter(posting__study=study, state=Payment.State.UNKNOWN)
    people = Assignment.objects.select_related("participant")
    return show(
        request,
        "pay",
        study,
        funds=figures.funds(study),
        rates=figures.rates(study),
        held=[(h, people.filter(pk__in=h.assignments[:NAMED])) for h in figures.held_pay(study)],
        page=page,
        payouts=[(payout, figures.progress_of(payout)) for payout in page],
        unknown=unknown.select_related("assignment__participant").order_by("pk")[:NAMED],
        unknown_count=unknown.count(),
        statement=request.session.pop(f"statement-{study.pk}", None),
    )


def top_up(request: HttpRequest, study: Study) -> HttpResponse:
    preview = preview_top_up(study)
    floor, amount, total = (
        money(sum_, study.currency) for sum_ in (study.hourly_floor, preview.amount, preview.total)
    )
    needed = [
        f"Assignments under the floor: {preview.people:,}. Bringing them up to it takes {amount}, "
        f"or at most {total} with fees and tax.",
        "It cannot be taken back. The next payout pays it.",
    ]
    needless = ["There is nobody to top up. Time beyond what a posting allows does not count."]
    return ask(
        request,
        study,
        title=f"Top everyone up to {floor} an hour?",
        text=needed if preview.people else needless,
        form=CostForm(posted(request)),
        button=f"Top up by {amount}" if preview.people else "",
        do=partial(actions.top_up, request, study),
        done="Topped up. The next payout pays it.",
        back=url_of("study_pay", study.pk),
        cost=preview.total,
    )


def reconcile(request: HttpRequest, study: Study) -> HttpResponse:
    with reporting(request):
        statement = actions.reconcile(request, study)
        theirs = statement.recruiter or {}
        request.session[f"statement-{study.pk}"] = {
            "agrees": statement.agrees,
            "lines": [(item, ours, theirs.get(item)) for item, ours in statement.ledger.items()],
        }
    return redirect(url_of("study_pay", study.pk))


def ledger(request: HttpRequest, study: Study) -> HttpResponse:
    chosen = lists.LedgerFilter(request.GET, lists.ledger().filter(study=study))
    entries = chosen.qs if chosen.is_valid() else chosen.qs.none()
    for day in ("since", "until"):
        chosen.form.fields[day].widget.input_type = "date"
    return show(request, "ledger", study, form=chosen.form, page=page_of(request, entries))


def ledger_csv(request: HttpRequest, study: Study) -> HttpResponseBase:
    chosen = lists.LedgerFilter(request.GET, lists.ledger())
    if not chosen.is_valid():
        return ledger(request, study)
    return sheets.ledger_sheet(request, study, chosen.qs)
