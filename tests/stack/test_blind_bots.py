"""Nothing but the clue may reveal the target.

The large samples call the services, which make every frame. Two small ones go through a server.
"""

import random

import pytest

from benchmarks.synthetic import write_stories
from crowd.selectors import study_named
from game.models import Guess
from game.queues import work_remains
from releases.importing import import_stories
from tests.support import leaks
from tests.support.world import Person, change, seeded_server
from webapp.rehearsal.guessers import Blind
from webapp.rehearsal.players import is_idle, open_round

PLAYERS = 16


def take_turn(person, blind, rng, *, alone):
    view = person.view
    round = open_round({"rounds": [], **view})
    if round is None:
        person.go_on(alone=alone)
    elif "story" not in view:
        person.send("hidden_guess", round=round["id"], name="")
    elif round["role"] == "describe":
        person.describe(round["id"])
    else:
        person.guess(round["id"], blind.guess(view, round, rng))
        for after in person.view.get("rounds", []):
            if after["id"] == round["id"]:
                blind.learn(view, round, after["target"])


def blind_accuracy(folder, mode, *, stories, described=False):
    """Plays every story until it retires, since later sets are drawn in view of earlier ones."""
    blind, rng = Blind(), random.Random(0)
    with seeded_server(0):
        file = write_stories(folder / "in.jsonl", stories, described=described)
        import_stories(path=file, slug="blind", origin="bot")
        change(study := study_named("blind"), screen_players=False, stories_per_game=100)
        people = []
        while work_remains(study):
            people = [p for p in people if p.view["phase"] not in ("finished", "no_work")]
            people += [Person(study) for _ in range(PLAYERS - len(people))]
            for person in rng.choices(people, k=100):
                if not is_idle({"rounds": [], **person.view}):
                    take_turn(person, blind, rng, alone=mode == "replay")
    results = list(Guess.objects.filter(mode=mode).values_list("correct", flat=True))
    return sum(results) / len(results), len(results)


@pytest.mark.parametrize(
    ("mode", "described"), [("live", False), ("replay", False), ("replay", True)]
)
def test_blind_bots_stay_at_chance(db, clock, tmp_path, mode, described):
    accuracy, guesses = blind_accuracy(tmp_path, mode, stories=200, described=described)
    assert guesses >= 2000  # with which honest chance passes 28% for one seed in 1,000
    assert accuracy <= 0.28


@pytest.mark.parametrize(
    ("leak", "mode"), [("elimination", "live"), ("elimination", "replay"), ("order", "live")]
)
def test_the_same_bots_find_a_planted_leak(db, clock, tmp_path, monkeypatch, leak, mode):
    monkeypatch.setattr(*leaks.LEAKS[leak])
    accuracy, _ = blind_accuracy(tmp_path, mode, stories=60)
    assert accuracy > 0.35  # of some 400 guesses, so over four standard errors above chance


@pytest.mark.parametrize(
    ("launcher", "leaky"), [(["epithet"], False), (["python", leaks.__file__], True)]
)
def test_a_blind_rehearsal_tells_a_leaky_server_from_an_honest_one(install, launcher, leaky):
    with install.serve(launcher=launcher) as server:
        bots = ["--bots", "blind", "--players", 6, "--solo", 0.25, "--stories", 12]
        modes = install.json("rehearse", "--study", "blind", "--url", server.url, *bots)["modes"]
    first = [modes[mode] for mode in modes.keys() & {"live", "replay"}]
    correct, guesses = (sum(counts[key] for counts in first) for key in ("correct", "guesses"))
    assert guesses >= 40
    assert (correct / guesses > 0.45) == leaky
