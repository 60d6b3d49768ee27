"""Sends bots in, as seats and places come free."""

import asyncio
import random
from collections import Counter
from collections.abc import Coroutine
from contextlib import suppress

from django.db import DatabaseError
from django.urls import reverse

from crowd.models import Role, Source, Study
from game.rules.targets import ROUNDS_PER_SET
from modelserver.commandline import say
from webapp.rehearsal.bots import Bot
from webapp.rehearsal.browser import BotError, Browser
from webapp.rehearsal.casting import Casting
from webapp.rehearsal.doors import Door
from webapp.rehearsal.habits import Habits
from webapp.rehearsal.players import PlayerBot
from webapp.rehearsal.record import Conduct, Record
from webapp.rehearsal.server import CpuMeter
from webapp.rehearsal.threads import run_apart
from webapp.rehearsal.tickets import Ticket
from webapp.rehearsal.writers import Writer

POLL_SECONDS = 0.5
PROGRESS_SECONDS = 5
FAILURES_IN_A_ROW = 20


def study_url(server_url: str, study: Study) -> str:
    return server_url + reverse("home", args=[study.link_key])


class Crowd:
    writer_class, player_class = Writer, PlayerBot

    def __init__(self, door: Door, server_url: str) -> None:
        self.door, self.plan, self.server_url = door, door.plan, server_url
        self.is_paid = door.study.recruiter == Source.STAND_IN
        self.record, self.rng = Record(), random.Random(self.plan.seed)
        self.casting = Casting(self.plan, self.rng)
        self.seated: dict[Bot, str] = {}
        self.visits: set[asyncio.Task[None]] = set()
        self.seat_freed = asyncio.Event()
        self.failures, self.looked_at = 0, 0.0
        self.meter: CpuMeter | None = None
        self.cpu_seconds: float | None = None
        self.ending = ""

    @property
    def inside(self) -> Counter[str]:
        return Counter(list(self.seated.values()))

    async def run(self, *chores: Coroutine[None, None, None]) -> None:
        async with asyncio.TaskGroup() as self.tasks:
            running = [self.tasks.create_task(chore) for chore in (self._show_progress(), *chores)]
            self.ending = await self._keep_sending()
            self.cpu_seconds = self.meter.seconds() if self.meter else None
            for task in running:
                task.cancel()

    async def _keep_sending(self) -> str:
        while self.failures < FAILURES_IN_A_ROW:
            all_gone = not self.visits
            fresh = await self._look()
            has_seat = len(self.seated) < self.plan.players or self.casting.accomplice_waits
            if roles := self.door.roles(self.inside) if has_seat else []:
                await self._send(roles[0])
            elif all_gone and fresh and self.door.ending:
                return self.door.ending
            else:
                self.seat_freed.clear()
                with suppress(TimeoutError):
                    await asyncio.wait_for(self.seat_freed.wait(), POLL_SECONDS)
        return "failures"

    async def _look(self) -> bool:
        now = asyncio.get_running_loop().time
        if now() - self.looked_at < POLL_SECONDS:
            return False
        try:
            await run_apart(self.door.look)
        except DatabaseError:  # an outage, which the bots wait out
            return False
        finally:
            self.looked_at = now()
        return True

    async def _send(self, role: str) -> None:
        if role == Role.PLAY and not (self.meter or self.is_paid):  # there, writing overlaps
            self.meter = CpuMeter(self.server_url)
        browser = Browser(study_url(self.server_url, self.door.study), self.record.note_error)
        try:
            ticket = await self.door.take_place(role, browser)
        except BotError as error:
            self.record.note_error(error)
            ticket, self.failures = None, FAILURES_IN_A_ROW
        if ticket is None:
            await browser.http.close()
            return
        bot, conduct = self._writer(ticket) if role == Role.WRITE else self._player(ticket)
        self.seated[bot] = role
        self.visits.add(visit := self.tasks.create_task(self._visit(bot, conduct)))
        visit.add_done_callback(self.visits.discard)
        if role == Role.PLAY and self.plan.arrivals and not self.casting.accomplice_waits:
            await asyncio.sleep(self.rng.expovariate(1 / self.plan.arrivals))

    def _writer(self, ticket: Ticket) -> tuple[Bot, Conduct]:
        """Only a recruiter frees a writer's place, so elsewhere a drop-out reloads and goes on."""
        stories, drops = self.door.stories_for_writer(), self._chance(self.plan.drop)
        habits = Habits(reloads=drops)
        if self.is_paid and drops:
            habits.quits_after = self.rng.randrange(stories)
        bot = self.writer_class(ticket, self.record, *self._manner(habits))
        bot.author, bot.stories = self.casting.next_author(), stories
        return bot, bot.author

    def _player(self, ticket: Ticket) -> tuple[Bot, Conduct]:
        guesser = self.casting.next_guesser()
        habits = Habits(hints=self.plan.hints)
        habits.alone = guesser.cheat != "code" and self._chance(self.plan.solo)
        if self._chance(self.plan.drop):
            moves = ROUNDS_PER_SET * self.door.study.stories_per_game
            habits.quits_after = self.rng.randrange(moves)
            habits.way_out = "freeze" if self._chance(0.5) else "vanish"
        bot = self.player_class(ticket, self.record, *self._manner(habits))
        bot.guesser = guesser
        return bot, guesser

    def _manner(self, habits: Habits) -> tuple[random.Random, float, Habits]:
        if self.is_paid:
            habits.add_mishaps(self.rng)
        return random.Random(self.rng.random()), self.plan.think, habits

    async def _visit(self, bot: Bot, conduct: Conduct) -> None:
        def free_seat() -> None:
            conduct.has_left = True
            self.seated.pop(bot, None)
            self.seat_freed.set()

        async with bot.browser:
            try:
                await bot.take_part(free_seat)
                self.failures = 0
            except BotError as error:
                self.record.note_error(error)
                self.failures += 1
                with suppress(BotError):
                    await bot.ticket.abandon(returns=True)
            finally:
                await bot.close_page()
        if bot.found_no_work:
            self.door.hold_back(bot.page.rstrip("/"))
        free_seat()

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
