"""The bonuses for verified and for hard clues. A stranger may decide one long after the game."""

import random
from collections import defaultdict
from contextlib import suppress
from datetime import timedelta

from django.db import transaction
from django.db.models import CharField, Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import Cast
from django.utils import timezone

from crowd.errors import Refused
from crowd.models import Assignment, Entry, Participant, Role, Study
from crowd.models.work import PAYABLE
from crowd.money.ledger import account_of
from crowd.sql import Prepared
from game.hard_clues import (
    EARNS_HARD_BONUS,
    PLAYABLE,
    PROMISED,
    ask_second_guessers,
    evidence_is_in,
)
from game.models import DECIDED, VERIFIED, Guess, Round

PEOPLE_A_RUN = 500
# When a study closes, nobody loses a bonus because no guesser came.
UNREFUTED = ~Q(clue="") & Q(held=False, right__gte=F("wrong"))

Kind = Entry.Kind
Won = list[tuple[int, int]]  # an assignment and a round each


def settle_bonuses(
    study: Study,
    *,
    everyone: bool = False,
    partly: bool = False,
    leaving: Participant | None = None,
) -> None:
    """Book what is due, and give back what was held for clues that did not earn it.

    Only people with money held for them are looked at, unless `everyone` is: a reviewer can
    still verify a clue after that. `partly` draws some of a crowd, so that a run costs no more.
    Whoever is `leaving` gets the bonus for the clues that are hard by now.
    """
    for_verified = Q(fixed_terms__bonus__gt=0)
    players = study.assignments.filter(for_verified | PROMISED, role=Role.PLAY)
    waiting = players.filter(bonus_left__gt=0)
    ids = sorted(_ids(waiting))
    if not (everyone or ids):
        return
    if partly and ids:
        share = ids[random.randrange(0, len(ids), PEOPLE_A_RUN) :][:PEOPLE_A_RUN]
        waiting = waiting.filter(pk__range=(share[0], share[-1]))
    is_over = not study.hands_out_work and not players.filter(ended_at=None).exists()
    finished = waiting.filter(_all_decided(study) | _cannot_wait(study))
    # Found first, so that a clue which is decided meanwhile is booked before the money goes.
    done_with = _ids(waiting if is_over else finished)
    payable = (players if everyone else waiting).filter(PAYABLE)
    earns = UNREFUTED if is_over else VERIFIED & DECIDED
    owed = payable.filter(for_verified)
    _book_all(Kind.BONUS, [*unbooked_clues(owed, Kind.BONUS, earns), *_unbooked_hits(owed, earns)])
    if promised := _ids(payable := payable.filter(PROMISED)):
        known = evidence_is_in(is_over=is_over) | _cannot_wait(study)
        ready = _ids(payable.filter(known | Q(participant=leaving) if leaving else known))
        hard = unbooked_clues(payable, Kind.HARD_BONUS, EARNS_HARD_BONUS)
        _book_all(Kind.HARD_BONUS, [won for won in hard if won[0] in ready])
        done_with -= promised - ready
        if study.hands_out_work:
            ask_second_guessers(payable)
    for assignment_id in sorted(done_with):
        with account_of(assignment_id) as account:
            account.assignment.bonus_left = 0


def unbooked_clues(assignments: QuerySet[Assignment], kind: str, earns: Q) -> Won:
    people = assignments.values("participant")
    clues = Round.objects.filter(earns, ~_is_booked(kind, "describer", "pk"), describer__in=people)
    return list(clues.values_list("describer__assignment", "pk"))


def _unbooked_hits(assignments: QuerySet[Assignment], earns: Q) -> Won:
    people = assignments.values("participant")
    hits = Guess.objects.filter(~_is_booked(Kind.BONUS, "guesser", "round"), guesser__in=people)
    hits = hits.filter(Exists(Round.objects.filter(earns, pk=OuterRef("round"))))
    return list(hits.filter(correct=True, void=False).values_list("guesser__assignment", "round"))


def _is_booked(kind: str, player: str, round: str) -> Exists:
    own = Entry.objects.filter(assignment=OuterRef(f"{player}__assignment"))
    return Exists(own.filter(kind=kind, ref=Cast(OuterRef(round), CharField())))


def _ids(assignments: QuerySet[Assignment]) -> set[int]:
    return set(assignments.values_list("pk", flat=True))


def _all_decided(study: Study) -> Q:
    person = OuterRef("participant")
    undecided = Round.objects.filter(PLAYABLE).exclude(clue="").exclude(DECIDED)
    return Q(
        ~Exists(undecided.filter(describer=person)),
        ~Exists(undecided.filter(guesses__guesser=person)),
        ended_at__lt=timezone.now() - timedelta(seconds=study.absence_seconds),
    )


def _cannot_wait(study: Study) -> Q:
    """Their id is to go, without which nothing is paid."""
    asked = Q(participant__erasure_asked=True, ended_at__isnull=False)
    return asked | Q(ended_at__lt=timezone.now() - timedelta(days=study.retention_days))


def _book_all(kind: str, won: Won) -> None:
    due = defaultdict(set)
    for assignment_id, round_id in won:
        due[assignment_id].add(round_id)
    for assignment_id, rounds in due.items():
        with suppress(Refused):  # the budget has nothing to spare: it stays due
            _book(kind, assignment_id, rounds)


@Prepared
def _booked(assignment: int, *, kind: str) -> QuerySet[Entry, tuple[str]]:
    return Entry.objects.filter(assignment=assignment, kind=kind).values_list("ref")


@transaction.atomic
def _book(kind: str, assignment_id: int, rounds: set[int]) -> None:
    with account_of(assignment_id) as account:
        own = account.assignment
        amount = own.terms.bonus if kind == Kind.BONUS else own.terms.hard_bonus
        for round_id in sorted(rounds - {int(ref) for (ref,) in _booked(own.pk, kind=kind)}):
            own.bonus_left = max(0, own.bonus_left - amount)
            account.earn(kind, amount, round_id)
