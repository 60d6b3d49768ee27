"""How many more people a study has work for."""

import math

from django.db.models import Count, Sum

from crowd.models import Participant, Role, Study
from game import queues
from game.rules.targets import ROUNDS_PER_SET
from stories.selectors import tally_of


def has_work(study: Study, role: str, person: Participant | None) -> bool:
    """Asked at the door. A player who has come is let in for whatever is left."""
    if role == Role.WRITE:
        return writers_wanted(study) > 0
    return queues.work_remains(study, person.pk if person else queues.NOBODY)


def people_wanted(study: Study, role: str) -> int:
    return writers_wanted(study) if role == Role.WRITE else players_wanted(study)


def writers_wanted(study: Study) -> int:
    missing = study.target_stories - tally_of(study).stories
    return _people_for(missing, study, Role.WRITE)


def players_wanted(study: Study) -> int:
    """Nobody while the first stories are too few for a game, since a game is paid in full."""
    tally = tally_of(study)
    too_early = tally.stories < min(study.stories_per_game, study.target_stories)
    if too_early or not queues.work_remains(study):
        return 0
    return _people_for(max(1, readings_left(study)), study, Role.PLAY)


def readings_left(study: Study) -> int:
    """How often today's stories must still be read, at the least: each set by two people."""
    tally = tally_of(study)
    sets = math.ceil(max(0, tally.shortfall(study) - tally.undecided) / ROUNDS_PER_SET)
    return 2 * max(sets, tally.unread) + queues.backlog(study.pk).values("deal").distinct().count()


def _people_for(stories: int, study: Study, role: str) -> int:
    """Those who are at work will do their share."""
    each = study.terms(role).stories
    at_work = study.assignments.filter(role=role, status="active", posting__isnull=False)
    theirs = at_work.aggregate(people=Count("pk"), done=Sum("stories_done", default=0))
    return max(0, math.ceil((stories - each * theirs["people"] + theirs["done"]) / each))
