"""One transaction's hold on a player, their partner and their table."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import lru_cache

from django.db import transaction
from django.db.models import Q, QuerySet, Subquery
from django.utils import timezone

from crowd import sql
from crowd.selectors import recent_study
from game import practice
from game.models import Player, Round
from game.rules.scoring import story_points
from stories.models import Story
from stories.selectors import story_row
from stories.services import add_to_tally

# A move that was sent in time may still be on its way. So only a player's own socket, which takes
# calls in turn, ends their time at a table on the dot; all else waits this much longer.
SLACK = timedelta(seconds=10)


@lru_cache(maxsize=4096)
def story_content(story_id: int) -> Story:
    """For the text and the names, which never change."""
    return story_row(story_id, lock=False)[0]


@sql.Prepared
def _lock_pair(player: int) -> QuerySet[Player]:
    pair = Player.objects.filter(Q(pk=player) | Q(partner=player))
    return pair.select_for_update(no_key=True).order_by("pk")


@sql.Prepared
def _rounds_before(player: int) -> QuerySet[Round]:
    table = Player.objects.filter(pk=player).values("table")
    return Round.objects.filter(table=Subquery(table)).order_by("pk")


class Sitting:
    """Changes to its players are made in memory and saved when it ends; all else at once."""

    def __init__(self, actor: Player, players: list[Player], rounds: list[Round]) -> None:
        self.actor = actor
        self.study = recent_study(pk=actor.study_id)
        self.now = timezone.now()
        self.players: dict[int, Player] = {}
        self.tables: dict[int, list[Round]] = {actor.table_id: rounds} if actor.table_id else {}
        self.tally_change: Counter[str] = Counter()
        self.heard_from: Player | None = None
        self.going_alone: Player | None = None
        self.round_changed = self.changed = False
        self.as_loaded: dict[int, dict[str, object]] = {}
        for player in players:
            self.admit(player)

    def admit(self, player: Player) -> None:
        """Take charge of a player whose row this transaction has locked."""
        self.players[player.pk] = player
        self.as_loaded[player.pk] = vars(player).copy()

    def after(self, seconds: float) -> datetime:
        return self.now + timedelta(seconds=seconds)

    def partner_of(self, player: Player) -> Player | None:
        return self.players[player.partner_id] if player.partner_id else None

    def story_of(self, player: Player) -> Story:
        return story_content(player.story_id) if player.story_id else practice.STORY

    def rounds_of(self, player: Player) -> list[Round]:
        if player.table_id is None:
            practising = player.phase == Player.Phase.PRACTICE
            return practice.practice_rounds(player) if practising else []
        return self.tables[player.table_id]

    def has_work(self, player: Player) -> bool:
        return any(
            round.story_hidden
            or (round.describer_id == player.pk and round.awaits_clue)
            or (round.guesser_id == player.pk and round.clue and not round.answer)
            for round in self.rounds_of(player)
        )

    def hides_story(self, player: Player) -> bool:
        return any(round.story_hidden for round in self.rounds_of(player))

    def expects_clue(self, player: Player) -> bool:
        return any(r.guesser_id == player.pk and r.awaits_clue for r in self.rounds_of(player))

    def points_in_hand(self, player: Player) -> int:
        played = self.rounds_of(player) if player.table_id else []
        return story_points([round.answer == round.target for round in played])

    def save(self) -> None:
        # A pair's views carry the higher of their two versions, so one write advances both.
        version = 1 + max(player.version for player in self.players.values())
        for player in self.players.values():
            before = self.as_loaded[player.pk]
            fields = [name for name, value in vars(player).items() if value != before[name]]
            if fields or (player is self.actor and self.round_changed):
                player.version = version
                sql.update(player, *fields, "version")
                self.changed = True
        # Last, because every table of the study waits for this one row.
        add_to_tally(study_id=self.study.pk, change=self.tally_change)


@contextmanager
def sitting_of(player_id: int) -> Iterator[Sitting]:
    while True:
        with transaction.atomic():
            players, rounds = sql.together(_lock_pair.ask(player_id), _rounds_before.ask(player_id))
            [actor] = [player for player in players if player.pk == player_id]
            # Paired while we waited for the lock: start again, to lock both rows in order.
            if actor.partner_id in (None, *(player.pk for player in players)):
                yield Sitting(actor, players, rounds)
                return
