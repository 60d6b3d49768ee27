"""Whatever people do at the same time, the stored data stays right."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from game.models import Guess
from game.quality import apply_standing, assess
from releases.importing import import_stories
from tests.support.world import Person, make_study, record, write_lines
from webapp.audit import find_problems


def do_something(person, rng):
    describing, guessing, table = (
        person.todo("describe"),
        person.todo("guess"),
        person.view["table"],
    )
    names = person.view.get("names", ["Nobody"])  # another thread may change the view
    hidden, study = person.todo("hidden"), person.participant.study

    def decide():
        person.participant.standing = rng.choice(["ordinary"] * 3 + ["trusted", "excluded"])
        person.participant.save()
        apply_standing(person.participant)

    choices = [
        (20 * bool(hidden), lambda: person.send("hidden_guess", round=hidden[0], name=names[0])),
        (0.5, decide),
        (0.5, lambda: assess(study)),
        (20 * bool(describing), lambda: person.describe(describing[0])),
        (20 * bool(guessing), lambda: person.guess(guessing[0], rng.choice(names))),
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
    controls = {"check_share": 0.2, "hidden_share": 0.3, "screen_players": True}
    return make_study(
        40,
        recheck_share=0.3,
        backlog_limit=12,
        stories_per_game=50,
        expressions_per_story=12,
        **controls,
    )


@pytest.mark.django_db(transaction=True)
def test_simultaneous_moves_neither_deadlock_nor_corrupt(tmp_path):
    study = busy_study()
    people = [Person(study) for _ in range(8)]

    def play(seed):
        rng = random.Random(seed)
        try:
            for _ in range(200):
                do_something(people[seed], rng)
        finally:
            connection.close()

    def import_more():
        lines = [record(s.public_id, story=s.text) for s in study.stories.all()]
        for number in range(5):
            for line in lines:
                line["expressions"][0]["text"] = f"the number {number}"
            import_stories(path=write_lines(tmp_path / "in.jsonl", lines), slug=study.slug)
        connection.close()

    with ThreadPoolExecutor(len(people) + 1) as pool:
        importing = pool.submit(import_more)
        list(pool.map(play, range(len(people))))
        importing.result()
    assert Guess.objects.count() > 20
    assess(study)
    assert find_problems() == []
