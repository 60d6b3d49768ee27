"""Running totals over time."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from django.db.models import CharField, Count, QuerySet, Sum
from django.db.models.functions import Cast, Coalesce, Left
from django.utils import timezone

from crowd.models import Study
from crowd.models.money import SPENT
from game.models import VERIFIED
from stories.models import Story

# By the study's age: how much of "2027-01-31 12:30" names a step, and the step's length.
STEPS = [
    (timedelta(hours=6), 16, timedelta(minutes=1)),
    (timedelta(days=14), 13, timedelta(hours=1)),
    (timedelta.max, 10, timedelta(days=1)),
]


@dataclass(frozen=True)
class Moment:
    at: datetime
    total: int


def stories_over_time(study: Study) -> list[Moment]:
    usable = study.stories.filter(status=Story.Status.ACTIVE)
    return _running(study, usable, "created_at", Count("pk"))


def expressions_over_time(study: Study) -> list[Moment]:
    """Today's verified expressions, by when they were written."""
    verified = study.rounds.filter(VERIFIED, story__status=Story.Status.ACTIVE)
    return _running(study, verified, Coalesce("clue_at", "story__created_at"), Count("pk"))


def cost_over_time(study: Study) -> list[Moment]:
    """Pay counts when it is earned, with the fees and tax that it will bring."""
    earned = _running(study, study.entries.exclude(kind__in=SPENT), "created_at", Sum("amount"))
    return [Moment(moment.at, study.charges.gross(moment.total)) for moment in earned]


def _running(study: Study, rows: QuerySet[Any], when: Any, amount: Any) -> list[Moment]:
    now = timezone.now()
    _, characters, step = next(step for step in STEPS if now - study.created_at < step[0])
    # Cut as text, since on SQLite Django's Trunc calls Python for every row.
    steps = rows.annotate(step=Left(Cast(when, CharField()), characters)).values_list("step")
    moments: list[Moment] = []
    for text, added in steps.annotate(added=amount).order_by("step"):
        start = datetime.fromisoformat(text).replace(tzinfo=UTC)
        moments = moments or [Moment(start, 0)]
        if start > moments[-1].at:  # nothing happened in between
            moments.append(Moment(start, moments[-1].total))
        moments.append(Moment(min(now, start + step), moments[-1].total + added))
    return moments
