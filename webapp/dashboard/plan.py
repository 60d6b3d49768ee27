"""What the settings should cost, before anyone has come."""

import math
from dataclasses import dataclass

from crowd.models import Role, Study
from game.rules.targets import ROUNDS_PER_SET

# Guesses, which a pilot replaces with measurements.
USABLE_STORIES = 0.95
VERIFIED_CLUES = 0.8
EARLY_LEAVERS = 0.1  # paid for the introduction, and gone before a story
MISSED_BY_MODEL = 0.3  # of verified clues
WAITING = 0.1  # of the time that players work
HARD_CLUES = (
    f"The model misses {MISSED_BY_MODEL:.0%} of verified clues. A stranger reads each set that has "
    f"one, and gets {VERIFIED_CLUES:.0%} of them right, which earn the bonus for hard clues."
)


@dataclass(frozen=True)
class Work:
    """One role's part in one story."""

    role: str
    people: float
    minutes: float
    pay: float


@dataclass(frozen=True)
class CostPlan:
    stories: int
    work: list[Work]
    minutes_per_story: float
    charges_per_story: int
    cost_per_story: int
    hours: float
    cost: int
    cap: int
    fits: bool
    affordable_stories: int | None
    affordable_minutes_per_story: float | None
    assumptions: list[str]


def work_per_story(study: Study) -> list[Work]:
    """Two people read a story for each set of clues, and strangers read it again for checks."""
    sets = max(1, study.expressions_per_story / (ROUNDS_PER_SET * VERIFIED_CLUES))
    spot_checks = study.screen_players / study.stories_per_game
    rechecks, terms = study.recheck_share + spot_checks, study.terms(Role.PLAY)
    if terms.hard_bonus:  # a set with a clue that the model missed goes to a stranger
        with_a_miss = 1 - (1 - VERIFIED_CLUES * MISSED_BY_MODEL) ** ROUNDS_PER_SET
        rechecks += max(0, 1 - rechecks) * with_a_miss
    readings = sets * (2 + rechecks + study.check_share)
    each = (2 + rechecks) * terms.bonus + MISSED_BY_MODEL * VERIFIED_CLUES * terms.hard_bonus
    return [
        _work(study, Role.WRITE, 1 / USABLE_STORIES, bonuses=0),
        _work(study, Role.PLAY, readings, bonuses=study.expressions_per_story * each),
    ]


def cost_plan(study: Study, stories: int | None = None) -> CostPlan:
    stories, work = stories or study.target_stories, work_per_story(study)
    minutes, pay = sum(part.minutes for part in work), sum(part.pay for part in work)
    cost, each = (study.charges.gross(math.ceil(pay * count)) for count in (stories, 1))
    return CostPlan(
        stories=stories,
        work=work,
        minutes_per_story=minutes,
        charges_per_story=each - math.ceil(pay),
        cost_per_story=each,
        hours=minutes * stories / 60,
        cost=cost,
        cap=study.cap,
        fits=cost <= study.cap,
        affordable_stories=stories * study.cap // cost if cost else None,
        affordable_minutes_per_story=minutes * study.cap / cost if cost else None,
        assumptions=[
            "People take the times in the settings.",
            f"{USABLE_STORIES:.0%} of stories are usable, and {VERIFIED_CLUES:.0%} of clues are "
            "verified.",
            f"{EARLY_LEAVERS:.0%} of people are paid for the introduction and go no further.",
            f"Waiting adds {WAITING:.0%} to players' time.",
            "Strangers recheck clues as often as the settings say.",
            *([HARD_CLUES] if study.terms(Role.PLAY).hard_bonus else []),
        ],
    )


def _work(study: Study, role: str, stories: float, *, bonuses: float) -> Work:
    terms = study.terms(role)
    finishers = stories / terms.stories
    leavers = finishers * EARLY_LEAVERS / (1 - EARLY_LEAVERS)
    wait = min(WAITING * terms.minutes, terms.wait_seconds / 60)
    minutes = finishers * (terms.minutes + wait) + leavers * study.intro_minutes
    pay = finishers * (terms.reward + terms.wait_pay(60 * wait)) + leavers * terms.intro_pay
    return Work(role, finishers + leavers, minutes, pay + bonuses)
