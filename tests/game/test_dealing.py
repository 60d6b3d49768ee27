import pytest

from game.models import Guess
from game.queues import target_met, work_remains
from game.selectors import guess_accuracy
from releases.importing import import_stories
from stories.selectors import tally_of
from tests.support.world import (
    NAMES,
    Person,
    change,
    make_story,
    make_study,
    play_story,
    record,
    seat_alone,
    seat_pair,
    write_lines,
)

pytestmark = pytest.mark.django_db


def guess_stored(study, *, right):
    person = seat_alone(study)
    guessed = person.todo("guess")
    person.guess_all(right=right)
    person.send("leave")
    return guessed


def test_stored_clues_are_served_only_with_those_drawn_with_them():
    study = make_study(1, expressions_per_story=8)
    describers = [seat_alone(study), seat_alone(study)]
    deals = [person.todo("describe") for person in describers]
    for person in describers:
        person.describe_all()
        person.send("leave")
    assert sorted(guess_stored(study, right=True) for _ in deals) == deals
    assert set(Guess.objects.values_list("mode", flat=True)) == {"replay"}


def test_a_short_set_is_not_filled_with_rounds_that_unread_stories_will_bring():
    study = make_study(2)
    describer = seat_alone(study)
    describer.describe(describer.todo("describe")[0])
    describer.send("leave")
    change(study, expressions_per_story=2)
    guesser = seat_alone(study)
    guesser.guess_all()
    assert [round["role"] for round in guesser.view["rounds"]] == ["guess"]


def test_imported_clues_come_singly_and_targets_to_describe_only_afterwards(tmp_path):
    study = make_study()
    one_each = [{"text": f"the number {n}", "target": name} for n, name in enumerate(NAMES)]
    file = write_lines(tmp_path / "in.jsonl", [record("a", expressions=one_each)])
    import_stories(path=file, slug=study.slug)
    ann = seat_alone(study)
    assert [r["role"] for r in ann.view["rounds"]] == ["guess"]
    ann.guess_all()
    assert [r["role"] for r in ann.view["rounds"]] == ["guess"] + ["describe"] * 3


def test_a_tie_goes_to_one_more_guesser_who_stays_out_of_the_sample():
    study = make_study(1, recheck_share=1, stories_per_game=1)
    play_story(*seat_pair(study))
    assert tally_of(study).verified == 4
    assert len(guess_stored(study, right=False)) == 4
    assert tally_of(study).verified == 0
    assert len(guess_stored(study, right=True)) == 4
    assert (tally_of(study).verified, work_remains(study)) == (4, False)
    assert guess_accuracy(study) == {
        "live": {"guesses": 4, "right": 4},
        "recheck": {"guesses": 8, "right": 4},
        "sample": {"guesses": 4, "right": 0},
    }


def test_a_full_backlog_is_guessed_before_any_pairing():
    study = make_study(3)
    waiting, describer = Person(study), seat_alone(study)
    describer.describe_all()
    describer.send("leave")
    waiting.go_on()
    change(study, backlog_limit=4)
    newcomer = Person(study)
    newcomer.go_on()
    assert (len(newcomer.todo("guess")), newcomer.view["partner"]) == (4, None)


def test_unread_stories_come_first_then_thin_ones():
    study = make_study(stories_per_game=1, expressions_per_story=12)
    make_story(study)
    play_story(*seat_pair(study))
    thin = make_story(study)
    play_story(*seat_pair(study), right=False)
    unread = make_story(study)
    assert [seat_pair(study)[0].view["story"] for _ in range(2)] == [unread.text, thin.text]


def test_play_stops_at_the_target():
    study = make_study(1, stories_per_game=1)
    play_story(*seat_pair(study))
    assert target_met(study)
    assert seat_alone(study).view["phase"] == "no_work"


def test_a_story_retires_after_twelve_guessed_rounds():
    study = make_study(1, stories_per_game=1)
    for _ in range(3):
        play_story(*seat_pair(study), right=False)
    assert (Guess.objects.count(), target_met(study), work_remains(study)) == (12, False, False)


def test_a_crowd_that_arrives_at_once_does_not_overshoot_the_target():
    study = make_study(2)
    crowd = [seat_alone(study) for _ in range(4)]
    assert [person.view["phase"] for person in crowd] == ["playing"] * 2 + ["no_work"] * 2
    crowd[0].send("leave")
    crowd[3].go_on(alone=True)
    assert crowd[3].view["phase"] == "playing"


def test_a_story_that_everyone_walks_away_from_retires():
    study = make_study(1)
    for _ in range(4):
        assert work_remains(study)
        seat_alone(study).send("leave")
    assert not work_remains(study)


def test_a_story_with_one_name_is_not_played(tmp_path):
    study = make_study()
    file = write_lines(tmp_path / "in.jsonl", [record("a", names=["Boris"])])
    import_stories(path=file, slug=study.slug)
    assert not work_remains(study)
