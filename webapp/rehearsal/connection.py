"""A bot's game socket, which behaves as the page's does: it reconnects, repeats and syncs."""

import asyncio
import itertools
import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from aiohttp import ClientWebSocketResponse, WSCloseCode, WSMsgType

from game.snapshot import View
from webapp.rehearsal.browser import ANSWER_SECONDS, BotError, Browser, through_outage

SYNC_SECONDS = 3


class Connection:
    def __init__(self, browser: Browser, on_view: Callable[[View, View], None]) -> None:
        self.browser, self.on_view = browser, on_view
        self.view: View = {"version": -1, "rounds": []}
        self._socket: ClientWebSocketResponse | None = None
        self._reader: asyncio.Task[None] | None = None
        self._answers: dict[int, View] = {}
        self._refs = itertools.count(1)
        self._news = asyncio.Event()

    async def move(self, kind: str, **fields: Any) -> View:
        """Send a move until it is answered, and return the answer."""
        ref = next(self._refs)

        async def attempt() -> View:
            try:
                async with asyncio.timeout(ANSWER_SECONDS):
                    socket = await self._connect()
                    await socket.send_json({"type": kind, "ref": ref, **fields})
                    while ref not in self._answers:
                        if self._reader is None or self._reader.done():
                            raise ConnectionError("the socket closed")
                        await self._next_frame()
            except (ConnectionError, TimeoutError):
                await self.close()
                raise
            return self._answers.pop(ref)

        return await through_outage(attempt)

    async def open(self) -> None:
        await through_outage(self._connect)
        while "phase" not in self.view:
            await self.wait()

    async def ask_for_hint(self, text: str) -> None:
        if self._socket:
            with suppress(ConnectionError):
                await self._socket.send_json({"type": "hint", "text": text})

    async def wait(self) -> None:
        try:
            async with asyncio.timeout(SYNC_SECONDS):
                await self._next_frame()
        except TimeoutError:
            await self.move("sync")

    async def move_to_second_tab(self) -> None:
        first, self._socket = self._socket, None
        await self.move("sync")
        if first:
            await first.close()

    async def close(self) -> None:
        socket, reader, self._socket, self._reader = self._socket, self._reader, None, None
        if socket and reader:
            await socket.close()
            await reader

    async def _connect(self) -> ClientWebSocketResponse:
        if self._socket is None:
            self._socket = await self.browser.open_socket()
            self._reader = asyncio.create_task(self._read(self._socket))
        return self._socket

    async def _next_frame(self) -> None:
        self._news.clear()
        await self._news.wait()

    async def _read(self, socket: ClientWebSocketResponse) -> None:
        try:
            async for message in socket:
                if message.type == WSMsgType.TEXT:
                    self._take(json.loads(message.data))
            if socket.close_code == WSCloseCode.INTERNAL_ERROR:
                self.browser.on_fault(BotError("the socket failed on the server"))
        finally:
            self._news.set()

    def _take(self, frame: View) -> None:
        if frame["type"] == "bad_message":
            self.browser.on_fault(BotError(frame["message"]))
        if frame.get("ref"):
            self._answers[frame["ref"]] = frame
        if "view" in frame and frame["view"]["version"] >= self.view["version"]:
            before, self.view = self.view, {"rounds": [], **frame["view"]}
            self.on_view(before, self.view)
        self._news.set()
