"""CSV downloads. They are streamed, logged, and safe to open in a spreadsheet."""

import io
from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import chain, islice

from defusedcsv import csv
from django.db.models import Q, QuerySet, Sum
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from crowd.errors import Refused
from crowd.models import Consent, Entry, Payment, Payout, Source, Study
from crowd.models.money import IN_FLIGHT, SPENT
from crowd.money.amounts import major
from webapp.console.actions import By
from webapp.stafflog import log_action

ROWS_AT_ONCE = 2000

Row = Sequence[object]


def ledger_sheet(by: By, study: Study, entries: QuerySet[Entry]) -> StreamingHttpResponse:
    """`entries` come from `lists.ledger`. Each has the exchange rate of its time."""
    log_action(by, study, "Downloaded the ledger.")
    first = ["id", "created_at", "participant", "role", "kind"]
    header = [*first, "account", "amount", "currency", "budget_currency", "exchange_rate"]
    protocols = list(study.protocols.order_by("version").only("study", "created_at", "settings"))

    def rate_at(time: datetime) -> tuple[str, str]:
        then = protocols[bisect(protocols, time, lo=1, key=lambda p: p.created_at) - 1].settings
        funds = then["budget_currency"]
        return funds, "1" if funds == then["currency"] else then["exchange_rate"]

    lines = entries.filter(study=study).order_by("pk").values_list(*first, "amount", "currency")
    rows = (
        (
            *(pk, at.isoformat(timespec="seconds"), person, role, kind),
            *("spent" if kind in SPENT else "earned", major(amount), currency),
            *rate_at(at),
        )
        for pk, at, person, role, kind, amount, currency in lines.iterator()
    )
    return _sheet(f"{study.slug}-ledger", header, rows)


def consent_sheet(by: By, study: Study) -> StreamingHttpResponse:
    log_action(by, study, "Downloaded the consent records.")
    consents = Consent.objects.filter(participant__study=study).order_by("pk")
    lines = consents.values_list(
        "participant__pseudonym", "version", "given_at", "participant__standing"
    )
    rows = (
        (person, version, at.isoformat(timespec="seconds"), standing)
        for person, version, at, standing in lines.iterator()
    )
    header = ["participant", "consent_version", "given_at", "standing"]
    return _sheet(f"{study.slug}-consents", header, rows)


def is_paid_by_hand(payout: Payout) -> bool:
    return payout.study.recruiter == Source.EXTERNAL and payout.state == Payout.State.CONFIRMED


def payout_sheet(by: By, payout: Payout) -> StreamingHttpResponse:
    """A line for each assignment, since the other site knows each posting as its own project."""
    if not is_paid_by_hand(payout):
        raise Refused("Only a confirmed payout on another site has a list to pay from.")
    log_action(by, payout, "Downloaded the list to pay, with recruiters' ids.")
    sums = [Sum("amount", filter=Q(kind=kind), default=0) for kind in Payment.Kind.values]
    lines = (
        payout.payments.filter(state__in=[*IN_FLIGHT, Payment.State.PAID])
        .values_list("assignment__participant__recruiter_id", "posting", "assignment", "state")
        .annotate(reward=sums[0], bonus=sums[1])
        .order_by("posting", "assignment")
    )
    currency = payout.study.currency
    rows = (
        (who, major(reward), major(bonus), currency, posting, "yes" if state == "paid" else "no")
        for who, posting, _, state, reward, bonus in lines.iterator()
    )
    header = ["recruiter_id", "reward", "bonus", "currency", "posting", "marked_as_paid"]
    return _sheet(f"{payout.study.slug}-payout-{payout.pk}", header, rows)


def _sheet(name: str, header: Row, rows: Iterable[Row]) -> StreamingHttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, f"{name}.csv")}
    return StreamingHttpResponse(
        _chunks(chain([header], rows)), content_type="text/csv; charset=utf-8", headers=headers
    )


def _chunks(rows: Iterator[Row]) -> Iterator[str]:
    while some := list(islice(rows, ROWS_AT_ONCE)):
        text = io.StringIO()
        csv.writer(text).writerows(some)
        yield text.getvalue()
