"""The figures that take a pass over the whole study."""

from dataclasses import asdict, dataclass
from datetime import datetime, timedelta

import numpy as np
from django.db.models import Count, Q
from django.utils import timezone

from crowd.models import Assignment, Role, Study
from game.selectors import guess_accuracy
from stories.selectors import tally_of
from webapp.console.figures import Rate, rates
from webapp.dashboard import history
from webapp.dashboard.crowds import at_work, crowds_of, in_order
from webapp.dashboard.estimates import Crowd, Estimate, proportion, ratio
from webapp.dashboard.history import Moment
from webapp.dashboard.pacing import paced

PACE_DAYS = 7
MODES = {
    "live": "A live partner",
    "replay": "A stored clue's first guesser",
    "sample": "A stranger, on a random recheck",
    "recheck": "A stranger, on any recheck",
    "check": "Checks with a known answer",
    "hidden": "Without the story (control)",
}

Status = Assignment.Status


@dataclass(frozen=True)
class Funnel:
    role: str
    consented: int
    qualified: int
    did_a_story: int
    finished: int
    at_work: int
    did_not_qualify: int
    stopped_by_staff: int
    dropped_out: int
    expected_minutes: int
    median_minutes: float | None  # of those who did every story, without waiting
    median_wait_seconds: float | None


@dataclass(frozen=True)
class Success:
    mode: str
    label: str
    guesses: int
    right: Estimate


@dataclass(frozen=True)
class RealPay(Rate):
    """Hourly, with reading and waiting."""


@dataclass(frozen=True)
class Measures:
    counted_at: datetime
    stories: list[Moment]
    expressions: list[Moment]
    cost: list[Moment]
    funnels: list[Funnel]
    success: list[Success]
    waiting_share: float | None
    waiting: Estimate | None
    pay: list[RealPay]
    crowds: dict[str, Crowd]
    unpaid_stories: int  # imported
    arrivals: np.ndarray  # the recent ones, in days before now


@paced
def measures_of(study: Study) -> Measures:
    now, stories, crowds = timezone.now(), tally_of(study).stories, crowds_of(study)
    times = list(in_order(study, Role.PLAY).values_list("waited", "seconds"))
    waited, seconds = np.array(times).reshape(-1, 2).T
    recent = study.assignments.filter(started_at__gte=now - timedelta(days=PACE_DAYS))
    starts = recent.order_by("started_at").values_list("started_at", flat=True)
    accuracy = guess_accuracy(study)
    return Measures(
        counted_at=now,
        stories=history.stories_over_time(study),
        expressions=history.expressions_over_time(study),
        cost=history.cost_over_time(study),
        funnels=[_funnel(study, role) for role in Role.values],
        success=[
            Success(mode, label, row["guesses"], proportion(row["right"], row["guesses"]))
            for mode, label in MODES.items()
            if (row := accuracy.get(mode))
        ],
        waiting_share=float(waited.sum() / seconds.sum()) if seconds.sum() else None,
        waiting=ratio(waited, seconds),
        pay=[RealPay(**asdict(rate)) for rate in rates(study)],
        crowds=crowds,
        unpaid_stories=max(0, stories - round(crowds[Role.WRITE].output.sum())),
        arrivals=np.array([max(0, (now - start) / timedelta(days=1)) for start in starts]),
    )


def _funnel(study: Study, role: str) -> Funnel:
    people, busy, terms = study.assignments.filter(role=role), at_work(study), study.terms(role)
    stages = {
        "qualified": Q(qualified=True) | Q(stories_done__gt=0),
        "did_a_story": Q(stories_done__gt=0),
        "finished": Q(status=Status.COMPLETED),
        "at_work": busy,
        "did_not_qualify": Q(status=Status.UNQUALIFIED),
        "stopped_by_staff": Q(status=Status.STOPPED),
        "dropped_out": Q(status__in=[Status.LEFT, Status.ABSENT, Status.ACTIVE]) & ~busy,
    }
    counts = people.aggregate(
        all=Count("pk"), **{f"_{name}": Count("pk", filter=rows) for name, rows in stages.items()}
    )
    whole = people.filter(status=Status.COMPLETED, stories_done=terms.stories)
    seconds, waited = np.array(list(whole.values_list("seconds", "waited"))).reshape(-1, 2).T
    return Funnel(
        role=role,
        consented=counts["all"],
        **{name: counts[f"_{name}"] for name in stages},
        expected_minutes=terms.minutes,
        median_minutes=float(np.median(seconds - waited)) / 60 if len(seconds) else None,
        median_wait_seconds=float(np.median(waited)) if len(waited) else None,
    )
