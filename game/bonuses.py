"""The bonus for each verified expression. A stranger may decide it long after the game."""

import random
from collections import defaultdict
from contextlib import suppress
from datetime import timedelta

from django.db import transaction
from django.db.models import CharField, Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import Cast
from django.utils import timezone

from crowd.errors import Refused
from crowd.models import Assignment, Entry, Role, Study
from crowd.models.work import PAYABLE
from crowd.money.ledger import account_of
from crowd.sql import Prepared
from game.models import DECIDED, VERIFIED, Guess, Round
from stories.models import Story

PEOPLE_A_RUN = 500
# When a study closes, nobody loses a bonus because no guesser came.
UNREFUTED = ~Q(clue="") & Q(held=False, right__gte=F("wrong"))


def settle_bonuses(study: Study, *, everyone: bool = False, partly: bool = False) -> None:
    """Book what is due, and give back what was held for clues that did not earn it.

    Only people with money held for them are looked at, unless `everyone` is: a reviewer can
    still verify a clue after that. `partly` draws some of a crowd, so that a run costs no more.
    """
    players = study.assignments.filter(role=Role.PLAY, fixed_terms__bonus__gt=0)
    waiting = players.filter(bonus_left__gt=0)
    ids = sorted(waiting.values_list("pk", flat=True))
    if not (everyone or ids):
        return
    if partly and ids:
        share = ids[random.randrange(0, len(ids), PEOPLE_A_RUN) :][:PEOPLE_A_RUN]
        waiting = waiting.filter(pk__range=(share[0], share[-1]))
    is_over = not study.hands_out_work and not players.filter(ended_at=None).exists()
    finished = waiting.filter(_expects_no_more(study))
    # Found first, so that a clue which is decided meanwhile is booked before the money goes.
    done_with = list((waiting if is_over else finished).values_list("pk", flat=True))
    payable = (players if everyone else waiting).filter(PAYABLE)
    due = _unbooked(payable, UNREFUTED if is_over else VERIFIED & DECIDED)
    for assignment_id, rounds in due.items():
        with suppress(Refused):  # the budget has nothing to spare: it stays due
            _book(assignment_id, rounds)
    for assignment_id in done_with:
        with account_of(assignment_id) as account:
            account.assignment.bonus_left = 0


def _expects_no_more(study: Study) -> Q:
    """No clue of theirs can still be decided, or their id is to go, without which none is paid."""
    now, person = timezone.now(), OuterRef("participant")
    playable = Round.objects.filter(story__status__in=[Story.Status.ACTIVE, Story.Status.REPORTED])
    undecided = playable.exclude(clue="").exclude(DECIDED)
    all_decided = Q(
        ~Exists(undecided.filter(describer=person)),
        ~Exists(undecided.filter(guesses__guesser=person)),
        ended_at__lt=now - timedelta(seconds=study.absence_seconds),
    )
    asked = Q(participant__erasure_asked=True, ended_at__isnull=False)
    return all_decided | asked | Q(ended_at__lt=now - timedelta(days=study.retention_days))


def _unbooked(assignments: QuerySet[Assignment], earns: Q) -> dict[int, set[int]]:
    def booked(player: str, round: str) -> Exists:
        own = Entry.objects.filter(assignment=OuterRef(f"{player}__assignment"))
        return Exists(own.filter(kind=Entry.Kind.BONUS, ref=Cast(OuterRef(round), CharField())))

    people = assignments.values("participant")
    clues = Round.objects.filter(earns, ~booked("describer", "pk"), describer__in=people)
    hits = Guess.objects.filter(~booked("guesser", "round"), guesser__in=people).filter(
        Exists(Round.objects.filter(earns, pk=OuterRef("round"))), correct=True, void=False
    )
    due = defaultdict(set)
    for assignment_id, round_id in (
        *clues.values_list("describer__assignment", "pk"),
        *hits.values_list("guesser__assignment", "round"),
    ):
        due[assignment_id].add(round_id)
    return due


@Prepared
def _booked(assignment: int) -> QuerySet[Entry, tuple[str]]:
    return Entry.objects.filter(assignment=assignment, kind=Entry.Kind.BONUS).values_list("ref")


@transaction.atomic
def _book(assignment_id: int, rounds: set[int]) -> None:
    with account_of(assignment_id) as account:
        own = account.assignment
        for round_id in sorted(rounds - {int(ref) for (ref,) in _booked(own.pk)}):
            own.bonus_left = max(0, own.bonus_left - own.terms.bonus)
            account.earn(Entry.Kind.BONUS, own.terms.bonus, round_id)
