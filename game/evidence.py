"""A study's players, rounds and guesses as the arrays that the rules take."""

from functools import partial
from itertools import chain
from typing import Any

import numpy as np
from django.db import connection
from django.db.models import Case, F, IntegerField, Q, QuerySet, When
from django.db.models.functions import Coalesce
from numpy import ndarray as Array

from crowd.models import Participant, Study
from game.holds import REMOVED
from game.models import IN_GAME, Guess, Round
from game.rules.reliability import Guesses
from game.rules.verdicts import Players, Rounds
from stories.models import Story

ASKED = [Round.Recheck.SPOT, Round.Recheck.SUSPECT]


class Evidence:
    """Read while play goes on: guesses first, so that their rounds and players are all found."""

    def __init__(self, study: Study) -> None:
        round_id, guesser, correct, live = _columns(
            Guess.objects.filter(round__study=study),
            F("round"),
            F("guesser"),
            Q(correct=True),
            Q(mode=Guess.Mode.LIVE),
        )
        self.round_ids, describer, self.sampled, self.unchecked, self.suspect, *rest = _columns(
            study.rounds.filter(lapse=""),
            F("pk"),
            F("describer"),
            Q(recheck=Round.Recheck.SAMPLE),
            Q(doubt=Round.Doubt.UNCHECKED),
            Q(doubt=Round.Doubt.SUSPECT),
            F("deal"),
            F("rank"),
            Q(imported=False, story__status=Story.Status.ACTIVE),
            Q(table=F("deal")),
            Q(stored=True) | Q(table__isnull=False),
            Q(recheck__in=ASKED),
        )
        self.player_ids, *facts = _columns(
            study.players.all(),
            F("pk"),
            Q(participant__standing=Participant.Standing.TRUSTED),
            Q(participant__standing__in=REMOVED),
            IN_GAME,
            Q(partner__isnull=False),
            Q(reliability__flag__gt=""),
        )
        round = np.searchsorted(self.round_ids, round_id)
        # An imported clue has no known describer, so each that was guessed gets one of its own.
        nameless = np.unique(round[describer[round] == 0])
        describer = np.searchsorted(self.player_ids, describer)
        describer[nameless] = len(self.player_ids) + np.arange(len(nameless))
        self.players = Players(*(np.pad(fact, (0, len(nameless) + 1)) for fact in facts))
        self.rounds = Rounds(describer, *rest)
        guesser = np.searchsorted(self.player_ids, guesser)
        self.guesses = Guesses(round, describer[round], guesser, correct, live)


def _columns(rows: QuerySet[Any], *columns: F | Q) -> list[Array]:
    """Whole numbers for each F and truths for each Q, in the order of the ids; null is 0."""
    numbers = [
        Case(When(c, then=1), default=0)
        if isinstance(c, Q)
        else Coalesce(c, 0, output_field=IntegerField())
        for c in columns
    ]
    with connection.cursor() as cursor:  # the ORM would pass every number through `int`
        cursor.execute(*rows.order_by("pk").values_list(*numbers).query.sql_with_params())
        values = chain.from_iterable(iter(partial(cursor.fetchmany, 1000), []))
        table: Array = np.fromiter(values, np.dtype((np.int64, len(columns))))
    return [table[:, at] > 0 if isinstance(c, Q) else table[:, at] for at, c in enumerate(columns)]
