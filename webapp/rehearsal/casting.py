"""Decides which bots cheat, and how."""

import asyncio
import random
from collections import Counter
from collections.abc import Sequence

from webapp.rehearsal.cheats import Colluder, Copier, JunkDescriber, RandomGuesser
from webapp.rehearsal.guessers import Blind, Guesser, Reader
from webapp.rehearsal.plan import Plan
from webapp.rehearsal.record import Conduct
from webapp.rehearsal.writers import Author

WAYS: list[type[Reader]] = [RandomGuesser, JunkDescriber, Colluder]


class Casting:
    """Keeps the share that really cheats, in each role: one who never gets to is made up for."""

    def __init__(self, plan: Plan, rng: random.Random) -> None:
        self.plan, self.rng, self.blind = plan, rng, Blind()
        self.authors: list[Author] = []
        self.guessers: list[Guesser] = []
        self.accomplice: Colluder | None = None

    @property
    def accomplice_waits(self) -> bool:
        return self.accomplice is not None

    def next_author(self) -> Author:
        self.authors.append(Copier(self.rng) if self._lacks_cheat(self.authors) else Author())
        return self.authors[-1]

    def next_guesser(self) -> Guesser:
        if self.plan.blind:
            return self.blind
        guesser, self.accomplice = self.accomplice, None
        self.guessers.append(guesser or self._new_guesser())
        return self.guessers[-1]

    def _new_guesser(self) -> Guesser:
        if not self._lacks_cheat(self.guessers):
            return Reader(self._accuracy())
        counts = _cheats_among(self.guessers)
        guesser = min(WAYS, key=lambda way: counts[way.cheat])(self._accuracy())
        if isinstance(guesser, Colluder):
            self.accomplice = other = Colluder(self._accuracy())
            guesser.accomplice, other.accomplice = other, guesser
            guesser.meeting = other.meeting = asyncio.Barrier(2)
        return guesser

    def _lacks_cheat(self, cast: Sequence[Conduct]) -> bool:
        if not self.plan.cheat:
            return False
        size = 1 + sum(each.has_worked or not each.has_left for each in cast)
        return self.rng.random() < self.plan.cheat * size - _cheats_among(cast).total()

    def _accuracy(self) -> float:
        return self.rng.uniform(*self.plan.accuracy)


def _cheats_among(cast: Sequence[Conduct]) -> Counter[str]:
    """Those who have cheated, or still may."""
    return Counter(c.cheat for c in cast if c.has_cheated or (c.cheat and not c.has_left))
