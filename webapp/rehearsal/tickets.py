"""A bot's place in a study, and its dealings with the site that recruited it."""

import re
from dataclasses import dataclass
from html import unescape

from webapp.rehearsal.browser import BotError, Browser

WAY_BACK = re.compile(r'href="([^"]+)">Go back')


@dataclass
class Ticket:
    """By itself, from a site that wants to hear nothing more."""

    browser: Browser
    link: str = ""  # none for a volunteer

    async def go_back(self, *, late: bool = False) -> None:
        """From the last page of the study."""

    async def abandon(self, *, returns: bool) -> None:
        """Without a word to the study."""


@dataclass
class StandInTicket(Ticket):
    submission_url: str = ""
    may_time_out: bool = True

    async def go_back(self, *, late: bool = False) -> None:
        page = self.browser.page
        if not (button := WAY_BACK.search(page)):
            raise BotError("the last page has no way back to the recruiter")
        if late:
            await self._end("time-out")
            return
        await self.browser.visit("GET", unescape(button[1]))
        if "Please return your submission" in page:
            await self._end("return")

    async def abandon(self, *, returns: bool) -> None:
        await self._end("time-out" if self.may_time_out and not returns else "return")

    async def _end(self, how: str) -> None:
        await self.browser.visit("POST", f"{self.submission_url}/{how}")
