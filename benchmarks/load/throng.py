"""What the bots of both systems share: their pace, their seats and their timings."""

import asyncio
import math
import random
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from webapp.rehearsal.pace import HUMAN_STEP, Pace

HINTS = 5
STORIES_PER_GAME = 5
STEPS_PER_STORY = 5


class Midway(Pace):
    """A person's pace, from a random point of a game, so that a short window is a typical one.

    Nothing takes time before the first table, nor at that table until the point is reached.
    """

    def __init__(self, think: float, rng: random.Random, *, from_start: bool) -> None:
        super().__init__(think, rng)
        self.story_seconds, self.from_start = STEPS_PER_STORY * think, from_start
        self.skipped, self.stories = math.inf, STORIES_PER_GAME

    def sit_down(self, table: int) -> None:
        """The first table is the seed, so that partners are equally far."""
        if self.from_start:
            self.skipped = 0
        else:
            stories, share = divmod(random.Random(table).uniform(0, STORIES_PER_GAME), 1)
            self.skipped, self.stories = share * self.story_seconds, STORIES_PER_GAME - int(stories)

    def seconds(self, step: str) -> float:
        seconds = super().seconds(step)
        left, self.skipped = max(0, seconds - self.skipped), max(0, self.skipped - seconds)
        return left


class Throng(ABC):
    """Keeps its seats filled: whoever finishes or fails is followed by a newcomer."""

    def __init__(self, *, speed: float, pids: dict[str, int], database_url: str) -> None:
        self.think, self.pids, self.database_url = HUMAN_STEP / speed, pids, database_url
        self.rng = random.Random(0)
        self.errors: Counter[str] = Counter()
        self.seconds: defaultdict[str, list[float]] = defaultdict(list)
        self.in_game = 0
        self.seats: list[asyncio.Task[None]] = []

    @abstractmethod
    async def visit(self, pace: Midway) -> None:
        """One person, from the link to the last page."""

    @abstractmethod
    def check_stored(self) -> dict[str, Any]:
        """Once the bots have gone. Every value is zero or empty if all is well."""

    def add_seat(self, *, from_start: bool) -> None:
        self.seats.append(asyncio.create_task(self._keep_seat(from_start)))

    async def disperse(self) -> None:
        for seat in self.seats:
            seat.cancel()
        await asyncio.wait(self.seats, timeout=30)

    def note_error(self, error: Exception) -> None:
        self.errors[f"{type(error).__name__}: {error}"[:100]] += 1

    @contextmanager
    def playing(self) -> Iterator[None]:
        self.in_game += 1
        try:
            yield
        finally:
            self.in_game -= 1

    async def _keep_seat(self, from_start: bool) -> None:
        seat = asyncio.current_task()
        while seat and not seat.cancelling():
            rng = random.Random(self.rng.random())
            try:
                await self.visit(Midway(self.think, rng, from_start=from_start))
            except Exception as error:
                self.note_error(error)
                await asyncio.sleep(1)
            from_start = True
