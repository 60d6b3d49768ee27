"""What needs somebody's attention, and the page on which to give it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

from django.db.models import Exists, F, OuterRef, Sum
from django.urls import reverse
from django.utils import timezone

from crowd.models import Enquiry, Entry, Payment, Payout, Posting, Role, Study
from crowd.money.amounts import money
from crowd.money.budget import free_money
from game.hard_clues import missing_judge
from webapp.dashboard.finances import Finances
from webapp.dashboard.forecast import Forecast
from webapp.dashboard.pacing import paced
from webapp.dashboard.plan import cost_plan
from webapp.dashboard.templatetags.figures import roughly
from webapp.review.selectors import open_cases

UNPAID_DAYS = 3
SENDING = timedelta(minutes=1)  # every payment is unknown while its call is under way


@dataclass(frozen=True)
class Alert:
    kind: str
    urgent: bool
    text: str
    action: str
    url: str


@paced
def review_alerts(study: Study) -> list[Alert]:
    cases, url = open_cases(study).count(), f"{reverse('review')}?study={study.slug}"
    text = f"Stories or people waiting for review: {cases:,}."
    return [Alert("review", False, text, "Review", url)] if cases else []


@paced
def admin_alerts(study: Study) -> list[Alert]:
    return [*_enquiries(study), *_payments(study), *_postings(study)]


def outlook_alerts(study: Study, finances: Finances, forecast: Forecast) -> Iterator[Alert]:
    sum_ = partial(roughly, currency=study.currency)
    floor, cap = study.hourly_floor, f"the budget of {sum_(study.cap)}"
    for pay in finances.hourly_pay:
        if pay.below_floor:
            most, people = pay.median < floor, Role(pay.role).label.lower()
            who = f"Half of the {people}" if most else f"The slowest tenth of the {people}"
            rate = sum_(pay.median if most else pay.slowest_tenth)
            text = f"{who} earn {rate} an hour or less. Your floor is {sum_(floor)}."
            yield _on("pay", study, "low_pay", most, text, "Top up")
    if (cost := forecast.cost) and cost.high > study.cap:
        likely = cost.value > study.cap
        costs = f"about {sum_(cost.value)}" if likely else f"up to {sum_(cost.high)}"
        text = f"The target {'will' if likely else 'may'} cost {costs}, more than {cap}."
        yield _on("change", study, "over_cap", likely, text, "Change the settings")
    elif not cost and not (plan := cost_plan(study)).fits:
        text = f"The cost plan comes to {sum_(plan.cost)}, more than {cap}. "
        text += "Lower the target, or the expected minutes under Rates, or raise the budget."
        yield _on("change", study, "plan", False, text, "Change the settings")


def _on(tab: str, study: Study, kind: str, urgent: bool, text: str, action: str) -> Alert:
    return Alert(kind, urgent, text, action, reverse(f"admin:crowd_study_{tab}", args=[study.pk]))


def _enquiries(study: Study) -> Iterator[Alert]:
    waiting = Enquiry.objects.filter(participant__study=study, answered_at=None)
    if count := waiting.count():
        overdue = waiting.filter(due_at__lt=timezone.now()).count()
        text = f"Workers' messages without an answer: {count:,}."
        text += f" Past the day that you promised: {overdue:,}." * bool(overdue)
        yield _on("enquiries", study, "enquiries", bool(overdue), text, "Answer")


def _payments(study: Study) -> Iterator[Alert]:
    now, State = timezone.now(), Payment.State
    payments = Payment.objects.filter(posting__in=study.postings.all())
    unknown = payments.filter(state=State.UNKNOWN, sent_at__lt=now - SENDING)
    retried = Payment.objects.filter(assignment=OuterRef("assignment"), pk__gt=OuterRef("pk"))
    owed = study.assignments.filter(earned__gt=F("paid"))
    failed = payments.filter(state=State.FAILED, assignment__earned__gt=F("assignment__paid"))
    failed = failed.filter(~Exists(retried.exclude(state=State.PROPOSED)))
    late = owed.filter(ended_at__lt=now - timedelta(days=UNPAID_DAYS))
    unapproved = study.payouts.filter(state=Payout.State.NEEDS_APPROVAL)
    for kind, rows, what, action in [
        ("unknown_payments", unknown, "Payments that may or may not have gone out", "Reconcile"),
        ("failed_payments", failed, "Payments that failed, and are still owed", "Pay again"),
        ("unpaid", late, f"People still owed money {UNPAID_DAYS} days after their work", "Pay"),
        ("approval", unapproved, "Payouts waiting for a second admin", "Approve"),
    ]:
        if count := rows.count():
            yield _on("pay", study, kind, kind != "approval", f"{what}: {count:,}.", action)
    if total := study.entries.filter(kind=Entry.Kind.UNEARNED).aggregate(sum=Sum("amount"))["sum"]:
        text = f"{money(total, study.currency)} was approved on the recruiter's site for work "
        yield _on("ledger", study, "unearned", False, text + "that was not done.", "See the ledger")


def _postings(study: Study) -> Iterator[Alert]:
    free = free_money(study)
    for posting in study.postings.order_by("pk"):
        call = f"The call for {posting.get_role_display().lower()}"
        if posting.problem:
            text = f"{call} has a problem: {posting.problem}"
            yield _on("recruit", study, "posting", True, text, "See the posting")
        is_active = posting.state == Posting.State.ACTIVE and study.admits
        if is_active and free < study.place_cost(posting.terms):
            text = f"{call} is held up: the budget cannot cover another place."
            yield _on("change", study, "budget", True, text, "Raise the budget")
        for lack in missing_judge(study, posting.terms) if is_active else []:
            text = f"{call} promises what nobody can earn. {lack}"
            yield _on("recruit", study, "no_model", True, text, "See the posting")
        if posting.strays:
            text = f"{call} has submissions from people who were never let in: {posting.strays}. "
            text += "They were asked to return them; Prolific pays those that are left open."
            yield _on("recruit", study, "strays", True, text, "See the posting")
