"""The rehearsal's player, in the three phases that oTree's driver times apart."""

import random
import secrets

from webapp.rehearsal.browser import BotError, Browser
from webapp.rehearsal.connection import Connection
from webapp.rehearsal.guessers import Reader
from webapp.rehearsal.habits import Habits
from webapp.rehearsal.players import PlayerBot, is_idle, open_round
from webapp.rehearsal.record import Record
from webapp.rehearsal.tickets import Ticket


class InStep(PlayerBot):
    def __init__(self, base: str, think: float, *, record: Record) -> None:
        ticket = Ticket(Browser(base, record.note_error))
        super().__init__(ticket, record, random.Random(), think, Habits(hints=0))
        self.guesser, self.results = Reader(accuracy=0.9), 0
        self.latencies: list[float] = []  # relay times are the crowd benchmark's

    async def arrive(self, link: str) -> None:
        """Consent, admission, the qualification, the practice and pairing."""
        await self.browser.enter(self.page, link=f"{link}?participantId={secrets.token_hex(8)}")
        self.connection = Connection(self.browser, self._on_view, lambda v: not open_round(v))
        await self.connection.open()
        while not (view := self.connection.view)["table"]:
            if view["phase"] == "no_work":
                raise BotError("a player got no work")
            await (self.connection.wait() if is_idle(view) else self._move(view))

    async def play(self) -> None:
        """With the moves that end each story, since they write the ledger."""
        await self._play()
        if self.record.errors:
            raise BotError(next(iter(self.record.errors)))
        cookie = self.browser.cookie
        self.results = 2 * sum(guesser == cookie for _, guesser, _ in self.record.guesses)

    async def finish(self) -> None:
        await self.close_page()
        await self.browser.open("finish/")

    async def close(self) -> None:
        await self.close_page()
        await self.browser.http.close()
