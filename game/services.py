"""The game's entry points. Each commits first, and returns whom to tell what."""

from contextlib import suppress
from dataclasses import dataclass

from django.db import IntegrityError
from django.db.models import Q
from django.utils import timezone

from crowd import sql
from crowd.errors import Refused
from crowd.models import Assignment
from crowd.uptime import Pulses
from game.lobby import advance
from game.models import IN_GAME, Player
from game.moves import Leave, Move
from game.pay import keep_accounts
from game.selectors import player_of
from game.sitting import SLACK, Sitting, sitting_of
from game.snapshot import View, view_of

Notices = list[tuple[str, View]]  # a socket's address, and the frame for it
REPLACED = {"type": "replaced"}


@dataclass
class Outcome:
    reply: View
    notices: Notices


def join_game(*, assignment: Assignment) -> Player:
    if player := player_of.first(assignment.participant_id):
        return player
    player = Player(
        participant_id=assignment.participant_id,
        assignment_id=assignment.pk,
        study_id=assignment.study_id,
        stories_due=assignment.terms.stories,
        wait_left=assignment.terms.wait_seconds,
        earned=assignment.earned,
    )
    with suppress(IntegrityError):  # two tabs at once
        sql.insert(player)
    return player


def play(*, player_id: int, move: Move, address: str = "") -> Outcome:
    refusal = None
    with sitting_of(player_id) as sitting:
        sitting.heard_from = sitting.actor
        sitting.actor.address = sitting.actor.address or address  # if it was taken for gone
        try:
            move.make(sitting, sitting.actor)
        except Refused as refused:  # caught inside the transaction, which keeps the refused clue
            refusal = {"reason": refused.reason, "message": str(refused)}
        outcome = _conclude(sitting)
    outcome.reply |= {"ref": move.ref, "refusal": refusal}
    if address not in ("", sitting.actor.address):  # the first notice was lost
        outcome.notices.append((address, REPLACED))
    return outcome


def connect(*, player_id: int, address: str) -> Outcome:
    """The newest socket takes over, and an older tab is told so."""
    with sitting_of(player_id) as sitting:
        older, sitting.actor.address = sitting.actor.address, address
        outcome = _conclude(sitting)
    if older:
        outcome.notices.append((older, REPLACED))
    return outcome


def disconnect(*, player_id: int, address: str) -> Notices:
    with sitting_of(player_id) as sitting:
        if sitting.actor.address == address:
            sitting.actor.address = ""
        return _conclude(sitting).notices


def dismiss(*, player_id: int) -> None:
    """End a game from outside. Open sockets catch up by themselves."""
    if player_of.first(player_id):
        play(player_id=player_id, move=Leave())


def overdue_players() -> list[int]:
    """Nobody's time runs out while no web process is serving."""
    now = timezone.now()
    if Pulses().is_outage:
        return []
    is_due = Q(deadline__lte=now - SLACK) | Q(deadline__lte=now, phase=Player.Phase.WAITING)
    return list(Player.objects.filter(IN_GAME, is_due).values_list("pk", flat=True))


def enforce_deadline(*, player_id: int) -> Notices:
    with sitting_of(player_id) as sitting:
        outcome = _conclude(sitting)
    address = sitting.actor.address
    return outcome.notices + ([(address, outcome.reply)] if address else [])


def _conclude(sitting: Sitting) -> Outcome:
    advance(sitting)
    keep_accounts(sitting)
    sitting.save()

    def frame(player: Player) -> View:
        return {"type": "view", "view": view_of(sitting, player)}

    others = [p for p in sitting.players.values() if p is not sitting.actor and p.address]
    notices = [(other.address, frame(other)) for other in others] if sitting.changed else []
    return Outcome(frame(sitting.actor), notices)
