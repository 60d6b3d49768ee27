import random
from collections import Counter
from statistics import mean

from pytest import approx

from benchmarks.strict_turns import simulate
from tests.support.world import NAMES
from webapp.rehearsal.casting import Casting
from webapp.rehearsal.disguises import disguised, swap
from webapp.rehearsal.pace import Pace
from webapp.rehearsal.plan import Plan


def test_think_is_the_mean_step_of_a_pairs_story():
    rng = random.Random(1)
    steps = ["read", "describe", "describe", "guess", "guess"]
    paces = [Pace(3, rng) for _ in range(4000)]
    assert mean(pace.seconds(step) for pace in paces for step in steps) == approx(3, rel=0.03)


def test_accomplices_who_never_meet_are_made_up_for():
    casting, rng = Casting(Plan(1, 0, cheat=0.1), random.Random(1)), random.Random(2)
    for _ in range(900):
        bot = casting.next_guesser()
        bot.has_cheated = bool(bot.cheat) and (bot.cheat != "code" or rng.random() < 0.5)
        bot.has_worked = bot.has_left = True
    cheats = Counter(bot.cheat for bot in casting.guessers if bot.has_cheated)
    assert cheats == approx({"random": 30, "unclear": 30, "code": 30}, abs=2)


def test_a_story_that_cannot_be_disguised_is_given_up_on():
    assert disguised("NO NO NO NO NO.", NAMES, NAMES, swap, random.Random(1)) == "NO NO NO NO NO."


def test_strict_turns_with_equal_paces_take_the_time_worked_out_by_hand(monkeypatch):
    monkeypatch.setattr(Pace, "_factor", lambda self, sigma: 1)
    monkeypatch.setattr("benchmarks.strict_turns.ACCURACY", (1, 1))
    paid, worked = 68 + 5 * (40 + 4 * 28), 68 + 5 * (40 + 2 * 28)
    assert simulate(gap=0, drop=0, people=2, seed=1) == {
        "idle_share": round(1 - worked / paid, 3),
        "verified_per_hour": round(3600 * 20 / (2 * paid), 1),
    }
