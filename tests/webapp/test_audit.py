import pytest
from django.db.models import F

from crowd.admission import enrol
from game.models import Guess, HiddenGuess, Player, Round, Seat
from modelserver.jobs.models import Job
from releases.models import Release
from releases.services import make_release
from stories.models import SimilarityKey, Story, Tally
from tests.support.world import make_study, play_story, seat_pair
from webapp.audit import find_problems

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("files")]


def playing():
    return Player.objects.filter(phase="playing")


def guess_hidden(*, correct):
    earlier = Guess.objects.first()
    HiddenGuess.objects.create(round=earlier.round, guesser=earlier.guesser, correct=correct)


FAULTS = {
    "duplicate-detection keys": lambda: SimilarityKey.objects.all().delete(),
    "without their draft": lambda: Story.objects.update(writer=enrol(study=make_study())),
    "own story": lambda: Story.objects.update(writer=Player.objects.first().pk),
    "Seats in another study": lambda: Player.objects.update(study=make_study()),
    "filed under another study": lambda: Round.objects.update(study=make_study()),
    "describer never saw": lambda: Seat.objects.all().delete(),
    "player who never saw": lambda: Seat.objects.all().delete(),
    "differ from their guesses": lambda: Guess.objects.first().delete(),
    "open at no table": lambda: Round.objects.update(table=None),
    "empty table": lambda: playing().update(phase="away", table=None, story=None, partner=None),
    "marked wrongly": lambda: Guess.objects.update(correct=False),
    "without a clue": lambda: Round.objects.update(clue=""),
    "own clue": lambda: Round.objects.update(guesser=None, describer=Player.objects.first()),
    "one-sided pair": lambda: playing().filter(pk=playing().first().pk).update(partner=None),
    "without a deadline": lambda: Player.objects.update(deadline=None),
    "against their describer's trust": lambda: Round.objects.update(held=True),
    "against their guesser's trust": lambda: Guess.objects.update(void=True),
    "flag and standing": lambda: Player.objects.update(trust="barred"),
    "hidden stories at no table": lambda: Round.objects.update(is_check=True),
    "with a wrong mark": lambda: guess_hidden(correct=True),
    "who knew the story": lambda: guess_hidden(correct=False),
    "without a run": lambda: Job.objects.create(release=Release.objects.get(), status="succeeded"),
    "none of their names": lambda: Round.objects.update(target="Nobody"),
    "differ from their rounds": lambda: Story.objects.update(rounds_dealt=9),
    "running totals": lambda: Tally.objects.update(verified=F("verified") + 1),
    "missing or changed": lambda: Release.objects.get().archive.delete(save=False),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_found(fault):
    study = make_study(2)
    play_story(*seat_pair(study))
    make_release(study=study)
    assert find_problems() == []
    FAULTS[fault]()
    assert any(fault in problem for problem in find_problems())
