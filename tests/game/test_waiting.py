import asyncio

import pytest
from pytest import approx

from game.consumers import GameConsumer
from game.models import Player
from tests.support.world import Person, make_study, play_story, seat_alone, seat_pair

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("clock")]
# A share of a fifth allows a second of waiting for four of work.
WAITS = {"lobby_seconds": 8, "patience_seconds": 40, "wait_share": 0.2}


def has_spent(person, *, worked, waited=0):
    Player.objects.filter(pk=person.id).update(worked=worked, waited=waited)


def seconds_left(person):
    return approx(person.view["seconds_left"], abs=1)


def finish_story(first, second):
    for person in (first, second):
        person.describe_all()
    first.guess_all()


@pytest.mark.parametrize(("worked", "waited", "wait"), [(40, 0, 28), (40, 20, 8), (400, 0, 40)])
def test_the_wait_for_a_clue_grows_with_the_players_work(worked, waited, wait):
    quick, _ = seat_pair(make_study(2, **WAITS))
    has_spent(quick, worked=worked, waited=waited)
    quick.describe_all()
    assert seconds_left(quick) == wait


def test_a_partner_who_is_only_guessing_is_waited_for_less():
    quick, slow = seat_pair(make_study(2, **WAITS))
    finish_story(quick, slow)
    has_spent(quick, worked=40)
    quick.go_on()
    assert seconds_left(quick) == 18


def test_with_no_allowance_left_a_player_goes_on_and_the_guesses_stay_live():
    quick, slow = seat_pair(study := make_study(2, **WAITS))
    finish_story(quick, slow)
    has_spent(quick, worked=40, waited=30)
    quick.go_on()
    assert (quick.view["stories_done"], len(quick.todo("describe"))) == (1, 4)
    slow.guess_all()
    assert study.rounds.filter(guesses__mode="live").count() == 4


def test_a_closed_socket_is_waited_for_briefly_and_a_return_is_forgiven():
    ann, bob = seat_pair(make_study(2, **WAITS | {"wait_share": 1}))
    ann.describe_all()
    bob.disconnect()
    assert seconds_left(ann) == 20
    bob.connect()
    assert seconds_left(ann) == 40
    bob.describe_all()
    assert len(ann.todo("guess")) == 2


@pytest.mark.parametrize(("others", "phase"), [(1, "playing"), (4, "waiting")])
def test_the_lobby_is_only_for_when_a_partner_is_likely(others, phase):
    study = make_study(8, **WAITS)
    for _ in range(others):
        seat_alone(study)
    ann = seat_alone(study)
    ann.describe_all()
    has_spent(ann, worked=100)
    ann.go_on()
    assert ann.view["phase"] == phase


def test_nobody_waits_in_the_lobby_for_a_pair_that_stays_together():
    study = make_study(8, **WAITS)
    pair, ann = seat_pair(study), seat_alone(study)
    ann.describe_all()
    ann.go_on()
    assert ann.view["phase"] == "playing"
    play_story(*pair)
    assert pair[0].view["table"] == pair[1].view["table"]


@pytest.mark.parametrize(("stories", "paired"), [(2, False), (3, True)])
def test_late_in_a_game_stored_clues_come_before_a_new_partner(stories, paired):
    study = make_study(8, stories_per_game=stories)
    ann, describer, waiting = seat_alone(study), seat_alone(study), Person(study)
    describer.describe_all()
    describer.send("leave")
    waiting.go_on()
    ann.describe_all()
    ann.go_on()
    assert (bool(ann.view["partner"]), len(ann.todo("guess"))) == (paired, 0 if paired else 4)


def test_a_socket_ends_a_wait_without_the_sweep(monkeypatch):
    async def scenario():
        settled = asyncio.Queue()
        monkeypatch.setattr(GameConsumer, "refresh", lambda own: settled.put_nowait(own.player_id))
        for player_id, waits in ((1, [0.001, None]), (2, [0.001, 60]), (3, [60, 0.02])):
            socket = GameConsumer()
            socket.player_id, socket.alarm, socket.is_open = player_id, None, True
            for seconds in waits:
                socket.set_alarm(seconds)
        return await asyncio.wait_for(settled.get(), 30)

    assert asyncio.run(scenario()) == 3
