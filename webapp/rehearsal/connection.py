"""A bot's game socket, which behaves as the page's does: it reconnects, repeats and syncs."""

import asyncio
import itertools
import json
import math
import random
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from aiohttp import ClientError, ClientWebSocketResponse, WSCloseCode, WSMsgType

from game.snapshot import View
from webapp.rehearsal.browser import BotError, Browser

# The timings of game/static/game/socket.js
SYNC_WAITING_SECONDS = 3
SYNC_BUSY_SECONDS = 6
SILENCE_SECONDS = 5
LATE_LINE_SECONDS = 60
BACK_OFF_SECONDS = 2
TICK_SECONDS = 0.25
FAILURES_UNTIL_DOWN = 3


class Connection:
    def __init__(
        self,
        browser: Browser,
        on_view: Callable[[View, View], None],
        is_waiting: Callable[[View], bool] = lambda view: True,
    ) -> None:
        self.browser, self.on_view, self.is_waiting = browser, on_view, is_waiting
        self.view: View = {"version": -1, "rounds": []}
        self.heard_at = time.monotonic()
        self.unanswered: dict[int, View] = {}
        self._asked_at: float | None = None
        self._failures, self._gave_up_at = 0, -math.inf
        self._socket: ClientWebSocketResponse | None = None
        self._line: asyncio.Task[None] | None = None
        self._answers: dict[int, View] = {}
        self._refs = itertools.count(1)
        self._news = asyncio.Event()

    async def open(self) -> None:
        self._dial()
        while "phase" not in self.view:
            await self.wait()

    async def move(self, kind: str, **fields: Any) -> View:
        """Send a move until it is answered, and return the answer."""
        self._dial()
        ref = next(self._refs)
        self.unanswered[ref] = {"type": kind, "ref": ref, **fields}
        await self._ask(self.unanswered[ref])
        while ref not in self._answers:
            await self.wait()
        return self._answers.pop(ref)

    async def ask_for_hint(self, text: str) -> None:
        await self._transmit({"type": "hint", "text": text})

    async def wait(self) -> None:
        """For the next frame."""
        assert self._line
        if not self._line.done():
            self._news.clear()
            await self._news.wait()
        if self._line.done():
            self._line.result()

    async def move_to_second_tab(self) -> None:
        first, self._line, self._socket = self._line, None, None
        await self.move("sync")
        await _end(first)

    async def close(self) -> None:
        line, socket, self._line, self._socket = self._line, self._socket, None, None
        if socket:
            with suppress(TimeoutError):
                await asyncio.wait_for(socket.close(), 1)
        await _end(line)

    def _dial(self) -> None:
        if self._line is None:
            self._line = asyncio.create_task(self._stay_connected())
            self._line.add_done_callback(lambda _: self._news.set())

    async def _stay_connected(self) -> None:
        while self._line is asyncio.current_task():
            with suppress(ClientError, OSError):  # which includes time-outs
                await self._use_socket()
            if time.monotonic() > self.heard_at + self.browser.patience:
                raise BotError(f"no answer on the socket for {self.browser.patience} seconds")
            self._failures += 1
            back_off = min(0.25 * 2 ** min(self._failures, 8), BACK_OFF_SECONDS)
            await asyncio.sleep(back_off * (0.5 + random.random() / 2))

    async def _use_socket(self) -> None:
        async with asyncio.timeout(None) as cut_off:
            self._asked_at = time.monotonic()
            watch = asyncio.create_task(self._watch(cut_off))
            try:
                await self._read(await self.browser.open_socket())
            finally:
                watch.cancel()

    async def _read(self, socket: ClientWebSocketResponse) -> None:
        self._socket = socket
        try:
            for move in list(self.unanswered.values()):
                await self._transmit(move)
            async for message in socket:
                if message.type == WSMsgType.TEXT and self._socket is socket:
                    self._take(json.loads(message.data))
            if socket.close_code == WSCloseCode.INTERNAL_ERROR:
                self.browser.on_fault(BotError("the socket failed on the server"))
        finally:
            if self._socket is socket:
                self._socket = None
            with suppress(TimeoutError):  # a dead line would never answer the farewell
                await asyncio.wait_for(socket.close(), 0.01)

    async def _watch(self, cut_off: asyncio.Timeout) -> None:
        """A sync makes good any notice that was lost, and no answer to it shows a dead line."""
        while self._asked_at is None or time.monotonic() <= self._asked_at + SILENCE_SECONDS:
            if self._asked_at is None:
                quiet = SYNC_WAITING_SECONDS if self.is_waiting(self.view) else SYNC_BUSY_SECONDS
                if time.monotonic() >= self.heard_at + quiet:
                    await self._ask({"type": "sync"})
            await asyncio.sleep(TICK_SECONDS)
        self._gave_up_at = time.monotonic()
        cut_off.reschedule(0)

    async def _ask(self, message: View) -> None:
        if self._socket:
            self._asked_at = self._asked_at or time.monotonic()
        await self._transmit(message)

    async def _transmit(self, message: View) -> None:
        if self._socket:
            with suppress(ConnectionError):
                await self._socket.send_json(message)

    def _take(self, frame: View) -> None:
        match frame["type"]:
            case "replaced" if time.monotonic() > self._gave_up_at + LATE_LINE_SECONDS:
                raise BotError("a player with one tab was told that another had taken over")
            case "replaced":  # by a line that was given up, and reached the server late
                self._gave_up_at = -math.inf
                raise ConnectionError
            case "unavailable":
                self._failures = FAILURES_UNTIL_DOWN
                raise ConnectionError
            case "busy":
                self._asked_at = time.monotonic()
                return
            case "bad_message":
                self.browser.on_fault(BotError(frame["message"]))
        if move := self.unanswered.pop(frame.get("ref") or 0, None):
            self._answers[frame["ref"]] = frame
        self.heard_at, self._failures = time.monotonic(), 0
        if move or not self.unanswered:
            self._asked_at = self.heard_at if self.unanswered else None
        if "view" in frame and frame["view"]["version"] >= self.view["version"]:
            before, self.view = self.view, {"rounds": [], **frame["view"]}
            self.on_view(before, self.view)
        self._news.set()


async def _end(line: asyncio.Task[None] | None) -> None:
    if line:
        line.cancel()
        await asyncio.gather(line, return_exceptions=True)
