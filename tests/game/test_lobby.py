import pytest

from crowd.admission import enrol
from game.models import Round
from tests.support.world import (
    Person,
    change,
    make_story,
    make_study,
    play_story,
    seat_alone,
    seat_pair,
)

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("clock")]


def test_a_player_alone_in_the_study_does_not_wait_twice():
    ann = seat_alone(make_study(2))
    ann.describe_all()
    ann.go_on()
    assert (ann.view["phase"], ann.view["stories_done"]) == ("playing", 1)


def test_asking_for_more_time_counts_once():
    ann = Person(make_study(1))
    ann.go_on()
    ann.send("stay")
    ann.send("stay")
    assert ann.view["seconds_left"] > 50
    assert ann.view["extensions_left"] == 4


def test_nobody_gets_a_story_that_they_or_their_partner_wrote():
    study = make_study()
    writer = enrol(study=study)
    make_story(study, writer=writer)
    bob, ann = Person(study), Person(study, writer)
    bob.go_on()
    ann.go_on()
    assert (ann.view["phase"], bob.view["phase"]) == ("no_work", "waiting")
    bob.go_on(alone=True)
    bob.describe_all()
    bob.send("leave")
    ann.go_on()
    assert ann.view["phase"] == "no_work"


def test_a_second_tab_takes_over_and_closing_the_first_changes_nothing():
    ann, bob = seat_pair(study := make_study(1))
    second_tab = Person(study, ann.participant, practised=False)
    ann.disconnect()
    assert ann.replaced
    assert (second_tab.view["table"], bob.view["partner"]) == (bob.view["table"], "online")


def test_a_slow_partner_is_left_behind_and_can_still_finish():
    study = make_study(2, patience_seconds=20, wait_share=1)
    quick, slow = seat_pair(study)
    quick.describe_all()
    assert quick.view["seconds_left"] == 20
    quick.run_out_of_time()
    assert (quick.view["notice"], len(quick.todo("describe"))) == ("partner_slow", 4)
    assert slow.view["notice"] == "partner_left"
    slow.guess_all()
    slow.describe_all()
    slow.send("leave")
    assert len(seat_alone(study).todo("guess")) == 2


def test_a_clue_that_arrives_restarts_the_long_clock():
    quick, slow = seat_pair(make_study(1, turn_seconds=300))
    quick.describe_all()
    slow.describe(slow.todo("describe")[0])
    assert quick.view["seconds_left"] == 300


def test_clues_whose_guesser_vanished_return_to_the_pool():
    study = make_study(1)
    ann, gone = seat_pair(study)
    ann.describe_all()
    gone.run_out_of_time()
    assert [r["state"] for r in ann.view["rounds"] if r["role"] == "describe"] == ["stored"] * 2
    assert Round.objects.filter(lapse="abandoned").count() == 2
    ann.go_on()
    assert len(seat_alone(study).todo("guess")) == 2


def test_a_closed_study_lets_people_finish_the_story_in_hand():
    ann, bob = seat_pair(study := make_study(3))
    change(study, status="closed")
    play_story(ann, bob)
    assert [(p.view["phase"], p.view["score"]) for p in (ann, bob)] == [("no_work", 60)] * 2
