"""A whole study with bots: all the writing first, then the game."""

import asyncio
import random
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from django.db import DatabaseError
from django.urls import reverse
from django.utils import timezone

from crowd.errors import Refused
from crowd.models import Origin, Study
from crowd.services import ensure_study
from game.quality import assess, is_assessed
from game.queues import backlog, work_remains
from game.rules.targets import RETIRE_AFTER_ROUNDS, ROUNDS_PER_SET
from game.threads import in_thread
from modelserver.commandline import say
from stories.models import Draft
from stories.selectors import tally_of
from webapp.rehearsal.bots import PlayerBot, Writer
from webapp.rehearsal.browser import BotError, Browser
from webapp.rehearsal.cheats import draw_party
from webapp.rehearsal.guessers import Blind, Guesser
from webapp.rehearsal.record import Record
from webapp.rehearsal.report import report
from webapp.rehearsal.server import CpuMeter, answers, own_server

POLL_SECONDS = 0.5
PROGRESS_SECONDS = 5
FAILURES_IN_A_ROW = 20


@dataclass(frozen=True)
class Plan:
    players: int
    stories: int
    think: float = 0
    drop: float = 0
    blind: bool = False
    solo: float = 0
    seed: int | None = None
    cheat: float = 0
    accuracy: tuple[float, float] = (0.85, 0.99)


def rehearse(*, slug: str, plan: Plan, url: str | None = None) -> dict[str, Any]:
    if url and not answers(f"{url}/healthz"):
        raise Refused(f"No Epithet server answers at {url}.")
    study = _prepare_study(slug, plan)
    with nullcontext(url) if url else own_server() as server_url:
        rehearsal = Rehearsal(study, plan, server_url)
        if not answers(rehearsal.study_url):
            raise Refused(f"The server at {url} uses another database than this command.")
        cpu_seconds = asyncio.run(rehearsal.run())
    assess(study)
    return report(study, rehearsal.record, cpu_seconds=cpu_seconds)


def _prepare_study(slug: str, plan: Plan) -> Study:
    """A new study gets waits in proportion to the bots' pace; one made beforehand keeps its own."""
    study = ensure_study(
        slug=slug,
        origin=Origin.BOT,
        lobby_seconds=min(600, max(1, round(plan.think))),
        patience_seconds=min(600, max(3, round(3 * plan.think))),
        turn_seconds=min(3600, max(10, round(10 * plan.think))),
    )
    if not study.hands_out_work:
        raise Refused(f"The study {slug!r} is closed.")
    # Drafts that an interrupted rehearsal left would hold places that these writers need.
    Draft.objects.filter(writer__study=study, story=None).update(held_until=timezone.now())
    study.target_stories = tally_of(study).stories + plan.stories
    study.screen_players &= not plan.blind  # or every bot would be flagged
    study.save(update_fields=["target_stories", "screen_players"])
    return study


def _players_wanted(study: Study) -> int:
    if not work_remains(study):
        return 0
    missing = tally_of(study).shortfall(study)
    room = RETIRE_AFTER_ROUNDS * study.stories.filter(priority__isnull=False).count()
    sets = (min(missing, room) + backlog(study.pk).count()) // ROUNDS_PER_SET
    return 2 + 2 * sets // study.stories_per_game


class Rehearsal:
    def __init__(self, study: Study, plan: Plan, server_url: str) -> None:
        self.study, self.plan, self.server_url = study, plan, server_url
        self.study_url = server_url + reverse("home", args=[study.link_key])
        self.record = Record()
        self.rng = random.Random(plan.seed)
        self.blind = Blind()
        self.unwritten = plan.stories
        self.failures = 0
        self.looking, self.looked_at = asyncio.Lock(), 0.0
        self.playing, self.wanted, self.in_play = 0, plan.players, True

    async def run(self) -> float | None:
        """Returns the server's CPU seconds for the game."""
        progress = asyncio.create_task(self._show_progress())
        await self._in_every_seat(self._keep_writing)
        meter = CpuMeter(self.server_url)
        await self._in_every_seat(self._keep_playing)
        progress.cancel()
        return meter.seconds()

    async def _in_every_seat(self, work: Callable[[], Awaitable[None]]) -> None:
        await asyncio.gather(*(work() for _ in range(self.plan.players)))

    async def _keep_writing(self) -> None:
        while self.unwritten and self.failures < FAILURES_IN_A_ROW:
            stories = min(self.unwritten, self.study.stories_per_writer)
            self.unwritten -= stories
            async with self._participant() as parts:
                await Writer(*parts).write(stories, loses_connection=self._chance(self.plan.drop))

    async def _keep_playing(self) -> None:
        """Every seat is filled once. After that, as a recruiter would, only as work needs."""
        await self._play_a_game()
        while self.failures < FAILURES_IN_A_ROW:
            await self._look_for_work()
            if self.playing < self.wanted:
                await self._play_a_game()
            elif self.wanted or self.in_play:  # what is on the tables may yet come back
                await asyncio.sleep(POLL_SECONDS)
            else:
                return

    async def _play_a_game(self) -> None:
        accuracy = partial(self.rng.uniform, *self.plan.accuracy)
        party = [self.blind] if self.plan.blind else draw_party(self.plan.cheat, accuracy, self.rng)
        self.playing += len(party)
        await asyncio.gather(*(self._play_as(guesser, len(party)) for guesser in party))

    async def _play_as(self, guesser: Guesser, party_size: int) -> None:
        moves = self.rng.randrange(ROUNDS_PER_SET * self.study.stories_per_game)
        async with self._participant() as parts:
            bot = PlayerBot(*parts)
            await bot.play(
                guesser,
                alone=party_size == 1 and self._chance(self.plan.solo),
                drops_after=moves if self._chance(self.plan.drop) else None,
            )
            if bot.ran_out_of_work:  # so nobody more is sent in before the next look
                self.wanted, self.in_play = 0, True
        self.playing -= 1

    async def _look_for_work(self) -> None:
        def look() -> tuple[bool, int]:
            self.study.refresh_from_db()
            in_play = self.study.players.filter(phase="playing").exists()
            while not (in_play or work_remains(self.study) or is_assessed(self.study)):
                assess(self.study)  # which may ask for more
            return in_play, _players_wanted(self.study)

        async with self.looking:
            if time.monotonic() - self.looked_at > POLL_SECONDS:
                with suppress(DatabaseError):  # an outage, which the bots wait out
                    self.in_play, self.wanted = await in_thread(look)
                self.looked_at = time.monotonic()

    @asynccontextmanager
    async def _participant(self) -> AsyncIterator[tuple[Browser, Record, random.Random, float]]:
        self.record.participants += 1
        async with Browser(self.study_url, self.record.note_error) as browser:
            try:
                yield browser, self.record, random.Random(self.rng.random()), self.plan.think
                self.failures = 0
            except BotError as error:
                self.record.note_error(error)
                self.failures += 1

    def _chance(self, share: float) -> bool:
        return self.rng.random() < share

    async def _show_progress(self) -> None:
        while True:
            await asyncio.sleep(PROGRESS_SECONDS)
            record = self.record
            say(
                f"{len(record.stories)} of {self.plan.stories} stories, "
                f"{len(record.guesses)} guesses, {record.errors.total()} errors"
            )
