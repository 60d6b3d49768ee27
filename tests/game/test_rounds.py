import json

import pytest

from game.models import Guess, RefusedClue, Round
from stories.models import Story
from stories.selectors import tally_of
from tests.support.world import NAMES, Person, make_study, play_story, seat_alone, seat_pair

pytestmark = pytest.mark.django_db


def test_practice_comes_first_and_stores_no_data():
    person = Person(make_study(1), practised=False)
    assert person.go_on() == "unfinished"
    person.guess(person.todo("guess")[0], "Mei")
    assert person.describe(person.todo("describe")[0], "the one called Kofi") == "name"
    person.describe_all()
    assert [r["state"] for r in person.view["rounds"]] == ["wrong", "stored"]
    assert person.go_on() is None
    assert (person.view["phase"], person.view["score"]) == ("waiting", 0)
    assert not Round.objects.exists()


def test_both_describe_at_once_and_both_see_each_result():
    ann, bob = seat_pair(make_study(1))
    assert len(ann.todo("describe")) == len(bob.todo("describe")) == 2
    round_id = ann.todo("describe")[0]
    ann.describe(round_id, "the night owl")
    assert bob.todo("guess") == [round_id]
    bob.guess(round_id)
    for person in (ann, bob):
        [shown] = [r for r in person.view["rounds"] if r["id"] == round_id]
        assert (shown["state"], shown["clue"]) == ("right", "the night owl")
        assert person.view["score"] == 10
    assert Guess.objects.get().mode == "live"


def test_no_target_reaches_the_guesser_before_the_guess():
    ann, bob = seat_pair(make_study(1))
    ann.describe_all()
    to_guess = [r for r in bob.view["rounds"] if r["role"] == "guess"]
    sent = json.dumps(
        {**bob.view, "story": "", "names": [], "rounds": to_guess}, ensure_ascii=False
    )
    assert len(to_guess) == 2
    assert not any(name in sent for name in NAMES)


def test_each_player_has_an_order_of_names_that_survives_a_reload():
    study = make_study(1, expressions_per_story=12)
    people = [seat_alone(study) for _ in range(3)] + [seat_alone(make_study(1)) for _ in range(9)]
    orders = [person.view["names"] for person in people]
    assert len(set(map(tuple, orders))) > 3
    for person, order in zip(people, orders, strict=True):
        person.connect()
        assert person.view["names"] == order


def test_repeated_moves_count_once():
    ann, bob = seat_pair(make_study(2))
    first, second = ann.todo("describe")
    for _ in range(2):
        assert ann.describe(first, "the night owl") is None
        assert bob.guess(first) is None
        assert ann.send("skip", round=second) is None
    assert ann.describe(first, "the early bird") == "late"
    assert bob.guess(first, right=False) == "late"
    assert (Guess.objects.count(), bob.view["score"], ann.view["skips_left"]) == (1, 10, 1)


def test_a_repeated_next_does_not_skip_the_new_story():
    ann, bob = seat_pair(make_study(3))
    old_table = ann.view["table"]
    play_story(ann, bob)
    new_table = ann.view["table"]
    assert ann.send("next", table=old_table, alone=True) is None
    assert ann.view["table"] == new_table != old_table


def test_nobody_can_play_a_round_that_is_not_theirs():
    study = make_study(2)
    ann, bob = seat_pair(study)
    stranger = seat_alone(study)
    first, second = ann.todo("describe")
    ann.describe(first)
    assert stranger.guess(first) == ann.guess(first) == "late"
    assert bob.describe(second) == bob.send("skip", round=second) == "late"
    assert bob.guess(second) == bob.guess(first, "Nobody") == "bad_guess"
    assert not Guess.objects.exists()


def test_refused_clues_are_kept_once_and_the_round_stays_open():
    ann = seat_alone(make_study(1))
    first, second, *_ = ann.todo("describe")
    assert ann.describe(first, "the friend of Boris") == ann.describe(first, "the friend of Boris")
    ann.describe(first, "the night owl")
    assert ann.describe(second, "The  Night owl!") == "repeat"
    kept = RefusedClue.objects.order_by("pk").values_list("text", "reason")
    assert list(kept) == [("the friend of Boris", "name"), ("The Night owl!", "repeat")]
    assert second in ann.todo("describe")


def test_skips_are_few():
    ann = seat_alone(make_study(1, skips_per_game=2))
    assert [ann.send("skip", round=r) for r in ann.todo("describe")[:3]] == [None, None, "no_skips"]
    assert Round.objects.filter(lapse="skipped").count() == 2


def test_a_game_is_several_stories_with_one_partner():
    study = make_study(5, stories_per_game=2)
    ann, bob = seat_pair(study)
    first_story = ann.view["story"]
    play_story(ann, bob)
    assert ann.view["story"] == bob.view["story"] != first_story
    play_story(ann, bob, right=False)
    assert [(p.view["phase"], p.view["score"]) for p in (ann, bob)] == [("finished", 60)] * 2
    assert (tally_of(study).verified, Guess.objects.filter(correct=False).count()) == (4, 4)


def test_a_reported_story_is_held_back_and_both_players_get_another():
    ann, bob = seat_pair(make_study(3))
    reported = ann.view["story"]
    ann.describe_all()
    ann.send("report", table=ann.view["table"], reason="personal")
    assert Story.objects.get(text=reported).status == "reported"
    assert reported not in (ann.view["story"], bob.view["story"])
    assert (bob.view["notice"], bob.view["stories_done"], bob.todo("guess")) == ("reported", 0, [])


def test_reports_are_limited():
    ann = seat_alone(make_study(5))
    answers = [ann.send("report", table=ann.view["table"], reason="nonsense") for _ in range(4)]
    assert answers == [None, None, None, "no_reports"]
