"""Check rounds, and guesses without the story."""

import json

import pytest

from game.models import Guess, HiddenGuess, Player, Round
from game.selectors import guess_accuracy, solved_without_story
from tests.support.world import Person, change, make_story, make_study, seat_alone
from webapp.audit import find_problems

pytestmark = pytest.mark.django_db


def with_stored_set(**settings):
    study = make_study(1, stories_per_game=1, **settings)
    describer = seat_alone(study)
    describer.describe_all()
    describer.send("leave")
    return study


def guess_and_leave(person, *, right=True):
    person.guess_all(right=right)
    person.send("leave")


def guess_hidden(person, names):
    for round_id, name in zip(person.todo("hidden"), names, strict=True):
        assert person.send("hidden_guess", round=round_id, name=name) is None


@pytest.mark.parametrize("why", ["share", "doubt"])
def test_a_check_looks_like_any_stored_set_and_changes_no_count(why):
    study = with_stored_set(recheck_share=1)
    guess_and_leave(seat_alone(study))
    ordinary = seat_alone(study)
    shown = ordinary.view
    guess_and_leave(ordinary)
    make_story(study)
    change(study, check_share=int(why == "share"))
    checked = Person(study)
    Player.objects.filter(pk=checked.id).update(trust="doubted" if why == "doubt" else "")
    checked.go_on(alone=why == "share")
    own = dict.fromkeys(["table", "names", "version"])
    assert checked.view | own == shown | own
    guess_and_leave(checked, right=False)
    assert Guess.objects.filter(mode="check", correct=False).count() == 4
    assert set(Round.objects.values_list("right", "wrong")) == {(2, 0)}
    assert guess_accuracy(study)["sample"] == {"guesses": 4, "right": 4}
    assert find_problems() == []


def test_neither_story_nor_result_is_sent_until_every_hidden_guess_is_in():
    study = with_stored_set(hidden_share=1)
    ann, story = seat_alone(study), study.stories.get()
    for round_id in ann.todo("hidden"):
        assert story.text[:30] not in json.dumps(ann.view, ensure_ascii=False)
        assert ann.guess(round_id) == "bad_guess"
        assert ann.send("hidden_guess", round=round_id, name="Nobody") == "bad_guess"
        target = Round.objects.get(pk=round_id).target
        for _ in range(2):
            assert ann.send("hidden_guess", round=round_id, name=target) is None
        assert ann.view["score"] == 0
        assert not any(round["target"] or round["answer"] for round in ann.view["rounds"])
    assert (ann.view["story"], len(ann.todo("guess"))) == (story.text, 4)
    assert HiddenGuess.objects.count() == 4


def test_it_takes_two_hidden_hits_to_be_solved_and_the_second_guesser_reads_nothing():
    study = with_stored_set(hidden_share=1)
    ids, targets = zip(*Round.objects.order_by("pk").values_list("pk", "target"), strict=True)
    first = seat_alone(study)
    guess_hidden(first, [*targets[:3], ""])
    guess_and_leave(first)
    assert solved_without_story(study) == {ids[3]: False}
    second = seat_alone(study)
    guess_hidden(second, [*targets[:2], ""])
    assert (second.view["phase"], second.view["stories_done"]) == ("no_work", 0)
    assert solved_without_story(study) == dict(zip(ids, [True, True, False, False], strict=True))
    assert guess_accuracy(study)["hidden"] == {"guesses": 4, "right": 3}
    assert seat_alone(study).view["phase"] == "no_work"
    assert find_problems() == []
