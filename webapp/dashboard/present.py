"""Who is here now, and whom to recruit next."""

import math
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Count, Q
from django.utils import timezone

from crowd.assignments import LONGEST_PAUSE
from crowd.models import Assignment, Role, Study
from game.models import Player
from game.queues import backlog, in_game
from stories.selectors import tally_of
from webapp.dashboard.estimates import FEWEST_PEOPLE, Crowd
from webapp.dashboard.pacing import paced
from webapp.dashboard.plan import work_per_story
from webapp.work.demand import players_wanted, writers_wanted


@dataclass(frozen=True)
class Presence:
    online: int
    writing: int
    playing: int
    waiting: int
    starting: int  # at the instructions or the practice


@dataclass(frozen=True)
class Backlog:
    unwritten_stories: int
    unread_stories: int
    stored_clues: int
    writers_wanted: int
    players_wanted: int  # for today's stories
    players_wanted_later: int  # for those still to be written
    advice: str


@paced
def presence_of(study: Study) -> Presence:
    waits = Q(phase=Player.Phase.WAITING) | Q(blocked=True)
    game = in_game(study.pk).aggregate(all=Count("pk"), waiting=Count("pk", filter=waits))
    since = timezone.now() - timedelta(seconds=LONGEST_PAUSE)
    here = study.assignments.filter(status=Assignment.Status.ACTIVE, seen_at__gte=since)
    writing = here.filter(role=Role.WRITE, qualified=True).count()
    before_game = Q(role=Role.PLAY) & (Q(player=None) | Q(player__phase=Player.Phase.PRACTICE))
    starting = here.filter(before_game | Q(role=Role.WRITE, qualified=False)).count()
    playing = game["all"] - game["waiting"]
    return Presence(game["all"] + writing + starting, writing, playing, game["waiting"], starting)


def backlog_of(study: Study, crowd: Crowd) -> Backlog:
    """Players for later stories are reckoned from those so far, or at first from the cost plan."""
    unwritten = max(0, study.target_stories - tally_of(study).stories)
    unread, stored, writers, players = _demand(study)
    seen, for_a_story = crowd.finished(), work_per_story(study)[-1].people
    if len(seen.output) >= FEWEST_PEOPLE and seen.output.sum():
        for_a_story = study.expressions_per_story * (1 + seen.awaits).sum() / seen.output.sum()
    later = math.ceil(unwritten * for_a_story)
    advice = _advice(study, writers, players, later)
    return Backlog(unwritten, unread, stored, writers, players, later, advice)


@paced
def _demand(study: Study) -> tuple[int, int, int, int]:
    unread = tally_of(study).unread
    return unread, backlog(study.pk).count(), writers_wanted(study), players_wanted(study)


def _advice(study: Study, writers: int, players: int, later: int) -> str:
    if not study.admits:
        return f"The study is {study.status}, so nobody new gets in."
    then = f" The stories still to be written will need about {_people(later, 'player')}."
    if writers and players:
        now = f"Recruit {_people(players, 'player')} for today's stories, and "
        now += f"{_people(writers, 'writer')} to reach the target."
    elif writers:
        now = f"Recruit writers first: {writers:,} to reach the target. More players would have "
        now += "nothing to do yet."
    elif players:
        now = f"Recruit {_people(players, 'player')}, and no more writers."
    else:
        now = "Recruit nobody just now: there is no work for more people."
    return now + then * bool(later)


def _people(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
