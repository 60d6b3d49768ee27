"""A bot at the writing task."""

import json
import random
import re
from html import unescape

from webapp.rehearsal import prose
from webapp.rehearsal.bots import TRIES, Bot
from webapp.rehearsal.browser import BotError
from webapp.rehearsal.record import Conduct

NAME_CHIP = re.compile(r'<li class="chip[^"]*">(.+?) <small>')
PASTES_A_LITTLE = 0.1


class Author(Conduct):
    """Where a writer's stories come from. This one makes them up, and may paste the names."""

    async def compose(
        self, names: list[str], seen: dict[str, list[str]], rng: random.Random
    ) -> str:
        return prose.write_story(names, rng)

    def pasted(self, text: str, rng: random.Random) -> int:
        return rng.randrange(5, 40) if rng.random() < PASTES_A_LITTLE else 0

    def note_accepted(self) -> None:
        return


class Writer(Bot):
    page = "write/"
    author: Author
    stories: int

    async def work(self) -> bool:
        browser = self.browser
        self.record.conduct[browser.cookie] = self.author
        for number in range(self.stories):
            if number and not self.ticket.link:  # a volunteer asks for each story
                await browser.open(self.page)
            elif browser.is_at("finish/"):
                break
            if not await self._write_story(quits=number == self.habits.quits_after):
                return False
        return True

    async def _write_story(self, *, quits: bool) -> bool:
        browser = self.browser
        names = [unescape(name) for name in NAME_CHIP.findall(browser.page)]
        if not names:
            raise BotError("a writer was offered no names")
        for _ in range(TRIES):
            text = await self.author.compose(names, self.record.stories, self.rng)
            half = text[: len(text) // 2].strip()
            await self.pause("write")
            await browser.post_in_background("write/draft/", text=half)
            if quits:
                return False
            if self.habits.reloads:
                await self.come_again()
                if half not in unescape(browser.page):
                    raise BotError("a draft was lost")
            await browser.submit(text=text, typing=self._typing_record(text))
            if "Please return your submission" in browser.page:  # its task has been ended
                return False
            if not browser.was_refused:
                self.record.stories[text] = names
                self.author.note_accepted()
                self.author.has_worked = True
                return True
        raise BotError("all of a writer's stories were refused")

    def _typing_record(self, text: str) -> str:
        pasted, deleted = self.author.pasted(text, self.rng), self.rng.randrange(len(text) // 8)
        typed = len(text) - pasted + deleted
        totals = {"typed": typed, "pasted": pasted, "pastes": int(pasted > 0), "deleted": deleted}
        return json.dumps(totals | {"seconds": typed // 3, "left": self.rng.randrange(3)})
