"""Whatever people do, in whatever order, the stored data and every screen stay right."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from game.models import Guess, Player
from tests.support.world import Person, make_study
from webapp.audit import find_problems


def do_something(person, rng):
    describing, guessing, table = (
        person.todo("describe"),
        person.todo("guess"),
        person.view["table"],
    )
    choices = [
        (20 * bool(describing), lambda: person.describe(describing[0])),
        (20 * bool(guessing), lambda: person.guess(guessing[0], rng.choice(person.view["names"]))),
        (1 * bool(describing), lambda: person.send("skip", round=describing[0])),
        (0.3 * bool(table), lambda: person.send("report", table=table, reason="nonsense")),
        (8, lambda: person.go_on(alone=rng.random() < 0.1)),
        (1, person.run_out_of_time),
        (1, person.disconnect),
        (3, person.connect),
        (0.05, lambda: person.send("leave")),
    ]
    weights, actions = zip(*choices, strict=True)
    rng.choices(actions, weights)[0]()


def busy_study():
    return make_study(
        40, recheck_share=0.3, backlog_limit=12, stories_per_game=50, expressions_per_story=12
    )


@pytest.mark.django_db
@pytest.mark.parametrize("seed", range(3))
def test_notices_keep_every_screen_equal_to_a_fresh_view(seed):
    rng, study = random.Random(seed), busy_study()
    people = [Person(study) for _ in range(8)]
    for _ in range(700):
        do_something(rng.choice(people), rng)
        watcher = rng.choice(people)
        if Player.objects.get(pk=watcher.id).address:
            shown = watcher.view
            watcher.send("sync")
            if shown["phase"] != "waiting":  # a sync may find a waiting player work
                assert {**shown, "seconds_left": 0} == {**watcher.view, "seconds_left": 0}
    assert Guess.objects.count() > 20
    assert find_problems() == []


@pytest.mark.django_db(transaction=True)
def test_simultaneous_moves_neither_deadlock_nor_corrupt():
    study = busy_study()
    people = [Person(study) for _ in range(8)]

    def play(seed):
        rng = random.Random(seed)
        try:
            for _ in range(200):
                do_something(people[seed], rng)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(people)) as pool:
        list(pool.map(play, range(len(people))))
    assert Guess.objects.count() > 20
    assert find_problems() == []
