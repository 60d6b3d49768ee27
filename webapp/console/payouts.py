"""A payout's page and buttons."""

from functools import partial

from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect

from crowd.models import Payment, Payout, Study
from crowd.models.money import IN_FLIGHT
from crowd.money.amounts import money
from webapp.console import actions, figures, sheets
from webapp.console.dialogs import ask, page_of, reporting, show, url_of


def preview(request: HttpRequest, study: Study) -> HttpResponse:
    with reporting(request):
        return redirect(url_of("payout_lines", actions.preview_payout(request, study).pk))
    return redirect(url_of("study_pay", study.pk))


def lines(request: HttpRequest, payout: Payout) -> HttpResponse:
    payments = payout.payments.select_related("assignment__participant").order_by("pk")
    if (state := request.GET.get("state")) in Payment.State.values:
        payments = payments.filter(state=state)
    progress = figures.progress_of(payout)
    return show(
        request,
        "payout",
        payout.study,
        payout=payout,
        progress=progress,
        page=page_of(request, payments),
        by_hand=sheets.is_paid_by_hand(payout),
        under_way=any(part.state in (Payment.State.QUEUED, *IN_FLIGHT) for part in progress),
    )


def confirm(request: HttpRequest, payout: Payout) -> HttpResponse:
    with reporting(request):
        actions.confirm_payout(request, payout)
    return redirect(url_of("payout_lines", payout.pk))


def cancel(request: HttpRequest, payout: Payout) -> HttpResponse:
    with reporting(request, "The payout is cancelled. What it listed is still owed."):
        actions.cancel_payout(request, payout)
    return redirect(url_of("study_pay", payout.study_id))


def csv(request: HttpRequest, payout: Payout) -> HttpResponseBase:
    with reporting(request):
        return sheets.payout_sheet(request, payout)
    return redirect(url_of("payout_lines", payout.pk))


def mark_paid(request: HttpRequest, payout: Payout) -> HttpResponse:
    return ask(
        request,
        payout.study,
        title=f"Have you paid payout {payout.pk} on the other site?",
        text=[
            "The ledger then records it as paid, for good. If the site refused a line, "
            "go back and press “It was not paid” on that line first."
        ],
        button="Mark as paid",
        do=partial(actions.mark_paid, request, payout),
        done="The payout is marked as paid.",
        back=url_of("payout_lines", payout.pk),
    )


def not_paid(request: HttpRequest, payment: Payment) -> HttpResponse:
    study = payment.payout.study
    amount = money(payment.amount, study.currency)
    return ask(
        request,
        study,
        title=f"Did {amount} never reach {payment.assignment.participant}?",
        text=[
            "Check on the recruiter's site first. The next payout has this sum again, "
            "so if it did arrive, the person is paid twice."
        ],
        button="It was not paid",
        do=partial(actions.release_payment, request, payment),
        done="It is owed again, and the next payout has it.",
        back=url_of("payout_lines", payment.payout_id),
    )
