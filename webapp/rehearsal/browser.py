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

ANSWER_SECONDS = 30
HIDDEN_INPUT = re.compile(r'<input type="hidden" name="(\w+)" value="([^"]*)"')

Returned = TypeVar("Returned")


class BotError(Exception):
    """The server did something that a worker would have seen as a fault."""


async def through_outage(attempt: Callable[[], Awaitable[Returned]], patience: int) -> Returned:
    give_up_at = time.monotonic() + patience
    while True:
        try:
            return await attempt()
        except (aiohttp.ClientError, ConnectionError, TimeoutError) as error:
            if time.monotonic() > give_up_at:
                raise BotError(f"no answer for {patience} seconds ({error!r})") from error
            await asyncio.sleep(0.5)


class Browser:
    patience = 60  # the seconds of an outage after which it gives up

    def __init__(self, study_url: str, on_fault: Callable[[Exception], None]) -> None:
        self.study_url = URL(study_url)
        self.on_fault = on_fault
        self.on_page: Callable[[str], None] = lambda text: None
        self.url, self.page, self.was_refused = self.study_url, "", False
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
        return self.url.with_query(None) == self.study_url / page

    async def enter(self, page: str, *, link: str = "", wrong_tries: int = 0) -> None:
        """Ends at the page, unless the study is full or the qualification is failed."""
        await self.open(link or page)
        if 'name="agree"' in self.page:
            await self.submit(agree="on")
        answers = right_answers(page.rstrip("/"))
        for attempt in range(wrong_tries + 1):
            if 'name="gate"' in self.page:
                await self.submit(
                    **(answers | {"q0": "Jonas"} if attempt < wrong_tries else answers)
                )
        may_fail = link and (
            wrong_tries or "Sorry, you cannot" in self.page or self.is_at("finish/")
        )
        if not (self.is_at(page) or may_fail) or 'name="gate"' in self.page:
            raise BotError(f"consent did not lead to {page}")

    async def open(self, page: str) -> None:
        """A page of the study, or a whole address."""
        await self._show("GET", self.study_url.join(URL(page)))

    async def submit(self, **fields: str) -> None:
        await self._show("POST", self.url, self._form(fields))

    async def post_in_background(self, page: str, **fields: str) -> None:
        await self._request("POST", self.study_url / page, self._form(fields))

    async def visit(self, method: str, url: str, *, may_be_refused: bool = False) -> str | None:
        """The recruiter's site, in another tab."""
        _, text, status = await self._request(method, URL(url), refusal=409 * may_be_refused)
        return text if status == 200 else None

    async def open_socket(self) -> aiohttp.ClientWebSocketResponse:
        return await self.http.ws_connect(self.study_url / "socket/")

    def _form(self, fields: dict[str, str]) -> dict[str, str]:
        return {name: unescape(value) for name, value in HIDDEN_INPUT.findall(self.page)} | fields

    async def _show(self, method: str, url: URL, form: object = None) -> None:
        self.url, self.page, status = await self._request(method, url, form)
        self.was_refused = status != 200

    async def _request(
        self, method: str, url: URL, form: object = None, refusal: int = 422
    ) -> tuple[URL, str, int]:
        page = re.sub(r"[0-9a-f]{24,}", "…", url.path)

        async def attempt() -> tuple[URL, str, int]:
            async with self.http.request(method, url, data=form) as response:
                if response.status == 500:
                    self.on_fault(BotError(f"{method} {page} gave status 500"))
                if response.status >= 500:
                    raise ConnectionError(f"status {response.status}")
                if response.status not in (200, refusal):
                    raise BotError(f"{method} {page} gave status {response.status}")
                self.on_page(text := await response.text())
                return response.url, text, response.status

        return await through_outage(attempt, self.patience)
