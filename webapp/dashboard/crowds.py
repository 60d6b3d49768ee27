"""What each person has cost and made, as the forecast needs it."""

from collections import Counter, defaultdict
from datetime import timedelta
from typing import Any

import numpy as np
from django.db.models import Case, Count, F, FloatField, IntegerField, Q, QuerySet, Sum, Value, When
from django.db.models.functions import Cast, Greatest
from django.utils import timezone

from crowd.models import Assignment, Entry, Role, Study
from crowd.money.fairness import gap_to_floor
from game.bonuses import unbooked_clues
from game.hard_clues import MISSED, PROMISED
from game.models import DECIDED, VERIFIED, Guess
from game.queues import backlog
from stories.models import Story
from webapp.dashboard.estimates import Crowd

LARGE = 10**12  # so that rounding to a whole cent leaves the ratio alone
# A stored set often leaves a tie for one more reader, and the last readers are paid for a whole
# game. With 1, forecasts of simulated play came out about 6% too low.
READINGS_TO_SETTLE = 2

Sums = defaultdict[int | None, float]  # by participant


def at_work(study: Study) -> Q:
    """A volunteer's assignment stays open for ever, so silence counts as its end."""
    gone = timezone.now() - timedelta(seconds=study.absence_seconds)
    return Q(status=Assignment.Status.ACTIVE, seen_at__gte=gone)


def in_order(study: Study, role: str) -> QuerySet[Assignment]:
    return study.assignments.filter(role=role).order_by("started_at", "pk")


def crowds_of(study: Study) -> dict[str, Crowd]:
    """Costs have fees and tax, and the bonuses, top-ups and guessers that are still to come."""
    usable = study.stories.filter(status=Story.Status.ACTIVE)
    written = _sums((usable, "writer", Value(1)))
    return {
        Role.WRITE: _crowd(study, Role.WRITE, written, Sums(float), Sums(float)),
        Role.PLAY: _crowd(study, Role.PLAY, *_players_shares(study), _readings_awaited(study)),
    }


def _crowd(study: Study, role: str, output: Sums, bonuses: Sums, readings: Sums) -> Crowd:
    people, floor = in_order(study, role), study.hourly_floor
    short = people.filter(ended_at__isnull=False, earned__lt=F("seconds") * floor / 3600)
    short = short.only(
        "study", "participant", "earned", "seconds", "waited", "stories_done", "fixed_terms"
    )
    top_ups = {own.participant_id: gap_to_floor(own, floor) for own in short}
    rows = []
    for pk, earned, held, done, busy in people.annotate(busy=at_work(study)).values_list(
        "participant", "earned", "bonus_left", "stories_done", "busy"
    ):
        # A bonus that arrives first makes the top-up that much smaller.
        to_come = max(top_ups.get(pk, 0), min(held, bonuses[pk]))
        rows.append((earned + to_come, output[pk], readings[pk], done, busy))
    pay, made, awaited, stories, working = np.array(rows, float).reshape(-1, 5).T
    ended = working == 0
    in_their_terms = awaited / max(1, stories[ended].sum())
    cost = (pay + in_their_terms * pay[ended].sum()) * (study.charges.gross(LARGE) / LARGE)
    return Crowd(cost, made, ~ended, in_their_terms * ended.sum())


def _readings_awaited(study: Study) -> Sums:
    """By describer. It takes a whole reading to guess a set, be it one tie-break or four clues."""
    stored = list(backlog(study.pk).values_list("describer", "deal"))
    sizes, readings = Counter(deal for _, deal in stored), Sums(float)
    for describer, deal in stored if study.hands_out_work else []:
        readings[describer] += READINGS_TO_SETTLE / sizes[deal]
    return readings


def _players_shares(study: Study) -> tuple[Sums, Sums]:
    """Each player's share of the expressions, and the sum of the bonuses they can still expect.

    A clue is shared evenly among its describer and its guessers. One that is still undecided is
    worth its chance of being verified, so that a pilot's backlog does not count as waste.
    """
    clues = study.rounds.filter(held=False, story__status=Story.Status.ACTIVE).exclude(clue="")
    known = clues.filter(DECIDED).aggregate(all=Count("pk"), good=Count("pk", filter=VERIFIED))
    chance = known["good"] / max(1, known["all"])
    guesses = Guess.objects.filter(
        round__study=study, round__held=False, round__story__status=Story.Status.ACTIVE, void=False
    ).exclude(mode=Guess.Mode.CHECK)
    undecided = clues.exclude(DECIDED)
    share, worth = _share_and_worth("", chance)
    guessers_share, guessed_worth = _share_and_worth("round__", chance)
    hits = guesses.filter(correct=True, round__in=undecided.values("pk"))
    bonuses = _sums(
        (undecided, "describer", worth * float(study.bonus)),
        (hits, "guesser", guessed_worth * float(study.bonus)),
    )
    promised = study.assignments.filter(PROMISED, bonus_left__gt=0)
    people = dict(promised.values_list("pk", "participant"))
    for own, _ in unbooked_clues(promised, Entry.Kind.HARD_BONUS, VERIFIED & MISSED):
        bonuses[people.get(own)] += study.hard_bonus
    return _sums((clues, "describer", share), (guesses, "guesser", guessers_share)), bonuses


def _share_and_worth(round: str, chance: float) -> tuple[Any, Any]:
    right, wrong = F(f"{round}right"), F(f"{round}wrong")
    tied = Q(**{f"{round}right": wrong})
    understood = Q(**{f"{round}right__gt": wrong})
    worth = Case(When(understood, 1.0), When(tied, chance), default=0.0, output_field=FloatField())
    return worth / Greatest(1 + right + wrong - Cast(f"{round}imported", IntegerField()), 1), worth


def _sums(*parts: tuple[QuerySet[Any], str, Any]) -> Sums:
    totals = Sums(float)
    for rows, person, amount in parts:
        for pk, total in rows.values_list(person).annotate(total=Sum(amount, default=0)):
            totals[pk] += total
    return totals
