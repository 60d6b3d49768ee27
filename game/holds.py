"""Brings rounds into line with the trust in their players. Every step can be undone.

It passes over rounds and stories that a move has locked, so it can neither stall play nor
deadlock. What it passed over is left for the next assessment.
"""

import time
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping

from django.db import transaction
from django.db.models import Q, QuerySet

from crowd import sql
from crowd.models import Participant
from game.dealing import recount
from game.models import Guess, Player, Reliability, Round
from game.queues import unlocked
from stories.models import Story
from stories.services import add_to_tally

ROUNDS_PER_TRANSACTION = 40
PAUSES = (0, 0.05)  # seconds before each try; a move holds its locks for less
REMOVED = [Participant.Standing.EXCLUDED, Participant.Standing.WITHDRAWN]

Trust = Player.Trust
Marks = Mapping[int, Mapping[str, str]]  # a round's new `doubt` or `recheck`, by its id


def trust_for(standing: str, flag: str | None, wants_checks: bool | None) -> str:
    if standing == Participant.Standing.TRUSTED:
        return ""
    if flag or standing in REMOVED:
        return Trust.BARRED
    return Trust.DOUBTED if wants_checks else ""


def with_wrong_trust(players: QuerySet[Player]) -> list[int]:
    grounds = "participant__standing", "reliability__flag", "reliability__wants_checks"
    rows = players.values_list("pk", "trust", *grounds)
    return [pk for pk, trust, *reasons in rows if trust != trust_for(*reasons)]


@transaction.atomic
def update_trust(player_id: int) -> None:
    """The grounds are read under the lock, so that a slow assessment undoes no later decision."""
    for player in Player.objects.filter(pk=player_id).select_for_update(no_key=True):
        found = Reliability.objects.filter(pk=player_id).first() or Reliability()
        player.trust = trust_for(player.participant.standing, found.flag, found.wants_checks)
        sql.update(player, "trust")


def wrongly_held(rounds: QuerySet[Round]) -> QuerySet[Round]:
    barred = Q(describer__trust=Trust.BARRED)
    return rounds.filter((barred & Q(held=False)) | (~barred & Q(held=True)))


def wrongly_counted(guesses: QuerySet[Guess]) -> QuerySet[Guess]:
    barred = Q(guesser__trust=Trust.BARRED)
    return guesses.filter((barred & Q(void=False)) | (~barred & Q(void=True)))


def settle(rounds: QuerySet[Round], guesses: QuerySet[Guess], marks: Marks) -> bool:
    """Hold, void and mark whatever of these needs it. Returns whether all of it was done."""
    held = wrongly_held(rounds).values_list("pk", flat=True)
    due = sorted({*marks, *held, *wrongly_counted(guesses).values_list("round", flat=True)})
    step = ROUNDS_PER_TRANSACTION
    batches = [due[start : start + step] for start in range(0, len(due), step)]
    for pause in PAUSES:
        time.sleep(pause if batches else 0)
        batches = [ids for ids in batches if not _settle(ids, marks)]
    return not batches


@transaction.atomic
def _settle(ids: Collection[int], marks: Marks) -> bool:
    wanted = Round.objects.filter(pk__in=ids)
    stories = list(unlocked(Story.objects.filter(pk__in=wanted.values("story"))))
    rounds = list(unlocked(wanted.filter(story__in=stories)))
    flipped = set(wrongly_held(wanted).values_list("pk", flat=True))
    # At a table the counts are its players' to write.
    free = [round.pk for round in rounds if round.table_id is None]
    miscounted = list(wrongly_counted(Guess.objects.filter(round__in=ids)))
    changes: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for guess in miscounted:
        if guess.round_id in free:
            guess.void = not guess.void
            sql.update(guess, "void")
            if guess.mode != Guess.Mode.CHECK:
                changes[guess.round_id]["right" if guess.correct else "wrong"] += 1 - 2 * guess.void
    for round_id, change in changes.items():
        sql.add(Round, round_id, change)
    for round in rounds:
        values = {**marks.get(round.pk, {}), "held": round.held != (round.pk in flipped)}
        vars(round).update(values)
        sql.update(round, *values)
    total: Counter[str] = Counter()
    for story in stories:
        total.update(recount(story))
    if stories:
        add_to_tally(study_id=stories[0].study_id, change=total)
    return len(rounds) == len(ids) and all(guess.round_id in free for guess in miscounted)
