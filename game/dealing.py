"""Puts rounds on a table, and takes them off again."""

import random
from collections import Counter
from collections.abc import Sequence
from itertools import cycle
from typing import Any

from django.db.models import QuerySet

from crowd import sql
from game import queues
from game.models import Player, Round, Seat, Table
from game.rules.targets import ROUNDS_PER_SET, Result, draw_targets, story_counts
from game.sitting import Sitting
from stories.models import Story, random_rank
from stories.selectors import story_row
from stories.services import change_story

OFF_THE_TABLE = dict(table_id=None, guesser_id=None, answer="", is_check=False, story_hidden=False)  # noqa: C408

rng = random.SystemRandom()


def deal_new_rounds(sitting: Sitting, players: Sequence[Player]) -> bool:
    """Seat a pair, or one describer, at the story that needs them most."""
    story = queues.next_story(sitting.study, *(player.pk for player in players), lock=True)
    if story is None:
        return False
    _seat(sitting, players, story.pk)
    _add_rounds(sitting, players, story)
    return True


def deal_stored_clues(sitting: Sitting, player: Player) -> bool:
    first = queues.next_stored_clue(sitting.study, player.pk, lock=True)
    return _deal_clues(sitting, player, first, "stored")


def deal_control(sitting: Sitting, player: Player, kind: str) -> bool:
    """Checks, or clues for a second guess without the story, from a random place in their queue."""
    for rank in (random_rank(), 0):
        if first := queues.lock_control_clue.first(player.study_id, player.pk, rank, kind=kind):
            break
    return _deal_clues(sitting, player, first, kind)


def fill_set(sitting: Sitting, player: Player) -> None:
    """Reading is the dear part, so a short set of stored clues is filled with targets to describe.

    These come only after the guesses: they favour the characters that no stored clue is about.
    """
    study, rounds = sitting.study, sitting.rounds_of(player)
    dealt_here = any(round.deal_id == round.table_id for round in rounds)
    if len(rounds) >= ROUNDS_PER_SET or dealt_here or player.is_barred:
        return
    if study.hands_out_work and queues.wants_rounds(study) and not queues.backlog_is_full(study):
        [story] = story_row(rounds[0].story_id, lock=True)
        if story.status == Story.Status.ACTIVE and story.priority is not None:
            _add_rounds(sitting, [player], story)


def leave_table(sitting: Sitting, player: Player) -> None:
    """Keep what the player finished and put back what they did not; the last one out clears."""
    rounds, partner = sitting.rounds_of(player), sitting.partner_of(player)
    player.score += sitting.points_in_hand(player)
    has_read = any(player.pk in (round.describer_id, round.guesser_id) for round in rounds)
    player.stories_done += has_read and not sitting.has_work(player)
    for round in rounds:
        if round.describer_id == player.pk and round.awaits_clue:
            round.lapse = Round.Lapse.ABANDONED
            sql.update(round, "lapse")
        elif partner and round.guesser_id == player.pk and not round.answer:
            round.guesser_id = None
            sql.update(round, "guesser_id")
    if partner:
        partner.partner_id, partner.notice = None, Player.Notice.PARTNER_LEFT
    else:
        for round in rounds:
            vars(round).update(OFF_THE_TABLE)
            sql.update(round, *OFF_THE_TABLE)
        [story] = story_row(rounds[0].story_id, lock=True)
        sitting.tally_change.update(recount(story))
    player.table_id = player.story_id = player.partner_id = player.deadline = None
    player.ready = player.blocked = False
    player.phase, player.notice = Player.Phase.AWAY, ""


@sql.Prepared
def _results(story: int) -> QuerySet[Round, Any]:
    return Round.objects.filter(story=story).values_list(*Result._fields)


def _deal_clues(sitting: Sitting, player: Player, first: Round | None, kind: str) -> bool:
    """Seat a guesser before clues whose targets were drawn together.

    Clues of different deals lean towards different characters, and imported ones follow no
    known pattern. Served side by side, either would let a guesser eliminate.
    """
    if first is None:
        return False
    rounds = [first]
    if first.deal_id:
        rounds = queues.lock_rest_of_deal(first.story_id, first.deal_id, kind=kind)
    table = _seat(sitting, [player], first.story_id)
    # Checks are hidden as often as other clues, or a hidden story would prove a set real.
    reads = kind != "solved_once"
    hidden = not reads or rng.random() < sitting.study.hidden_share
    for round in rounds:
        round.table_id, round.guesser_id = table.pk, player.pk if reads else None
        round.is_check, round.story_hidden = kind == "check", hidden
        sql.update(round, "table_id", "guesser_id", "is_check", "story_hidden")
    sitting.tables[table.pk] = rounds
    return True


def _seat(sitting: Sitting, players: Sequence[Player], story_id: int) -> Table:
    table = Table(story_id=story_id)
    sql.insert(table)
    sql.append(*(Seat(player_id=p.pk, story_id=story_id, table_id=table.pk) for p in players))
    sitting.tables[table.pk] = []
    for player, other in zip(players, reversed(players), strict=True):
        player.phase, player.deadline = Player.Phase.PLAYING, None
        player.table_id, player.story_id = table.pk, story_id
        player.partner_id = None if other is player else other.pk
    return table


def _add_rounds(sitting: Sitting, players: Sequence[Player], story: Story) -> None:
    on_table = sitting.rounds_of(players[0])
    results = _results_of(story) if story.rounds_dealt else []
    targets = draw_targets(story.names, results, rng)[: ROUNDS_PER_SET - len(on_table)]
    # Sampled by the set, so that the stranger who reads the story gets a whole set to guess.
    recheck = Round.Recheck.SAMPLE if rng.random() < sitting.study.recheck_share else ""
    doubt = Round.Doubt.UNCHECKED if len(players) == 2 and sitting.study.screen_players else ""
    rounds = [
        Round(
            study_id=story.study_id,
            story_id=story.pk,
            target=target,
            describer_id=describer.pk,
            guesser_id=describer.partner_id,
            deal_id=describer.table_id,
            table_id=describer.table_id,
            recheck=recheck,
            doubt=doubt,
            held=describer.is_barred,
        )
        for target, describer in zip(targets, cycle(players))
    ]
    sql.insert(*rounds)
    on_table += rounds
    results += [Result(round.target, held=round.held) for round in rounds]
    sitting.tally_change.update(recount(story, results))


def recount(story: Story, results: list[Result] | None = None) -> Counter[str]:
    """Bring a locked story's counts up to date, and return the change to its study's totals."""
    results = _results_of(story) if results is None else results
    return change_story(story, **story_counts(story.names, results))


def _results_of(story: Story) -> list[Result]:
    return [Result(*row) for row in _results(story.pk)]
