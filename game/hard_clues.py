"""What the bonus for hard clues takes: a second guesser, and all the evidence on its describer.

The first model to guess a clue decides its bonus, so publishing another changes nobody's pay.
"""

from django.db import transaction
from django.db.models import Exists, F, Func, OuterRef, Q, QuerySet, Subquery

from crowd.models import Assignment, Participant, Study
from crowd.money.terms import Terms
from game.judging import JUDGEABLE
from game.models import DECIDED, UNDERSTOOD, VERIFIED, Guess, ModelGuess, Round
from game.queues import unlocked
from game.rules.hardness import PEOPLE_RIGHT
from game.rules.verdicts import LIKELY_CODE
from stories.models import Story

NO_JUDGE = "The study offers a bonus for hard clues, but no published model guesses for it."
PROMISED = Q(fixed_terms__hard_bonus__gt=0)
PLAYABLE = Q(story__status__in=[Story.Status.ACTIVE, Story.Status.REPORTED])
_first_guess = ModelGuess.objects.filter(round=OuterRef("pk"), first=True)
JUDGED, MISSED = Q(Exists(_first_guess)), Q(Exists(_first_guess.filter(correct=False)))
# A model misses what only a partner understands, so a code counts also where nobody is flagged.
HONEST = Q(describer__participant__standing=Participant.Standing.TRUSTED) | Q(
    describer__reliability__flag="", describer__reliability__code_risk__lt=LIKELY_CODE
)
EARNS_HARD_BONUS = VERIFIED & MISSED & HONEST & Q(right__gte=PEOPLE_RIGHT)
LACKS_SECOND_GUESSER = VERIFIED & MISSED & Q(right=1)


def ask_second_guessers(promised: QuerySet[Assignment]) -> None:
    """Send to a stranger the sets in which the model missed a clue that one person got right.

    The whole set goes, since the clues that a model misses lean towards certain characters. Only
    verified clues count, so a pair's random spot check comes first, and the sample keeps its mark.
    """
    in_play = Round.objects.filter(story=OuterRef("story"), deal=OuterRef("deal"), table__gt=0)
    clues = Round.objects.filter(describer__in=promised.values("participant"), recheck="")
    clues = clues.filter(LACKS_SECOND_GUESSER, ~Exists(in_play))
    for story, deal in set(clues.values_list("story", "deal")):
        guessed_once = Round.objects.filter(story=story, deal=deal, right=1 - F("wrong"))
        with transaction.atomic():
            free = unlocked(guessed_once.filter(recheck="", table=None))
            ids = list(free.values_list("pk", flat=True))
            Round.objects.filter(pk__in=ids).update(recheck=Round.Recheck.HARD)


def evidence_is_in(*, is_over: bool) -> Q:
    """For assignments. Pay is never taken back, so it waits for all that could expose a cheat."""
    person = OuterRef("participant")
    awaited = (UNDERSTOOD & ~JUDGED) | LACKS_SECOND_GUESSER | ~DECIDED
    if is_over:  # no person will guess any more, but a model that is behind will
        awaited = JUDGEABLE & ~JUDGED & Q(right__gte=PEOPLE_RIGHT, study__judges__isnull=False)
    clues = Round.objects.filter(PLAYABLE, awaited, describer=person, held=False).exclude(clue="")
    guesses = Guess.objects.filter(round__describer=person).values(n=Func("pk", function="COUNT"))
    assessed = Q(player__reliability__clue_guesses=Subquery(guesses)) | Q(player=None)
    return Q(~Exists(clues), assessed, ended_at__isnull=False)


def missing_judge(study: Study, terms: Terms) -> list[str]:
    """What stands in the way of promising these terms truthfully."""
    return [NO_JUDGE] if terms.hard_bonus and not study.judges.exists() else []
