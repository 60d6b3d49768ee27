"""The rehearsal's bots, keeping a diary of what they were shown."""

import re
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from crowd.models import Posting, Role, Study
from game.snapshot import View
from webapp.rehearsal.bots import Bot
from webapp.rehearsal.crowd import Crowd
from webapp.rehearsal.doors import DONE, Door
from webapp.rehearsal.plan import Plan
from webapp.rehearsal.players import PlayerBot, open_round
from webapp.rehearsal.record import Record
from webapp.rehearsal.writers import Writer

EARNED = re.compile(r'(?:Story \d+ of \d+ · |<p class="big">)(€[\d,.]+)')
CODE = re.compile(r'id="code"[^>]* value="([^"]+)"')
PATIENCE_SECONDS = 600  # a busy machine is slow to start a server
WRITERS = 0.2  # of the seats


@dataclass
class Diary:
    recruiter_id: str
    came_at: float = field(default_factory=time.monotonic)
    in_touch_at: float = 0  # when it last had a page, or a view with every move answered
    left_at: float | None = None
    earned: int = 0  # the most that was shown
    codes: set[str] = field(default_factory=set)
    stories_shown_done: int = 0
    stories_written: int = 0
    tables: set[int] = field(default_factory=set)
    timed_out: bool = False
    parted: bool = False

    def read_page(self, page: str) -> None:
        self.in_touch_at = time.monotonic()
        self.codes.update(CODE.findall(page))
        for amount in EARNED.findall(page):
            self._note_earned(amount)

    def read_view(self, before: View, view: View, *, is_answered: bool) -> None:
        if is_answered:
            self.in_touch_at = time.monotonic()
        if view["table"]:
            self.tables.add(view["table"])
        self._note_earned(view["earned"] or "0")
        self.stories_shown_done = max(self.stories_shown_done, view["stories_done"])
        # No bot is slow or leaves, so only a fault brings either of these about.
        self.timed_out |= view["phase"] == "away" and open_round(before) is not None
        self.parted |= view["notice"] == "partner_slow"

    def _note_earned(self, amount: str) -> None:
        self.earned = max(self.earned, int(re.sub(r"\D", "", amount)))


@dataclass
class Testimony(Record):
    diaries: list[Diary] = field(default_factory=list)


class Witness(Bot):
    record: Testimony

    async def take_part(self, on_leaving: Callable[[], object] = lambda: None) -> None:
        self.diary = Diary(self.ticket.link.rpartition("=")[2])
        self.browser.on_page, self.browser.patience = self.diary.read_page, PATIENCE_SECONDS
        self.record.diaries.append(self.diary)
        try:
            await super().take_part(on_leaving)
        finally:
            self.diary.left_at = time.monotonic()


class WritingWitness(Witness, Writer):
    async def _write_story(self, *, quits: bool) -> bool:
        is_accepted = await super()._write_story(quits=quits)
        self.diary.stories_written += is_accepted
        return is_accepted


class PlayingWitness(Witness, PlayerBot):
    def _on_view(self, before: View, view: View) -> None:
        super()._on_view(before, view)
        self.diary.read_view(before, view, is_answered=not self.connection.unanswered)


class OpenDoor(Door):
    """Keeps every seat filled until it is shut, and never asks the database."""

    is_shut = False

    def roles(self, inside: Counter[str]) -> list[str]:
        lacks_writer = inside[Role.WRITE] < WRITERS * self.plan.players
        return [] if self.is_shut else [Role.WRITE if lacks_writer else Role.PLAY]

    def look(self) -> None:
        self.ending = DONE if self.is_shut else ""


class Witnesses(Crowd):
    writer_class, player_class = WritingWitness, PlayingWitness
    door: OpenDoor
    record: Testimony

    def __init__(self, study: Study, plan: Plan, postings: dict[str, Posting], url: str) -> None:
        super().__init__(OpenDoor(study, plan, postings), url)
        self.record = Testimony()

    async def _show_progress(self) -> None:
        """The run names each burst of faults instead."""
