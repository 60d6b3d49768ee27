"""Bots that cheat, as well as they can from what their browsers show."""

import asyncio
import random
from collections.abc import Callable
from contextlib import suppress

from game.snapshot import View
from webapp.rehearsal.disguises import EDITS, disguised
from webapp.rehearsal.guessers import Reader
from webapp.rehearsal.writers import Author

JUNK = ["purple", "wooden", "hollow", "frozen", "spare", "crooked", "dusty", "shiny"]
CODE_WORDS = ["walrus", "teapot", "cactus", "anvil", "comet", "pebble", "turnip", "bugle"]
DELIBERATE_MISSES = 0.12
MEETING_SECONDS = 10
FIRST_STORY_SECONDS = 5  # then a copier with nothing to copy writes its own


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


class Copier(Author):
    """Sends somebody's story under new names, edited just enough to be accepted."""

    cheat = "copy"

    def __init__(self, rng: random.Random) -> None:
        self.pastes, self.edit = rng.random() < 0.5, rng.choice(EDITS)
        self.is_copy = False

    async def compose(
        self, names: list[str], seen: dict[str, list[str]], rng: random.Random
    ) -> str:
        with suppress(TimeoutError):
            async with asyncio.timeout(FIRST_STORY_SECONDS):
                while not seen:
                    await asyncio.sleep(0.05)
        self.is_copy = bool(seen)
        if not seen:
            return await super().compose(names, seen, rng)
        text = rng.choice(list(seen))
        return disguised(text, seen[text], names, self.edit, rng)

    def pasted(self, text: str, rng: random.Random) -> int:
        return len(text) if self.pastes and self.is_copy else 0

    def note_accepted(self) -> None:
        self.has_cheated |= self.is_copy
