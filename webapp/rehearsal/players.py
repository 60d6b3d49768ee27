"""A bot in the game. It waits as long as the server keeps it waiting."""

import asyncio
import math
import time

from game.snapshot import View
from webapp.rehearsal.bots import TRIES, Bot
from webapp.rehearsal.browser import BotError
from webapp.rehearsal.connection import Connection
from webapp.rehearsal.guessers import Guesser


class PlayerBot(Bot):
    page = "play/"
    guesser: Guesser
    connection: Connection
    _since: float | None = None  # while its clock runs
    _idle = False

    async def work(self) -> bool:
        self.connection = Connection(self.browser, self._on_view, lambda v: not open_round(v))
        self.record.conduct[self.browser.cookie] = self.guesser
        self._since = time.monotonic()
        try:
            await self.connection.open()
            if not await self._play():
                return False
        finally:
            self._account(idle=False)
            self._since = None
            self.record.in_lobby.discard(self)
        await self.close_page()
        await self.browser.open("finish/")
        if not self.browser.is_at("finish/"):
            raise BotError("a player got no finish page")
        return True

    async def close_page(self) -> None:
        if hasattr(self, "connection"):
            await self.connection.close()

    async def _play(self) -> bool:
        habits, read, moves = self.habits, "", 0
        while (view := self.connection.view)["phase"] != "finished":
            if habits.quits_after is not None and moves > habits.quits_after:
                return False
            if habits.reloads and moves:
                habits.reloads = False
                await self.come_again()
                await self.connection.move_to_second_tab()
            elif view.get("story", read) != read:
                read = view["story"]
                await self.pause("read")
            elif is_idle(view):
                await self.connection.wait()
            else:
                await self._move(view)
                moves += view["table"] is not None
        return True

    async def _move(self, view: View) -> None:
        round = open_round(view)
        if view["phase"] == "no_work":
            self.found_no_work = True
            await self.connection.move("leave")
        elif round is None:
            await self.guesser.time_entry(lambda: not self.record.in_lobby)
            await self.connection.move("next", table=view["table"], alone=self.habits.alone)
        elif "story" not in view:
            await self._guess_without_story(view, round)
        elif round["role"] == "guess":
            await self._guess(view, round)
        else:
            await self._describe(view, round)

    async def _guess_without_story(self, view: View, round: View) -> None:
        await self.pause("guess")
        name = self.guesser.guess_without_story(view, self.rng)
        answer = await self.connection.move("hidden_guess", round=round["id"], name=name)
        # One that comes too late is not refused, so only the same table shows that it counted.
        if _accepted(answer) and answer["view"]["table"] == view["table"]:
            self.record.hidden_guesses.add((round["id"], self.browser.cookie, name))

    async def _guess(self, view: View, round: View) -> None:
        await self.pause("guess")
        practising = view["table"] is None
        name = view["names"][0] if practising else self.guesser.guess(view, round, self.rng)
        answer = await self.connection.move("guess", round=round["id"], name=name)
        if _accepted(answer) and not practising:
            after = answer["view"].get("rounds", [])
            target = next((r["target"] for r in after if r["id"] == round["id"]), None)
            self.record.guesses[round["id"], self.browser.cookie, name] = name == target
            self.guesser.has_worked = True
            if target:
                self.guesser.learn(view, round, target)

    async def _describe(self, view: View, round: View) -> None:
        seconds = self.pace.seconds("describe")
        for _ in range(TRIES):
            text = self.guesser.describe(view, round, self.rng)
            await self._type(text, seconds)
            seconds = 0  # a refused clue is mended at once
            self.record.note_clue_sent(round["id"])
            answer = await self.connection.move("clue", round=round["id"], text=text)
            if _accepted(answer) and view["table"]:
                self.record.clues.add((round["id"], text))
                self.guesser.has_worked = True
            if not answer["refusal"] or answer["refusal"]["reason"] == "late":
                return
        raise BotError(f"every clue was refused, last with: {answer['refusal']['message']}")

    async def _type(self, text: str, seconds: float) -> None:
        hints = self.habits.hints
        for number in range(1, hints + 1):
            await asyncio.sleep(seconds / hints)
            await self.connection.ask_for_hint(text[: math.ceil(len(text) * number / hints)])
        if not hints:
            await asyncio.sleep(seconds)

    def _on_view(self, before: View, view: View) -> None:
        self.guesser.see(view)
        if self._since is None:
            return
        self._account(idle=is_idle(view))
        in_lobby = self.record.in_lobby
        (in_lobby.add if view["phase"] == "waiting" else in_lobby.discard)(self)
        awaited = {r["id"] for r in before["rounds"] if r["role"] == "guess" and not r["clue"]}
        for round in view["rounds"]:
            if round["id"] in awaited and round["clue"]:
                self.record.note_clue_relayed(round["id"])

    def _account(self, *, idle: bool) -> None:
        assert self._since is not None
        now = time.monotonic()
        self.record.paid_seconds += now - self._since
        self.record.idle_seconds += (now - self._since) * self._idle
        self._since, self._idle = now, idle


def open_round(view: View) -> View | None:
    """In the page's order: clues first for a partner, and otherwise guesses."""
    tasks = [("guess", "needs_hidden_guess"), ("guess", "needs_guess"), ("describe", "needs_clue")]
    for task in reversed(tasks) if view.get("partner") else tasks:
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
