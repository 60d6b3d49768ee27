"""One synthetic participant, from the study's link to the way back."""

import asyncio
import random
from abc import ABC, abstractmethod
from collections.abc import Callable

from webapp.rehearsal.browser import BotError, Browser
from webapp.rehearsal.habits import Habits
from webapp.rehearsal.pace import Pace
from webapp.rehearsal.record import Record
from webapp.rehearsal.tickets import Ticket

TRIES = 30


class Bot(ABC):
    page: str

    def __init__(
        self,
        ticket: Ticket,
        record: Record,
        rng: random.Random,
        think: float,
        habits: Habits | None = None,
    ) -> None:
        self.ticket, self.record, self.rng = ticket, record, rng
        self.browser: Browser = ticket.browser
        self.pace, self.habits = Pace(think, rng), habits or Habits()
        self.found_no_work = False

    @abstractmethod
    async def work(self) -> bool:
        """Returns whether it stayed to the end."""

    async def take_part(self, on_leaving: Callable[[], object] = lambda: None) -> None:
        """`on_leaving` is called when its work is over, although its page may stay open."""
        browser, habits = self.browser, self.habits
        await browser.enter(self.page, link=self.ticket.link, wrong_tries=habits.wrong_tries)
        self.found_no_work = not (browser.is_at(self.page) or browser.is_at("finish/"))
        self.record.turned_away += self.found_no_work
        self.record.participants += not self.found_no_work
        if browser.is_at(self.page) and not await self.work():
            self.record.dropped += 1
            on_leaving()
            await self._drop_out()
            return
        await self.ticket.go_back(late=habits.is_late)
        if habits.comes_again and not self.found_no_work:
            await self.come_again()
            if not browser.is_at("finish/"):
                raise BotError("a second visit did not lead to the finish page")

    async def pause(self, step: str) -> None:
        await asyncio.sleep(self.pace.seconds(step))

    async def come_again(self) -> None:
        await self.browser.open(self.ticket.link or self.page)

    async def close_page(self) -> None:
        return

    async def _drop_out(self) -> None:
        way_out = self.habits.way_out
        if way_out == "freeze":
            await asyncio.sleep(10 * self.pace.seconds("write") + 1)
        await self.close_page()
        if way_out == "stop":
            await self.browser.open("stop/")
            if self.browser.is_at("stop/"):
                await self.browser.submit()
            await self.ticket.go_back()
        else:
            await self.ticket.abandon(returns=way_out == "return")
