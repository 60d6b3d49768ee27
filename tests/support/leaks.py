"""Ways of giving the target away, to plant. As a program, `epithet` with the one in the frame."""

from webapp.cli import app
from webapp.database import open_database

if __name__ == "__main__":
    open_database()

from game import dealing, snapshot
from game.rules.targets import played

honest_round_view = snapshot._round_view


def four_different_targets(names, results, rng):
    return rng.sample(names, 4)[: 12 - len(played(results))]


def targets_from_the_top_of_the_alphabet(names, results, rng):
    return [rng.choice(sorted(names)[:2]) for _ in range(min(4, 12 - len(played(results))))]


def target_in_the_frame(round, player):
    return honest_round_view(round, player) | {"debug": round.target}


LEAKS = {
    "elimination": (dealing, "draw_targets", four_different_targets),
    "order": (dealing, "draw_targets", targets_from_the_top_of_the_alphabet),
    "frame": (snapshot, "_round_view", target_in_the_frame),
}

if __name__ == "__main__":
    setattr(*LEAKS["frame"])
    app()
