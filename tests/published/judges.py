"""A model whose guesses a test decides, and games for it to guess."""

from django.utils import timezone

from game.judging import record_guesses, unguessed_rounds
from game.models import Judge
from tests.support.world import NAMES


def new_judge(*studies):
    name = f"model-{Judge.objects.count() + 1}"
    judge = Judge.objects.create(name=name, trained_on="earlier-v1", published_at=timezone.now())
    judge.studies.set(studies)
    return judge


def let_guess(judge, rounds, *, right, saw_story=False):
    """`right` is a truth, or a test of the round."""

    def name(round):
        hit = right(round) if callable(right) else right
        return next(name for name in NAMES if (name == round.target) == hit)

    guesses = [(round, name(round), saw_story) for round in unguessed_rounds(judge, rounds)]
    record_guesses(judge=judge, guesses=guesses)
