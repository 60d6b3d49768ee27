"""A bot's way in: the requests that a browser would make, retried through an outage."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable
from html import unescape
from typing import Self, TypeVar

import aiohttp
from yarl import URL

from crowd.qualification import right_answers
from crowd.views import COOKIE

OUTAGE_SECONDS = 60
ANSWER_SECONDS = 30
HIDDEN_INPUT = re.compile(r'<input type="hidden" name="(\w+)" value="([^"]*)"')

Returned = TypeVar("Returned")


class BotError(Exception):
    """The server did something that a worker would have seen as a fault."""


async def through_outage(attempt: Callable[[], Awaitable[Returned]]) -> Returned:
    give_up_at = time.monotonic() + OUTAGE_SECONDS
    while True:
        try:
            return await attempt()
        except (aiohttp.ClientError, ConnectionError, TimeoutError) as error:
            if time.monotonic() > give_up_at:
                raise BotError(f"no answer for a minute ({error!r})") from error
            await asyncio.sleep(0.5)


class Browser:
    def __init__(self, study_url: str, on_fault: Callable[[Exception], None]) -> None:
        self.study_url = URL(study_url)
        self.on_fault = on_fault
        self.url, self.page = self.study_url, ""
        self.http = aiohttp.ClientSession(
            cookie_jar=aiohttp.CookieJar(unsafe=True),  # "unsafe" admits cookies from 127.0.0.1
            headers={"Origin": str(self.study_url.origin())},
            timeout=aiohttp.ClientTimeout(total=ANSWER_SECONDS),
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.http.close()

    @property
    def cookie(self) -> str:
        return self.http.cookie_jar.filter_cookies(self.study_url)[COOKIE].value

    def is_at(self, page: str) -> bool:
        return self.url == self.study_url / page

    async def enter(self, page: str) -> None:
        await self.open(page)
        await self.submit(agree="on")
        if 'name="gate"' in self.page:
            await self.submit(**right_answers(page.rstrip("/")))
        if not self.is_at(page) or 'name="agree"' in self.page:
            raise BotError(f"consent did not lead to {page}")

    async def open(self, page: str) -> None:
        self.url, self.page = await self._request("GET", self.study_url / page)

    async def submit(self, **fields: str) -> None:
        self.url, self.page = await self._request("POST", self.url, self._form(fields))

    async def post_in_background(self, page: str, **fields: str) -> None:
        await self._request("POST", self.study_url / page, self._form(fields))

    async def open_socket(self) -> aiohttp.ClientWebSocketResponse:
        return await self.http.ws_connect(self.study_url / "socket/")

    def _form(self, fields: dict[str, str]) -> dict[str, str]:
        return {name: unescape(value) for name, value in HIDDEN_INPUT.findall(self.page)} | fields

    async def _request(self, method: str, url: URL, form: object = None) -> tuple[URL, str]:
        async def attempt() -> tuple[URL, str]:
            async with self.http.request(method, url, data=form) as response:
                if response.status == 500:
                    self.on_fault(BotError(f"{method} {url.parts[-2]} gave status 500"))
                if response.status >= 500:
                    raise ConnectionError(f"status {response.status}")
                if response.status not in (200, 422):
                    raise BotError(f"{method} {url.parts[-2]} gave status {response.status}")
                return response.url, await response.text()

        return await through_outage(attempt)
