"""The cost and date of a target, from the work so far."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta

from crowd.models import Role, Study
from webapp.dashboard.estimates import FEWEST_PEOPLE, Estimate, days_for, project, seeded, summarise
from webapp.dashboard.measures import PACE_DAYS, Measures

FURTHEST_DAYS = 36_500
DRIFT = 0.03  # the mix of live play, stored clues and tie-breaks shifts as a study goes on


@dataclass(frozen=True)
class CostRange:
    value: int
    low: int
    high: int


@dataclass(frozen=True)
class DateRange:
    value: datetime
    low: datetime
    high: datetime


@dataclass(frozen=True)
class Forecast:
    """Ranges are 90% intervals. What cannot be told yet is null, and `too_early` says why."""

    stories: int
    expressions: int
    too_early: str = ""
    cost: CostRange | None = None
    date: DateRange | None = None
    writers_to_come: int | None = None
    players_to_come: int | None = None
    people_a_day: float | None = None

    @property
    def is_reached(self) -> bool:
        return self.writers_to_come == self.players_to_come == 0


def forecast(
    study: Study,
    measures: Measures,
    *,
    stories: int | None = None,
    expressions: int | None = None,
    people_a_day: float | None = None,
) -> Forecast:
    written = round(measures.crowds[Role.WRITE].output.sum())
    stories = stories or max(study.target_stories, written + measures.unpaid_stories)
    expressions = expressions or stories * study.expressions_per_story
    rng = seeded()
    writing = project(measures.crowds[Role.WRITE], stories - measures.unpaid_stories, rng)
    playing = project(measures.crowds[Role.PLAY], expressions, rng, DRIFT)
    if writing is None or playing is None:
        lacking = [role for role, part in zip(Role, (writing, playing), strict=True) if not part]
        return Forecast(stories, expressions, " ".join(_lack(measures, role) for role in lacking))
    people, arrivals = writing.people + playing.people, measures.arrivals
    days = people / people_a_day if people_a_day else days_for(people, arrivals, rng)
    if days is not None and days[0] and not people_a_day:
        people_a_day = len(arrivals) / arrivals[0]
    cost = summarise(writing.cost + playing.cost)
    too_slow = f"Fewer than {FEWEST_PEOPLE} people came in the last {PACE_DAYS} days."
    return Forecast(
        stories,
        expressions,
        too_early=too_slow if days is None else "",
        cost=CostRange(round(cost.value), round(cost.low), round(cost.high)),
        date=None if days is None else _dates(measures.counted_at, summarise(days)),
        writers_to_come=math.ceil(writing.people[0]),
        players_to_come=math.ceil(playing.people[0]),
        people_a_day=people_a_day,
    )


def _lack(measures: Measures, role: Role) -> str:
    finished, people = len(measures.crowds[role].finished().cost), role.label.lower()
    if finished >= FEWEST_PEOPLE:
        return f"Nothing usable has come from the {people} yet."
    return f"It takes {FEWEST_PEOPLE} {people} who are through; so far {finished} can be counted."


def _dates(now: datetime, days: Estimate) -> DateRange:
    spans = (min(span, FURTHEST_DAYS) for span in (days.value, days.low, days.high))
    return DateRange(*(now + timedelta(days=span) for span in spans))
