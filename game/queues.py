"""The work that a study has left, in the order in which it is handed out.

With `lock`, rows that another transaction holds are passed over, so nobody waits for a hand-out.
"""

from typing import Any, TypeVar

from django.db.models import Exists, Model, OuterRef, Q, QuerySet

from crowd.models import Study
from crowd.sql import Prepared
from game.models import IN_GAME, KNOWN_ANSWER, Player, Round, Seat
from game.rules.targets import ROUNDS_PER_SET, UNREAD
from stories.models import Story
from stories.selectors import tally_of

NOBODY = 0
A_CROWD = 50
Row = TypeVar("Row", bound=Model)
# The kinds of clue that a solo player is given.
KINDS = {"stored": Q(stored=True), "check": KNOWN_ANSWER, "solved_once": Q(solved_once=True)}


def target_met(study: Study) -> bool:
    return tally_of(study).shortfall(study) == 0


def wants_rounds(study: Study) -> bool:
    """Undecided rounds and each unread story's first set count, or the target is overshot."""
    tally = tally_of(study)
    return tally.undecided + ROUNDS_PER_SET * tally.unread < tally.shortfall(study)


def next_story(study: Study, first: int, second: int = NOBODY, *, lock: bool) -> Story | None:
    """The neediest story new to both players. Past the target, only one that nobody has read."""
    story = _neediest_story.first(study.pk, first, second, lock=lock)
    return None if story and story.priority != UNREAD and not wants_rounds(study) else story


def next_stored_clue(study: Study, player: int, *, lock: bool) -> Round | None:
    """Players' clues first. Imported ones are released anyway, so they only serve the target."""
    round = _first_stored_clue.first(study.pk, player, lock=lock)
    return None if round and round.imported and not wants_rounds(study) else round


def work_remains(study: Study, player: int = NOBODY) -> bool:
    return study.hands_out_work and bool(
        next_story(study, player, lock=False) or next_stored_clue(study, player, lock=False)
    )


def backlog(study_id: int) -> QuerySet[Round]:
    return _stored_clues(study_id).filter(imported=False)


def backlog_is_full(study: Study) -> bool:
    return bool(_backlog_entry(study.pk, number=study.backlog_limit))


@Prepared
def lock_rest_of_deal(story: int, deal: int, *, kind: str) -> QuerySet[Round]:
    rounds = Round.objects.filter(KINDS[kind], story=story, deal=deal, table=None)
    return unlocked(rounds.order_by("pk"))


@Prepared
def lock_control_clue(study: int, player: int, from_rank: int, *, kind: str) -> QuerySet[Round]:
    clues = Round.objects.filter(KINDS[kind], study=study, table=None, rank__gte=from_rank)
    clues = clues.filter(held=False, story__status=Story.Status.ACTIVE)
    return unlocked(_new_to(player, clues).order_by("rank"))[:1]


@Prepared
def lock_waiting_player(study: int, *besides: int) -> QuerySet[Player]:
    waiting = in_game(study).filter(phase=Player.Phase.WAITING).exclude(pk__in=besides)
    waiting = waiting.exclude(trust=Player.Trust.BARRED)
    return unlocked(waiting.order_by("?"))[:1]


@Prepared
def possible_partners(study: int, player: int) -> QuerySet[Player, Any]:
    return in_game(study).filter(partner=None).exclude(pk=player).values_list("pk")[:A_CROWD]


@Prepared
def _neediest_story(study: int, *players: int, lock: bool) -> QuerySet[Story]:
    seen = Seat.objects.filter(player__in=players, story=OuterRef("pk"))
    stories = (
        Story.objects.filter(study=study, status=Story.Status.ACTIVE, priority__isnull=False)
        .filter(~Exists(seen))
        .exclude(writer__in=players)
        .order_by("priority", "rounds_dealt", "rank")
    )
    return (unlocked(stories) if lock else stories)[:1]


@Prepared
def _first_stored_clue(study: int, player: int, *, lock: bool) -> QuerySet[Round]:
    clues = _new_to(player, _stored_clues(study)).order_by("imported", "rank")
    return (unlocked(clues) if lock else clues)[:1]


@Prepared
def _backlog_entry(study: int, *, number: int) -> QuerySet[Round]:
    return backlog(study)[number - 1 : number]


def _new_to(player: int, clues: QuerySet[Round]) -> QuerySet[Round]:
    seen = Seat.objects.filter(player=player, story=OuterRef("story"))
    clues = clues.filter(~Exists(seen)).exclude(story__writer=player)
    return clues.filter(story__names__1__isnull=False)  # one name leaves nothing to guess


def _stored_clues(study: int) -> QuerySet[Round]:
    return Round.objects.filter(study=study, stored=True, story__status=Story.Status.ACTIVE)


def in_game(study: int) -> QuerySet[Player]:
    return Player.objects.filter(IN_GAME, study=study).exclude(address="")


def unlocked(rows: QuerySet[Row]) -> QuerySet[Row]:
    return rows.select_for_update(skip_locked=True, no_key=True, of=["self"])
