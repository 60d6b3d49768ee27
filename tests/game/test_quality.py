import pytest
from django.utils import timezone

from game import quality
from game.models import DECIDED, VERIFIED, Assessment, Guess, Player, Reliability, Round
from game.quality import apply_standing, assess, assess_studies
from game.queues import work_remains
from releases.services import make_release
from stories.selectors import tally_of
from tests.support.world import Person, change, make_study, play_story, seat_alone, seat_pair
from webapp.audit import find_problems

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("files")]


@pytest.fixture
def no_pilot(monkeypatch):
    monkeypatch.setattr(quality, "PILOT_PLAYERS", 0)


def played_game(stories=5, **settings):
    study = make_study(stories, stories_per_game=stories, **{"screen_players": True, **settings})
    pair = seat_pair(study)
    for _ in range(stories):
        play_story(*pair)
    return study, pair


def stranger_guesses(study, *, right):
    stranger = seat_alone(study)
    stranger.guess_all(right=right)
    stranger.send("leave")


def set_standing(person, standing):
    person.participant.standing = standing
    person.participant.save()
    apply_standing(person.participant)


def flags(people):
    return [Reliability.objects.get(pk=person.id).flag for person in people]


def waiting():
    return Round.objects.filter(stored=True).count()


def test_one_set_that_a_stranger_understands_clears_a_pair(no_pilot):
    study, _ = played_game()
    assert not Round.objects.filter(VERIFIED | DECIDED).exists()
    release = make_release(study=study)
    assert (release.expressions, release.contents["clues_left_out"]["unchecked"]) == (0, 20)
    assert (waiting(), tally_of(study).undecided) == (4, 20)
    stranger_guesses(study, right=True)
    assert make_release(study=study).expressions == 20
    assert (Round.objects.filter(VERIFIED & DECIDED).count(), work_remains(study)) == (20, False)
    assert find_problems() == []


def test_the_spot_check_is_drawn_only_when_the_pair_has_parted(no_pilot):
    study = make_study(2, stories_per_game=2, screen_players=True)
    pair = seat_pair(study)
    play_story(*pair)
    assess(study)
    assert (waiting(), tally_of(study).verified) == (0, 0)


def test_a_private_code_is_rechecked_set_by_set_and_a_reviewer_can_overrule(no_pilot):
    study, pair = played_game()
    assess(study)
    for _ in range(10):
        if not waiting():
            break
        assert waiting() == 4
        stranger_guesses(study, right=False)
        assert make_release(study=study).expressions == 0
    assert flags(pair) == ["code", "code"]
    assert Round.objects.filter(guesses__mode="recheck").distinct().count() < 20
    assert find_problems() == []
    for person in pair:
        set_standing(person, "trusted")
    assess(study)
    assert not Round.objects.filter(held=True).exists()
    assert tally_of(study).verified == Round.objects.filter(wrong=0).count() > 0


@pytest.mark.parametrize("closed", [False, True])
def test_where_no_stranger_can_be_expected_the_card_says_so(closed, monkeypatch):
    study, _ = played_game(2)
    if closed:
        monkeypatch.setattr(quality, "PILOT_PLAYERS", 0)
        change(study, status="closed")
    release = make_release(study=study)
    assert release.expressions == 8
    assert "**8 expressions count on a live partner's word alone.**" in release.card


def test_a_random_guesser_is_flagged_and_the_partner_s_clues_get_another_guesser(no_pilot):
    study = make_study(5, screen_players=True, expressions_per_story=1)
    honest, careless = seat_pair(study)
    for _ in range(5):
        for person in (honest, careless):
            person.describe_all()
        honest.guess_all()
        careless.guess_all(right=False)
        for person in (honest, careless):
            person.go_on()
    assess(study)
    assert flags([honest, careless]) == ["", ""]
    while waiting():
        stranger_guesses(study, right=True)
        assess(study)
    assert flags([honest, careless]) == ["", "random"]
    assert list(Round.objects.filter(VERIFIED).values_list("describer")) == [(honest.id,)] * 10
    assert find_problems() == []


@pytest.mark.parametrize("standing", ["excluded", "withdrawn"])
def test_a_standing_takes_effect_at_once_and_can_be_undone(standing):
    study, (ann, bob) = played_game(2, screen_players=False)
    set_standing(ann, standing)
    assert (tally_of(study).verified, tally_of(study).undecided) == (0, 4)
    assert set(Round.objects.filter(stored=True).values_list("describer")) == {(bob.id,)}
    assert make_release(study=study).expressions == 0
    set_standing(ann, "ordinary")
    assert (tally_of(study).verified, waiting()) == (8, 0)
    assert find_problems() == []


def test_the_card_counts_a_withdrawn_describer_s_clues():
    study = make_study(1)
    ann = seat_alone(study)
    ann.describe_all()
    ann.send("leave")
    stranger_guesses(study, right=True)
    set_standing(ann, "withdrawn")
    assert "| The describer withdrew | 4 |" in make_release(study=study).card


def test_a_player_barred_in_mid_story_is_parted_from_the_partner_and_caught_up_with():
    study = make_study(4)
    ann, bob = seat_pair(study)
    bob.describe_all()
    ann.guess(ann.todo("guess")[0])
    set_standing(ann, "excluded")
    play_story(ann, bob)
    assert (ann.view["phase"], ann.view["partner"]) == ("playing", None)
    assess(study)
    assert not Guess.objects.filter(guesser=ann.id, void=False).exists()
    assert tally_of(study).verified == 0
    assert find_problems() == []


def test_a_barred_player_in_the_lobby_is_not_picked_as_a_partner():
    study = make_study(2)
    ann, bob = Person(study), Person(study)
    ann.go_on()
    set_standing(ann, "excluded")
    bob.go_on()
    assert bob.view["phase"] == "waiting"


def test_the_duty_skips_a_study_that_is_unchanged_or_resting(monkeypatch):
    study, _ = played_game(1)
    runs = []
    monkeypatch.setattr(quality, "assess", lambda study: runs.append(assess(study)))
    monkeypatch.setattr(quality, "REST_PER_SECOND_OF_WORK", 10**6)

    def runs_after(*, rested):
        if rested:
            Assessment.objects.update(rests_until=timezone.now())
        assess_studies()
        return len(runs)

    assert runs_after(rested=True) == 1
    stranger_guesses(study, right=True)
    assert [runs_after(rested=rested) for rested in (False, True, True)] == [1, 2, 2]
    assert Reliability.objects.count() == Player.objects.count() == 3
