"""One synthetic participant, from the study's link to the finish page."""

import asyncio
import random
import re
import time
from html import unescape

from game.snapshot import View
from webapp.rehearsal import prose
from webapp.rehearsal.browser import BotError, Browser
from webapp.rehearsal.connection import Connection
from webapp.rehearsal.guessers import Guesser
from webapp.rehearsal.record import Record

TRIES = 30
NAME_CHIP = re.compile(r'<li class="chip[^"]*">(.+?) <small>')


class Bot:
    def __init__(self, browser: Browser, record: Record, rng: random.Random, think: float) -> None:
        self.browser, self.record, self.rng, self.think = browser, record, rng, think

    async def pause(self) -> None:
        await asyncio.sleep(self.think * self.rng.uniform(0.5, 1.5))


class Writer(Bot):
    async def write(self, stories: int, *, loses_connection: bool) -> None:
        await self.browser.enter("write/")
        for number in range(stories):
            if number:
                await self.browser.open("write/")
            await self._write_story(loses_connection)

    async def _write_story(self, loses_connection: bool) -> None:
        names = [unescape(name) for name in NAME_CHIP.findall(self.browser.page)]
        if not names:
            raise BotError("a writer was offered no names")
        for _ in range(TRIES):
            text = prose.write_story(names, self.rng)
            half = text[: len(text) // 2].strip()
            await self.pause()
            await self.browser.post_in_background("write/draft/", text=half)
            if loses_connection:
                await self.browser.open("write/")
                if half not in unescape(self.browser.page):
                    raise BotError("a draft was lost")
            await self.browser.submit(text=text)
            if self.browser.is_at("finish/"):
                self.record.stories.add(text)
                return
        raise BotError("all of a writer's stories were refused")


class PlayerBot(Bot):
    ran_out_of_work = False

    async def play(self, guesser: Guesser, *, alone: bool, drops_after: int | None) -> None:
        """Play one game, or vanish without a word after `drops_after` moves."""
        self.guesser, self.alone = guesser, alone
        self.connection = Connection(self.browser, self._on_view)
        self._since, self._idle = time.monotonic(), False
        await self.browser.enter("play/")
        self.record.conduct[self.browser.cookie] = guesser
        try:
            await self.connection.open()
            table, moves = None, 0
            while (view := self.connection.view)["phase"] != "finished":
                if drops_after is not None and moves > drops_after:
                    self.record.dropped += 1
                    return
                if view["table"] not in (None, table):
                    table = view["table"]
                    await self.pause()  # reading
                elif is_idle(view):
                    await self.connection.wait()
                else:
                    await self._move(view)
                    moves += view["table"] is not None
        finally:
            self._account(idle=False)
            self.record.in_lobby.discard(self)
            await self.connection.close()
        await self.browser.open("finish/")
        if not self.browser.is_at("finish/"):
            raise BotError("a player got no finish page")

    async def _move(self, view: View) -> None:
        round = open_round(view)
        if view["phase"] == "no_work":
            self.ran_out_of_work = True
            await self.connection.move("leave")
        elif round is None:
            await self.guesser.time_entry(lambda: not self.record.in_lobby)
            await self.connection.move("next", table=view["table"], alone=self.alone)
        elif "story" not in view:
            name = self.guesser.guess_without_story(view, self.rng)
            await self.connection.move("hidden_guess", round=round["id"], name=name)
        elif round["role"] == "guess":
            await self._guess(view, round)
        else:
            await self._describe(view, round)

    async def _guess(self, view: View, round: View) -> None:
        await self.pause()
        practising = view["table"] is None
        name = view["names"][0] if practising else self.guesser.guess(view, round, self.rng)
        answer = await self.connection.move("guess", round=round["id"], name=name)
        if _accepted(answer) and not practising:
            after = answer["view"].get("rounds", [])
            target = next((r["target"] for r in after if r["id"] == round["id"]), None)
            self.record.guesses[round["id"], self.browser.cookie, name] = name == target
            if target:
                self.guesser.learn(view, round, target)

    async def _describe(self, view: View, round: View) -> None:
        await self.pause()
        for _ in range(TRIES):
            text = self.guesser.describe(view, round, self.rng)
            await self.connection.ask_for_hint(text)
            self.record.note_clue_sent(round["id"])
            answer = await self.connection.move("clue", round=round["id"], text=text)
            if _accepted(answer) and view["table"]:
                self.record.clues.add((round["id"], text))
            if not answer["refusal"] or answer["refusal"]["reason"] == "late":
                return
        raise BotError(f"every clue was refused, last with: {answer['refusal']['message']}")

    def _on_view(self, before: View, view: View) -> None:
        self._account(idle=is_idle(view))
        self.guesser.see(view)
        in_lobby = self.record.in_lobby
        (in_lobby.add if view["phase"] == "waiting" else in_lobby.discard)(self)
        awaited = {r["id"] for r in before["rounds"] if r["role"] == "guess" and not r["clue"]}
        for round in view["rounds"]:
            if round["id"] in awaited and round["clue"]:
                self.record.note_clue_relayed(round["id"])

    def _account(self, *, idle: bool) -> None:
        now = time.monotonic()
        self.record.paid_seconds += now - self._since
        self.record.idle_seconds += (now - self._since) * self._idle
        self._since, self._idle = now, idle


def open_round(view: View) -> View | None:
    """Guesses first, as on the page."""
    for task in (
        ("guess", "needs_hidden_guess"),
        ("guess", "needs_guess"),
        ("describe", "needs_clue"),
    ):
        for round in view["rounds"]:
            if (round["role"], round["state"]) == task:
                return round
    return None


def is_idle(view: View) -> bool:
    awaits_clue = any(round["state"] == "needs_clue" for round in view["rounds"])
    blocked = view.get("ready") or (awaits_clue and open_round(view) is None)
    return bool(view["phase"] == "waiting" or blocked)


def _accepted(answer: View) -> bool:
    return answer["refusal"] is None
