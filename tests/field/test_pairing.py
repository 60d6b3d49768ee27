"""What goes wrong with pairing in live studies."""

from collections import Counter

import pytest

from tests.field.stack import at_once
from tests.support.paid import Lab, Worker
from tests.support.services import wait_until
from tests.support.world import Person, make_study, play_story, seat_pair


def test_a_waiting_worker_who_shuts_the_tab_is_not_paired(room):
    room.open_study()
    gone, ann, bob = room.arrive(0), room.arrive(1), room.arrive(0)
    gone.go_on()
    gone.disconnect()
    wait_until(lambda: room.players("address")[0] == "")
    ann.go_on()
    assert ann.view["phase"] == "waiting"
    bob.go_on()
    ann.until(lambda view: view["table"] == bob.view["table"])
    assert room.players("phase") == ["waiting", "playing", "playing"]


def test_a_waiting_worker_who_has_gone_silent_is_not_paired(room):
    room.open_study()
    silent, ann = room.arrive(0), room.arrive(1)
    silent.send("sync")  # as a page does, every few seconds until its line dies
    silent.go_on()
    wait_until(lambda: room.players("address")[0] == "")
    ann.go_on()
    assert room.players("phase") == ["waiting", "waiting"]


def test_two_who_miss_each_other_in_the_lobby_meet_at_the_next_sync(room, stack):
    room.open_study()
    ann, bob = room.arrive(0), room.arrive(1)
    ann.go_on()
    with stack.database.transaction():
        stack.ask(
            "SELECT 1 FROM game_player WHERE participant_id = %s FOR UPDATE", room.player_id(ann)
        )
        bob.go_on()
    assert bob.view["phase"] == "waiting"
    bob.send("sync")
    assert bob.view["partner"] == "online"


@pytest.mark.django_db
def test_a_worker_who_comes_back_too_late_is_paired_only_when_they_ask():
    study = make_study(1)
    gone, bob = Person(study), Person(study)
    gone.go_on()
    gone.disconnect()
    bob.go_on()
    gone.run_out_of_time()
    gone.connect()
    assert (gone.view["phase"], bob.view["phase"]) == ("away", "waiting")
    gone.go_on()
    assert gone.view["table"] == bob.view["table"] is not None


def test_a_hundred_at_once_across_two_processes_each_get_one_game(room, stack):
    room.open_study(100, lobby_seconds=2)
    tabs = at_once(room.arrive, [0, 1] * 50)
    at_once(lambda tab: tab.go_on(), tabs)
    for tab in tabs:
        tab.until(lambda view: view["phase"] != "waiting")
    assert {tab.view["phase"] for tab in tabs} == {"playing"}
    tables = Counter(tab.view["table"] for tab in tabs)
    assert all(tables[tab.view["table"]] == 1 + bool(tab.view["partner"]) for tab in tabs)
    assert Counter(room.players("table_id")) == tables
    seats = "(SELECT count(*) FROM game_seat WHERE player_id = participant_id)"
    assert room.players(seats) == [1] * 100
    first, second = ({tab.view["table"] for tab in tabs if tab.site == url} for url in stack.urls)
    assert first & second


def test_when_no_partner_comes_solo_work_arrives_by_itself(room):
    room.open_study(lobby_seconds=1)
    ann = room.arrive()
    ann.go_on()
    ann.until(lambda view: view["phase"] == "playing")
    assert (ann.view["partner"], len(ann.todo("describe"))) == (None, 4)


@pytest.mark.django_db
def test_the_wait_for_a_partner_has_a_stated_limit_and_is_paid(clock):
    lab = Lab(stories=2, lobby_seconds=29, wait_share=1)
    ann = Worker(lab, lab.post("play")).player()
    ann.go_on()
    assert (ann.view["phase"], ann.view["seconds_left"]) == ("waiting", 29)
    clock.shift(29.5)
    Person.sweep()
    assert (ann.view["partner"], len(ann.todo("describe"))) == (None, 4)
    ann.send("leave")
    assert ann.worker.assignment.entries.get(kind="waiting").amount == 10  # at 12.00 an hour


@pytest.mark.django_db
def test_two_people_who_keep_meeting_are_parted_and_still_get_work():
    ann, bob = seat_pair(study := make_study(20, stories_per_game=20, wait_share=1))
    met = 1
    for _ in range(4):
        for person in (ann, bob):  # each walks away, and at once comes back to the lobby
            person.run_out_of_time()
        for person in (ann, bob):
            person.go_on()
        for person in (ann, bob):
            if person.view["phase"] == "waiting":
                person.run_out_of_time()
        assert (ann.view["phase"], bob.view["phase"]) == ("playing", "playing")
        met += ann.view["table"] == bob.view["table"]
    assert met == study.pairings_per_pair == 2

    newcomer = Person(study)
    newcomer.go_on()
    ann.run_out_of_time()
    ann.go_on()
    assert ann.view["table"] == newcomer.view["table"] is not None


@pytest.mark.django_db
def test_staying_together_for_a_whole_game_is_one_pairing():
    ann, bob = seat_pair(make_study(4, pairings_per_pair=1, wait_share=1))
    for _ in range(3):
        play_story(ann, bob)
        assert ann.view["table"] == bob.view["table"] is not None
