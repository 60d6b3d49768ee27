"""The sums and lists that the console and the API both show."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import Count, F, Sum
from django.http import HttpRequest
from django.urls import reverse
from rest_framework.request import Request

from crowd.admission import places_left
from crowd.models import Assignment, Payout, Posting, Role, Source, Study
from crowd.money.budget import budget_of
from crowd.money.dues import dues_of
from crowd.money.fairness import hourly_pay
from crowd.money.terms import Terms
from crowd.postings import unready
from crowd.recruiters.choice import recruiter_of
from crowd.recruiters.prolific.recruiter import Prolific
from game.hard_clues import missing_judge
from webapp.console.base import public_url
from webapp.work.demand import people_wanted

AT_WORK = "They are still at work. It can be paid when they finish or leave."
NOT_RETURNED = (
    "They did not finish, and their submission is still open on Prolific. "
    "It is paid as a bonus once they return the submission or it times out."
)


@dataclass(frozen=True)
class Offer:
    """What a new posting for this role would be."""

    role: str
    terms: Terms
    place_cost: int
    people_wanted: int
    unready: list[str]


@dataclass(frozen=True)
class Funds:
    """All with fees and tax. The last four add up to the cap."""

    cap: int
    spent: int
    owed: int
    reserved: int
    free: int


@dataclass(frozen=True)
class Rate:
    role: str
    people: int
    median: int
    slowest_tenth: int
    below_floor: bool


@dataclass(frozen=True)
class HeldPay:
    reason: str
    assignments: list[int]
    amount: int


@dataclass(frozen=True)
class Progress:
    state: str
    payments: int
    amount: int


def open_links(request: HttpRequest | Request, study: Study) -> dict[str, str]:
    pages = [] if study.is_recruited else ["home", *Role.values]
    return {page: public_url(request, reverse(page, args=[study.link_key])) for page in pages}


def offers(study: Study) -> list[Offer]:
    terms = {role: study.terms(role) for role in Role.values}
    return [
        Offer(
            role,
            own,
            study.place_cost(own),
            people_wanted(study, role),
            unready(study, role) + missing_judge(study, own),
        )
        for role, own in terms.items()
    ]


def cost_of(posting: Posting) -> int:
    """The most that those who complete it can earn, with fees and tax."""
    return posting.places * posting.study.place_cost(posting.terms)


def places_taken(posting: Posting) -> int:
    return posting.places - places_left(posting)


def recruiter_page(posting: Posting) -> str:
    recruiter = recruiter_of(posting.study)
    if not (isinstance(recruiter, Prolific) and posting.remote_id):
        return ""
    if posting.study.recruiter == Source.STAND_IN:
        return recruiter.app_url
    return f"{recruiter.app_url}/researcher/workspaces/studies/{posting.remote_id}"


def funds(study: Study) -> Funds:
    budget = budget_of(study)
    unpaid = study.assignments.aggregate(sum=Sum(F("earned") - F("paid"), default=0))["sum"]
    promised = budget.committed(study) - budget.spent
    owed = min(promised, study.charges.gross(unpaid))  # the two were not read at one instant
    return Funds(
        study.cap, budget.spent, owed, promised - owed, study.cap - budget.committed(study)
    )


def rates(study: Study) -> list[Rate]:
    return [
        Rate(
            role, pay.people, pay.median, pay.slowest_tenth, pay.slowest_tenth < study.hourly_floor
        )
        for role in Role.values
        if (pay := hourly_pay(study, role))
    ]


def held_pay(study: Study) -> list[HeldPay]:
    """What is owed, but would be in no payout made now."""
    owing = study.assignments.filter(earned__gt=F("paid")).order_by("pk")
    held: defaultdict[str, dict[int, int]] = defaultdict(dict)
    # Spares reading the many who completed and were never paid, whom nothing holds up.
    for own in owing.exclude(status=Assignment.Status.COMPLETED, paid=0).iterator():
        dues = dues_of(own)
        if amount := own.owed - dues.reward - dues.bonus:
            held[AT_WORK if own.is_active else NOT_RETURNED][own.pk] = amount
    return [HeldPay(reason, list(sums), sum(sums.values())) for reason, sums in held.items()]


def progress_of(payout: Payout) -> list[Progress]:
    by_state = payout.payments.values_list("state").annotate(Count("pk"), Sum("amount"))
    return [Progress(*row) for row in by_state.order_by("state")]
