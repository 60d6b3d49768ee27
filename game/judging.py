"""A published model's guesses. They are kept apart from people's, and no move reads them."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from itertools import groupby

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from game.models import Judge, ModelGuess, Round
from stories.models import Story

ROUNDS_A_LOOK = 5000
JUDGEABLE = ~Q(clue="") & Q(held=False, story__status=Story.Status.ACTIVE)


@dataclass(frozen=True)
class Unguessed:
    """One story's clues that a model has yet to guess."""

    story: Story
    rounds: list[Round]


def look_below(judge: Judge, below: int | None, skip: Container[int]) -> tuple[list[int], int]:
    """The stories with unguessed clues among a stretch of rounds, and where that stretch ends.

    It starts under the id `below`, or at the newest round, and ends at 0 with the oldest. So a
    look costs the same however many rounds there are, and moves need keep no queue.
    """
    stretch = Round.objects.all() if below is None else Round.objects.filter(pk__lt=below)
    ids = stretch.order_by("-pk").values_list("pk", flat=True)
    end = next(iter(ids[ROUNDS_A_LOOK - 1 : ROUNDS_A_LOOK]), 0)
    studies = set(judge.studies.values_list("pk", flat=True))
    # Adding 0 keeps the database from walking the index of all the studies' rounds.
    stretch = stretch.alias(in_study=F("study") + 0).filter(pk__gte=end, in_study__in=studies)
    found = unguessed_rounds(judge, stretch).order_by("-pk").values_list("story", flat=True)
    return [story for story in dict.fromkeys(found) if story not in skip], end


def unguessed_in(judge: Judge, stories: Sequence[int]) -> list[Unguessed]:
    """In the order given."""
    rounds = unguessed_rounds(judge, Round.objects.filter(story__in=stories)).select_related(
        "story"
    )
    ordered = sorted(rounds, key=lambda round: (stories.index(round.story_id), round.pk))
    return [Unguessed(story, list(own)) for story, own in groupby(ordered, lambda r: r.story)]


def record_guesses(*, judge: Judge, guesses: Sequence[tuple[Round, str, bool]]) -> None:
    """Each is a round, the name guessed, and whether the model was trained on that story.

    A repeat changes nothing, and neither does a guess for a study that the model has since left.
    """
    studies = set(judge.studies.values_list("pk", flat=True))
    earlier = ModelGuess.objects.filter(round__in=[round.pk for round, *_ in guesses], first=True)
    guessed = set(earlier.values_list("round", flat=True))
    rows = [
        ModelGuess(
            round=round,
            judge=judge,
            name=name,
            correct=name == round.target,
            saw_story=saw_story,
            first=round.pk not in guessed,
        )
        for round, name, saw_story in guesses
        if round.study_id in studies
    ]
    ModelGuess.objects.bulk_create(rows, ignore_conflicts=True, batch_size=500)


def unguessed_rounds(judge: Judge, rounds: QuerySet[Round]) -> QuerySet[Round]:
    own = ModelGuess.objects.filter(round=OuterRef("pk"), judge=judge)
    return rounds.filter(JUDGEABLE, ~Exists(own))
