"""What one bot does besides its work."""

import random
from dataclasses import dataclass
from typing import Literal

# To "freeze" is to go silent with the page open. The last two need a recruiter.
WayOut = Literal["vanish", "freeze", "stop", "return"]


@dataclass
class Habits:
    quits_after: int | None = None  # moves, or stories
    way_out: WayOut = "vanish"
    reloads: bool = False  # its draft, or the game in a second tab
    alone: bool = False
    hints: int = 1  # requests while it types a clue
    wrong_tries: int = 0  # at the qualification, which allows one
    comes_again: bool = False
    is_late: bool = False  # it finishes, but the recruiter has timed it out

    def add_mishaps(self, rng: random.Random) -> None:
        """Those of a recruited crowd."""
        self.way_out = rng.choice(["vanish", "freeze", "stop", "return"])
        self.reloads = rng.random() < 0.1
        [self.wrong_tries] = rng.choices([0, 1, 2], [0.9, 0.06, 0.04])
        self.comes_again = rng.random() < 0.1
        self.is_late = rng.random() < 0.03
