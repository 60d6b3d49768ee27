"""Cases about players, from the game's estimates of their reliability."""

from dataclasses import dataclass
from zlib import crc32

from django.db import transaction

from crowd.models import Participant, Study
from game.models import Reliability
from webapp.review.cases import file_evidence, lock_cases, weigh
from webapp.review.evidence.signs import Kind, Sign
from webapp.review.models import Case, Finding


@dataclass(frozen=True)
class Estimate:
    """The hit rate with a perfect partner, its 90% interval, and the guesses behind it."""

    role: str
    mean: float
    low: float
    high: float
    right: int
    guesses: int


def estimates(player: int) -> list[Estimate]:
    if not (row := Reliability.objects.filter(player=player).first()):
        return []
    guessing = row.guessing, row.guessing_low, row.guessing_high
    describing = row.describing, row.describing_low, row.describing_high
    return [
        Estimate("guesser", *guessing, row.guesses_right, row.guesses),
        Estimate("describer", *describing, row.clue_guesses_right, row.clue_guesses),
    ]


def screen_players(study: Study) -> None:
    """Follow the game's flags. After a decision only a flag of another kind is new evidence."""
    filed = Finding.objects.filter(case__study=study, kind=Kind.PLAY)
    known = set(filed.values_list("case__participant", "source", "weight"))
    flagged = Reliability.objects.filter(player__study=study).exclude(flag="")
    current = set()
    for player, flag, risk in flagged.values_list("player", "flag", "risk"):
        source = crc32(flag.encode())
        current.add((player, source))
        if (player, source, risk) not in known:
            summary = f"{Reliability.Flag(flag).label}, with a probability of about {risk:.0%}."
            sign = Sign(Kind.PLAY, risk, summary, source=source)
            file_evidence(subject=Participant.objects.get(pk=player), signs=[sign])
    undecided = filed.filter(case__decision=None)
    for case, player, source in undecided.values_list("case", "case__participant", "source"):
        if (player, source) not in current:
            _lift_flag(case, source)


@transaction.atomic
def _lift_flag(case_id: int, source: int) -> None:
    [case] = lock_cases([case_id])
    if case.decision_id is None:
        case.findings.filter(kind=Kind.PLAY, source=source).delete()
        if case.state == Case.State.OPEN and not case.findings.exists():
            case.state = Case.State.UNFLAGGED
        case.version += 1
        weigh(case)
