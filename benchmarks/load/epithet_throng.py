"""The rehearsal's players, timed."""

import secrets
import time
from typing import Any

from aiohttp import ClientWebSocketResponse

from benchmarks.load.throng import HINTS, Midway, Throng
from crowd.models import Posting
from game.snapshot import View
from webapp.audit import find_problems
from webapp.rehearsal.browser import BotError, Browser
from webapp.rehearsal.crowd import study_url
from webapp.rehearsal.guessers import Reader
from webapp.rehearsal.habits import Habits
from webapp.rehearsal.plan import Plan
from webapp.rehearsal.players import PlayerBot, open_round
from webapp.rehearsal.record import Record
from webapp.rehearsal.report import lost_work
from webapp.rehearsal.tickets import Ticket


class EpithetThrong(Throng):
    def __init__(self, posting: Posting, **options: Any) -> None:
        super().__init__(**options)
        self.posting, self.record = posting, Record()
        self.url = study_url(posting.site, posting.study)
        self.tables: dict[str, list[int]] = {}  # those that each person was shown, by recruiter id
        self.relays: list[tuple[int, float]] = []  # the table, and the seconds

    async def visit(self, pace: Midway) -> None:
        async with OneLine(self.url, self.note_error) as browser:
            person = Person(self, browser, pace)
            try:
                await person.take_part()
            finally:
                await person.close_page()
        if person.found_no_work:
            raise BotError("a player got no work")

    def check_stored(self) -> dict[str, Any]:
        lost = sum(lost_work(self.posting.study, self.record).values())
        return {"lost": lost, "audit": find_problems()}


class OneLine(Browser):
    """The page would mend a dropped socket, but here nothing should drop one."""

    has_socket = False

    async def open_socket(self) -> ClientWebSocketResponse:
        if self.has_socket:
            self.on_fault(BotError("a socket had to reconnect"))
        self.has_socket = True
        return await super().open_socket()


class Person(PlayerBot):
    pace: Midway

    def __init__(self, throng: EpithetThrong, browser: Browser, pace: Midway) -> None:
        name = secrets.token_hex(8)
        ticket = Ticket(browser, f"{throng.posting.link}?participantId={name}")
        super().__init__(ticket, throng.record, pace.rng, throng.think, Habits(hints=HINTS))
        self.throng, self.pace, self.came = throng, pace, time.monotonic()
        self.guesser = Reader(self.rng.uniform(*Plan.accuracy))
        self.tables = throng.tables[name] = []

    async def _play(self) -> bool:
        move = self.connection.move

        async def timed(kind: str, **fields: Any) -> View:
            start = time.monotonic()
            answer = await move(kind, **fields)
            self.throng.seconds["move"].append(time.monotonic() - start)
            return answer

        self.connection.move = timed  # type: ignore[method-assign]
        with self.throng.playing():
            return await super()._play()

    async def _move(self, view: View) -> None:
        is_last = view["stories_done"] + 1 >= self.pace.stories < view["stories_per_game"]
        if is_last and view["table"] and not open_round(view):
            await self.connection.move("leave")
        else:
            await super()._move(view)

    def _on_view(self, before: View, view: View) -> None:
        super()._on_view(before, view)
        table, seconds = view["table"], self.throng.seconds
        while self.record.relay_seconds:
            seconds["relay"].append(self.record.relay_seconds.pop())
            self.throng.relays.append((table, seconds["relay"][-1]))
        if table and table != before.get("table"):
            if not self.tables:
                seconds["first_table"].append(time.monotonic() - self.came)
                self.pace.sit_down(table)
            self.tables.append(table)
