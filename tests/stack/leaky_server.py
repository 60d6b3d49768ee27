"""`epithet` with the leak that LEAK names planted in it."""

import os

from webapp.cli import app
from webapp.database import open_database

open_database()

from game import dealing, snapshot  # noqa: E402
from game.rules.targets import played  # noqa: E402

honest_round_view = snapshot._round_view


def four_different_targets(names, results, rng):
    return rng.sample(names, 4)[: 12 - len(played(results))]


def target_in_the_frame(round, player):
    return honest_round_view(round, player) | {"debug": round.target}


def targets_from_the_top_of_the_alphabet(names, results, rng):
    return [rng.choice(sorted(names)[:2]) for _ in range(min(4, 12 - len(played(results))))]


if os.environ["LEAK"] == "frame":
    snapshot._round_view = target_in_the_frame
else:
    leaks = {"elimination": four_different_targets, "order": targets_from_the_top_of_the_alphabet}
    dealing.draw_targets = leaks[os.environ["LEAK"]]
app()
