from datetime import timedelta

import pytest
from django.db import OperationalError

from crowd.models import Assignment, Pulse
from game import pulse, services
from game.models import Player
from game.outages import record_pulse
from game.sitting import SLACK
from tests.support.paid import Lab, Worker
from tests.support.world import Person, make_study, seat_alone, seat_pair
from webapp.audit import find_problems
from webapp.work.ending import end_what_is_over

pytestmark = pytest.mark.django_db
LIMITS = {"turn_seconds": 60, "patience_seconds": 20}


def serve(clock, seconds, *processes):
    for _ in range(seconds):
        clock.shift(1)
        for process in processes or ["web.a"]:
            record_pulse(process)
        Person.sweep()


def seconds_left(person):
    return round(person.stored_view()["seconds_left"])


def attach(person, process):
    person.address = f"{process}/{person.id}"
    Person.online[person.address] = person
    Player.objects.filter(pk=person.id).update(address=person.address)


@pytest.mark.parametrize("outage", [5, 90, 30 * 86_400])
def test_an_outage_gives_back_all_of_its_time_and_ten_seconds_more(clock, outage):
    record_pulse("web.a")
    ann, bob = seat_pair(make_study(2, **LIMITS))
    ann.describe_all()
    before = seconds_left(ann), seconds_left(bob)
    clock.shift(outage)
    assert services.overdue_players() == []
    assert round(record_pulse("web.b").total_seconds()) == outage
    assert (seconds_left(ann), seconds_left(bob)) == (before[0] + 10, before[1] + 10)
    assert record_pulse("web.c") is None  # it is made good once
    assert seconds_left(bob) == before[1] + 10
    bob.describe_all()
    ann.guess_all()
    assert (ann.view["partner"], ann.view["points"] > 0) == ("online", True)


def test_without_an_outage_the_same_time_runs_out(clock):
    ann = seat_alone(make_study(2, **LIMITS))
    serve(clock, 60 + SLACK.seconds - 2)
    assert ann.view["phase"] == "playing"
    serve(clock, 3)
    assert ann.view["phase"] == "away"


def test_only_a_players_own_socket_ends_their_time_on_the_dot(clock):
    ann, bob = seat_pair(make_study(2, **LIMITS))
    clock.shift(61)
    bob.describe_all()
    ann.connect()  # her page is about to repeat a move that it sent in time
    assert ann.view["phase"] == "playing"
    ann.send("sync")
    assert ann.view["phase"] == "away"


def test_an_outage_does_not_use_up_the_patience_for_a_partner(clock):
    record_pulse("web.a")
    ann, bob = seat_pair(make_study(2, **LIMITS))
    ann.describe_all()
    patience = seconds_left(ann)
    bob.disconnect()
    clock.shift(200)
    record_pulse("web.a")
    bob.connect()
    assert seconds_left(ann) == patience


def test_the_players_of_one_dead_process_get_time_and_are_not_paired(clock):
    study = make_study(4, lobby_seconds=60, **LIMITS)
    (ann, bob), unaffected, waiting = seat_pair(study), seat_alone(study), Person(study)
    waiting.go_on()
    for person, process in [(ann, "web.dead"), (waiting, "web.dead"), (bob, "web.a")]:
        attach(person, process)
    record_pulse("web.dead")
    serve(clock, 5)
    assert [pulse.name for pulse in Pulse.objects.all()] == ["web.a"]
    assert [seconds_left(person) for person in (ann, bob, unaffected)] == [69, 69, 55]
    assert bob.stored_view()["partner"] == "offline"
    newcomer = Person(study)
    newcomer.go_on()
    assert newcomer.view["phase"] == "waiting"


@pytest.mark.parametrize(
    ("outage", "waiting", "counted"), [(60, 60, 60), (240, 150, 240), (86_400, 150, 300)]
)
def test_an_outage_is_paid_as_waiting_and_counts_as_time(clock, outage, waiting, counted):
    lab = Lab(stories=3)
    record_pulse("web.a")
    ann = Worker(lab, lab.post("play")).player()
    ann.go_on(alone=True)
    clock.shift(outage)
    record_pulse("web.a")
    ann.describe_all()
    ann.go_on(alone=True)
    own = Assignment.objects.get(participant=ann.id)
    assert (round(own.waited), round(own.seconds)) == (waiting, counted)
    assert find_problems() == []


def test_nobody_loses_their_place_for_being_away_during_an_outage(clock):
    lab = Lab(stories=3, absence_seconds=30)
    record_pulse("web.a")
    ann = Worker(lab, lab.post("play")).player()

    def status():
        end_what_is_over(lab.study)
        return Assignment.objects.get(participant=ann.id).status

    clock.shift(100)
    assert status() == "active"
    serve(clock, 29)
    assert status() == "active"
    serve(clock, 3)
    assert status() == "absent"


def test_somebody_who_is_slow_in_the_practice_is_not_absent(clock):
    lab = Lab(stories=3, absence_seconds=30)
    worker = Worker(lab, lab.post("play")).enter()
    ann = Person(lab.study, worker.assignment.participant, practised=False)
    clock.shift(20)
    ann.guess(ann.todo("guess")[0], "Ann")
    for seconds, status in [(20, "active"), (11, "absent")]:
        clock.shift(seconds)
        ann.send("sync")  # an open tab is no sign of life
        end_what_is_over(lab.study)
        assert worker.assignment.status == status


def test_a_host_whose_clock_is_fast_takes_nobody_for_dead(clock, monkeypatch):
    record_pulse("web.a")
    database_time = Pulse.objects.get().seen_at
    monkeypatch.setattr("crowd.uptime.shared_time", lambda: database_time)
    clock.shift(30)
    assert record_pulse("web.fast") is None
    assert Pulse.objects.count() == 2


class TestHeart:
    @pytest.fixture
    def heart(self, monkeypatch, clock):
        async def at_once(call):
            return call()

        def store(process):
            heart.log.append("pulse")
            clock.shift(heart.stalls.pop() if heart.stalls else 0)
            if heart.is_down:
                raise OperationalError("down")

        heart = pulse.Heart()
        heart.is_started, heart.is_down, heart.log, heart.stalls = True, False, [], []
        monkeypatch.setattr(pulse, "in_thread", at_once)
        monkeypatch.setattr(pulse, "record_pulse", store)
        return heart

    def move(self, heart):
        with pytest.raises(StopIteration):
            heart.run(heart.log.append, "move").send(None)

    def test_a_due_pulse_comes_before_the_move(self, heart, clock):
        self.move(heart)
        self.move(heart)
        clock.shift(timedelta(seconds=2))
        self.move(heart)
        assert heart.log == ["pulse", "move", "move", "pulse", "move"]

    def test_a_pulse_that_was_held_up_is_made_again(self, heart):
        heart.stalls.append(20)
        self.move(heart)
        assert heart.log == ["pulse", "pulse", "move"]

    def test_after_a_silence_no_move_is_made_until_a_pulse_is_stored(self, heart, clock):
        heart.is_down = True
        for _ in range(3):
            with pytest.raises(OperationalError):
                self.move(heart)
        heart.is_down = False
        clock.shift(1)
        self.move(heart)
        assert heart.log == ["pulse", "pulse", "move"]
