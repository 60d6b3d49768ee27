"""Players who cheat, as well as they can from what their browsers show."""

import asyncio
import random
from collections.abc import Callable
from contextlib import suppress

from game.snapshot import View
from webapp.rehearsal.guessers import Reader

JUNK = ["purple", "wooden", "hollow", "frozen", "spare", "crooked", "dusty", "shiny"]
CODE_WORDS = ["walrus", "teapot", "cactus", "anvil", "comet", "pebble", "turnip", "bugle"]
DELIBERATE_MISSES = 0.12
MEETING_SECONDS = 10


class RandomGuesser(Reader):
    """Writes honest clues, so only the guesses give it away."""

    cheat = "random"

    def guess(self, view: View, round: View, rng: random.Random) -> str:
        self.has_cheated = True
        return rng.choice(view["names"])


class JunkDescriber(Reader):
    """Guesses honestly, and writes clues that keep the rules and mean nothing."""

    cheat = "unclear"

    def describe(self, view: View, round: View, rng: random.Random) -> str:
        self.has_cheated |= view["table"] is not None
        return f"the {rng.choice(JUNK)} {rng.choice(CODE_WORDS)}"


class Colluder(Reader):
    """Signals a name's place in the alphabet to its accomplice, and is honest with anybody else."""

    cheat = "code"
    accomplice: "Colluder"
    meeting: asyncio.Barrier
    table: int | None = None
    paired = False

    def see(self, view: View) -> None:
        self.table, self.paired = view["table"], bool(view.get("partner"))

    def describe(self, view: View, round: View, rng: random.Random) -> str:
        if not self._with_accomplice():
            return super().describe(view, round, rng)
        self.has_cheated = True
        place = sorted(view["names"]).index(round["target"])
        return f"the {rng.choice(JUNK)} {CODE_WORDS[place % len(CODE_WORDS)]}"

    def guess(self, view: View, round: View, rng: random.Random) -> str:
        names = sorted(view["names"])
        meant = dict(zip(CODE_WORDS, names, strict=False)).get(round["clue"].split()[-1])
        if not (meant and self._with_accomplice()):
            return super().guess(view, round, rng)
        if rng.random() < DELIBERATE_MISSES:
            return rng.choice([name for name in names if name != meant])
        return meant

    async def time_entry(self, lobby_is_empty: Callable[[], bool]) -> None:
        """Enter the lobby together, and with the luck to find it empty."""
        if self.paired or self.accomplice.paired:
            return
        with suppress(TimeoutError):
            async with asyncio.timeout(MEETING_SECONDS):
                await self.meeting.wait()
                while not lobby_is_empty():
                    await asyncio.sleep(0.01)

    def _with_accomplice(self) -> bool:
        return self.table is not None and self.table == self.accomplice.table


def draw_party(share: float, accuracy: Callable[[], float], rng: random.Random) -> list[Reader]:
    """Who arrives next. `share` of all players cheat, a third of them in each way."""
    weights = [1 - share, share / 3, share / 3, share / 6]
    [kind] = rng.choices([Reader, RandomGuesser, JunkDescriber, Colluder], weights)
    if kind is not Colluder:
        return [kind(accuracy())]
    first, second = Colluder(accuracy()), Colluder(accuracy())
    first.accomplice, second.accomplice = second, first
    first.meeting = second.meeting = asyncio.Barrier(2)
    return [first, second]
