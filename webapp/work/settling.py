"""Brings work, earnings and the recruiter up to date: by itself, or when an admin asks."""

from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Exists, OuterRef, Q, Sum
from django.utils import timezone

from crowd.models import Assignment, Entry, Payout, Posting, Role, Source, Study
from crowd.money.payouts import preview_payout
from crowd.recruiters.choice import recruiter_of
from crowd.recruiters.prolific.recruiter import Prolific
from crowd.tending import tend, unsettled_postings
from game.bonuses import settle_bonuses
from webapp.standin.hosting import host_stand_in
from webapp.work.demand import people_wanted
from webapp.work.ending import end_what_is_over

SPENDING = {
    "rewards": Entry.Kind.REWARD_PAID,
    "bonuses": Entry.Kind.BONUS_PAID,
    "fees": Entry.Kind.FEE,
    "tax": Entry.Kind.TAX,
}


@dataclass(frozen=True)
class Statement:
    """What has been spent, by the ledger and by the recruiter, if it can say."""

    ledger: dict[str, int]
    recruiter: dict[str, int] | None

    @property
    def agrees(self) -> bool:
        return self.recruiter in (None, self.ledger)


def settle_studies() -> None:
    own = Assignment.objects.filter(study=OuterRef("pk"))
    # A volunteer's assignment never runs out, and must not keep an old study busy.
    lately = Q(posting__isnull=False) | Q(seen_at__gt=timezone.now() - timedelta(hours=1))
    under_way = Exists(own.filter(lately, role__in=Role.values, status=Assignment.Status.ACTIVE))
    for study in Study.objects.filter(Q(under_way) | Q(Exists(own.filter(bonus_left__gt=0)))):
        end_what_is_over(study)
        settle_bonuses(study, partly=True)


def settle_study(study: Study, *, everyone: bool = False) -> None:
    end_what_is_over(study)
    settle_bonuses(study, everyone=everyone)


def tend_postings() -> None:
    for posting in unsettled_postings().exclude(study__recruiter=Source.STAND_IN):
        tend_posting(posting)


def tend_rehearsals() -> None:
    """The stand-in listens on loopback, so a web process both serves it and talks to it."""
    if Study.objects.filter(recruiter=Source.STAND_IN).exists():
        host_stand_in()
        for posting in unsettled_postings().filter(study__recruiter=Source.STAND_IN):
            tend_posting(posting)


def tend_posting(posting: Posting, *, thoroughly: bool = False) -> None:
    is_active = posting.state == Posting.State.ACTIVE
    wanted = people_wanted(posting.study, posting.role) if is_active else 0
    tend(posting=posting, wanted=wanted, thoroughly=thoroughly)


def prepare_payout(*, study: Study) -> Payout:
    settle_study(study, everyone=True)
    return preview_payout(study=study)


def reconcile(*, study: Study) -> Statement:
    """Read every submission, look for payments in doubt, and compare the totals."""
    for posting in study.postings.all():
        tend_posting(posting, thoroughly=True)
    settle_study(study)
    sums = dict(study.entries.values_list("kind").annotate(Sum("amount")))
    ledger = {item: sums.get(kind, 0) for item, kind in SPENDING.items()}
    if not isinstance(prolific := recruiter_of(study), Prolific):
        return Statement(ledger, None)
    published = study.postings.filter(places_offered__gt=0)
    costs = [prolific.api.cost(posting.remote_id) for posting in published]
    return Statement(ledger, {item: sum(getattr(c, item) for c in costs) for item in SPENDING})
