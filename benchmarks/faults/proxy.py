"""The load balancer between the bots and the web processes, which misbehaves on request."""

import asyncio
import itertools
import random
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

import aiohttp
from aiohttp import web
from yarl import URL

from webapp.rehearsal.server import free_port

SHARE = 0.3  # of the traffic that a fault strikes while it lasts
LONGEST_DELAY = 1.5
PASSED_ON = ("Host", "Cookie", "Origin", "Content-Type")
RETURNED = ("Location", "Set-Cookie", "Content-Type")
UP, DOWN = "to the server", "to the player"

Socket = web.WebSocketResponse | aiohttp.ClientWebSocketResponse


@dataclass(eq=False)
class Line:
    transport: asyncio.Transport
    is_silent: bool = False


class Proxy:
    def __init__(self, ports: list[int], rng: random.Random) -> None:
        self.ports, self.rng, self.turns = ports, rng, itertools.count()
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.mischief: set[str] = set()
        self.struck: Counter[tuple[str, str]] = Counter()  # by mischief and direction
        self.lines: set[Line] = set()
        self.delayed: set[asyncio.Task[None]] = set()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        runner = web.ServerRunner(web.Server(self._handle), shutdown_timeout=1)
        await runner.setup()
        async with aiohttp.ClientSession(
            cookie_jar=aiohttp.DummyCookieJar(), connector=aiohttp.TCPConnector(force_close=True)
        ) as self.http:
            await web.TCPSite(runner, "127.0.0.1", self.port).start()
            try:
                yield
            finally:
                await runner.cleanup()

    async def _handle(self, request: web.BaseRequest) -> web.StreamResponse:
        headers = {name: request.headers[name] for name in PASSED_ON if name in request.headers}
        forward = self._carry_socket if "Upgrade" in request.headers else self._carry_page
        for port in self._in_turn():
            url = URL(f"http://127.0.0.1:{port}{request.raw_path}", encoded=True)
            try:
                return await forward(request, url, headers)
            except aiohttp.ClientConnectorError:
                continue  # it never got the request, so another may
            except (aiohttp.ClientError, ConnectionError):
                break
        return web.Response(status=502)

    def _in_turn(self) -> Iterator[int]:
        first = next(self.turns) % len(self.ports)
        yield from self.ports[first:] + self.ports[:first]

    async def _carry_page(
        self, request: web.BaseRequest, url: URL, headers: dict[str, str]
    ) -> web.Response:
        async with self.http.request(
            request.method, url, headers=headers, data=await request.read(), allow_redirects=False
        ) as reply:
            body = await reply.read()
        if request.transport and self._strikes("lose_replies", request.method):
            request.transport.abort()
        returned = [(name, value) for name in RETURNED for value in reply.headers.getall(name, [])]
        return web.Response(status=reply.status, body=body, headers=returned)

    async def _carry_socket(
        self, request: web.BaseRequest, url: URL, headers: dict[str, str]
    ) -> web.WebSocketResponse:
        async with self.http.ws_connect(url, headers=headers) as server:
            await (player := web.WebSocketResponse()).prepare(request)
            assert request.transport
            self.lines.add(line := Line(request.transport))
            downwards = asyncio.create_task(self._carry_down(line, server, player))
            try:
                await self._carry(line, player, server, UP)
                if line.is_silent:  # the server is not told, and finds out from the next socket
                    await asyncio.wait([downwards], timeout=10)
            finally:
                self.lines.discard(line)
                downwards.cancel()
        return player

    async def _carry_down(self, line: Line, server: Socket, player: Socket) -> None:
        await self._carry(line, server, player, DOWN)
        if line.is_silent:
            return
        if server.close_code in (None, 0, aiohttp.WSCloseCode.ABNORMAL_CLOSURE):
            line.transport.abort()
        else:
            await asyncio.shield(player.close(code=server.close_code))

    async def _carry(self, line: Line, source: Socket, sink: Socket, way: str) -> None:
        async for frame in source:
            if frame.type != aiohttp.WSMsgType.TEXT or line.is_silent:
                continue
            if self._strikes("drop_frames", way):
                continue
            if self._strikes("repeat_frames", way):
                self._send_later(sink, frame.data)
            if self._strikes("delay_frames", way):
                self._send_later(sink, frame.data)
            else:
                await _send(sink, frame.data)

    def _strikes(self, mischief: str, way: str) -> bool:
        strikes = mischief in self.mischief and self.rng.random() < SHARE
        self.struck[mischief, way] += strikes
        return strikes

    def _send_later(self, sink: Socket, text: str) -> None:
        """Later frames overtake it."""
        task = asyncio.create_task(_send(sink, text, self.rng.uniform(0, LONGEST_DELAY)))
        self.delayed.add(task)
        task.add_done_callback(self.delayed.discard)


async def _send(sink: Socket, text: str, delay: float = 0) -> None:
    if delay:
        await asyncio.sleep(delay)
    with suppress(ConnectionError):
        await sink.send_str(text)
