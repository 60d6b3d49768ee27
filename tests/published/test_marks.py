"""What a model's guesses change in the game, which is nothing, and in a release."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from game import judging
from game.models import ModelGuess, Reliability, Round
from game.quality import assess
from game.rules.hardness import Attempt, deciding, is_hard
from modelserver.analysis.exam import Exam
from releases.services import copy_release, make_release
from stories.selectors import tally_of
from tests.published.judges import let_guess, new_judge
from tests.support.world import (
    make_study,
    play_story,
    read_lines,
    seat_alone,
    seat_pair,
)
from webapp.audit import find_problems
from webapp.work.withdrawal import withdraw

pytestmark = pytest.mark.django_db
ATTEMPTS = st.builds(Attempt, st.text(max_size=2), st.booleans(), st.booleans())


@pytest.fixture
def release_of(files, tmp_path):
    def release_of(study):
        release = make_release(study=study)
        copy_release(release=release, folder=tmp_path / "out")
        return release, [e for line in read_lines(tmp_path / "out") for e in line["expressions"]]

    return release_of


def guessed_twice():
    study = make_study(1, recheck_share=1)
    pair = seat_pair(study)
    play_story(*pair)
    stranger = seat_alone(study)
    stranger.guess_all()
    stranger.send("leave")
    return study, pair, stranger


@given(st.lists(ATTEMPTS, max_size=4), st.integers(0, 3), st.integers(0, 3))
def test_hard_takes_a_miss_and_two_people_and_a_remembered_story_says_nothing(tries, right, wrong):
    telling = [attempt for attempt in tries if not (attempt.right and attempt.saw_story)]
    hard = is_hard(deciding(tries), right=right, wrong=wrong, verified=right > wrong)
    if not telling:
        assert hard is None
    elif telling[-1].right:
        assert hard is False
    else:
        assert (hard is True) == (right >= 2 and right > wrong)
        assert (hard is False) == (wrong > right)


@pytest.mark.parametrize("right", [True, False])
def test_a_models_guess_changes_no_round_view_or_estimate(right):
    study = make_study(2, screen_players=True)
    first, second = seat_pair(study)
    first.describe_all()
    second.describe_all()
    first.guess_all()

    def everything():
        assess(study)
        views = [person.stored_view() | {"seconds_left": 0} for person in (first, second)]
        rows = [list(table.objects.order_by("pk").values()) for table in (Round, Reliability)]
        return views, rows, tally_of(study).verified

    before = everything()
    let_guess(new_judge(study), study.rounds.all(), right=right)
    assert ModelGuess.objects.count() == 4
    assert everything() == before


def test_a_report_can_tell_live_clues_from_replayed_ones(release_of, tmp_path):
    study, _, _ = guessed_twice()
    first = study.rounds.earliest("pk")
    first.guesses.filter(mode="live").update(mode="replay")
    release_of(study)
    modes = [item.fields["mode"] for item in Exam(tmp_path / "out").items]
    assert modes == ["replay", "live", "live", "live"]


def test_a_release_tells_hard_from_not_hard_from_not_judged(release_of):
    study, _, _ = guessed_twice()
    release, unjudged = release_of(study)
    assert [(e["hard"], e["judge"]) for e in unjudged] == [(None, None)] * 4
    assert "| not judged |" in release.card

    judge = new_judge(study)
    missed, hit, remembered, _ = (
        Round.objects.filter(pk=r.pk) for r in study.rounds.order_by("pk")
    )
    let_guess(judge, missed, right=False, saw_story=True)
    let_guess(judge, hit, right=True)
    let_guess(judge, remembered, right=True, saw_story=True)
    release, marked = release_of(study)
    assert [(e["hard"], e["judge"], e["judge_right"], e["judge_saw_story"]) for e in marked] == [
        (True, "model-1", False, True),
        (False, "model-1", True, False),
        (None, "model-1", True, True),
        (None, None, None, None),
    ]
    assert "| model-1 | earlier-v1 | 1 | 1 | 0 | 1 |" in release.card
    assert "not judged either: 1." in release.card
    assert (release.version, release.contents["splits"]["train"]["hard"]) == (2, 1)
    assert make_release(study=study) == release


def test_the_later_model_counts_unless_it_may_only_remember(release_of):
    study, _, _ = guessed_twice()
    let_guess(new_judge(study), study.rounds.all(), right=False)
    later, ids = new_judge(study), sorted(study.rounds.values_list("pk", flat=True))
    let_guess(later, Round.objects.filter(pk=ids[0]), right=True)
    let_guess(later, Round.objects.filter(pk=ids[1]), right=True, saw_story=True)
    let_guess(later, Round.objects.filter(pk=ids[2]), right=False)
    assert [(e["hard"], e["judge"]) for e in release_of(study)[1]] == [
        *((False, "model-2"), (True, "model-1"), (True, "model-2"), (True, "model-1"))
    ]
    assert set(ModelGuess.objects.filter(first=True).values_list("judge__name")) == {("model-1",)}


def test_a_withdrawal_takes_its_clues_and_its_guesses_out_of_the_marks(release_of):
    study, (first, _), stranger = guessed_twice()
    let_guess(new_judge(study), study.rounds.all(), right=False)
    assert [e["hard"] for e in release_of(study)[1]] == [True] * 4
    withdraw(participant=stranger.participant, erase=True)
    assert [(e["hard"], e["judge_right"]) for e in release_of(study)[1]] == [(None, False)] * 4
    withdraw(participant=first.participant, erase=True)
    release, left = release_of(study)
    assert (left, release.contents["hard"]) == ([], {"judges": [], "not_guessed": 0})
    assert find_problems() == []


def test_looks_of_a_fixed_size_find_each_clue_of_the_chosen_studies_once(monkeypatch):
    monkeypatch.setattr(judging, "ROUNDS_A_LOOK", 4)
    chosen, other = make_study(3), make_study(1)
    pair = seat_pair(chosen)
    play_story(*pair)
    play_story(*seat_pair(other))
    play_story(*pair)  # and a third story has no clues yet
    judge, looks, below = new_judge(chosen), [], None
    while below != 0:
        stories, below = judging.look_below(judge, below, skip=())
        looks.append([len(one.rounds) for one in judging.unguessed_in(judge, stories)])
        let_guess(judge, Round.objects.filter(story__in=stories), right=True)
    assert sorted(looks) == [[], [], [], [4], [4]]
    let_guess(judge, other.rounds.all(), right=True)  # as if the study had just been taken away
    assert set(ModelGuess.objects.values_list("round__study")) == {(chosen.pk,)}
