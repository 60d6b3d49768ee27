"""The same people in oTree's game, which takes strict turns."""

import asyncio
import json
import re
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg

from benchmarks.load.throng import HINTS, STORIES_PER_GAME, Midway, Throng
from benchmarks.otree.run import ROUNDS, Bot, create_session, serve_otree
from tests.support.services import Postgres

ANSWER_SECONDS = 30


class OtreeThrong(Throng):
    def __init__(self, base: str, places: int, **options: Any) -> None:
        super().__init__(**options)
        self.base, self.link = base, asyncio.run(create_session(base, places))
        self.delivered: set[str] = set()
        self.pairs: defaultdict[int, asyncio.Barrier] = defaultdict(lambda: asyncio.Barrier(2))

    async def visit(self, pace: Midway) -> None:
        bot = Person(self, pace)
        try:
            await bot.take_part()
        finally:
            await bot.close()

    def check_stored(self) -> dict[str, Any]:
        with psycopg.connect(self.database_url) as connection:
            stored = {text for (text,) in connection.execute("SELECT text FROM taboo_message")}
        return {"lost": len(self.delivered - stored)}


class Person(Bot):
    def __init__(self, throng: OtreeThrong, pace: Midway) -> None:
        super().__init__(throng.base, think=0)
        self.throng, self.pace = throng, pace

    async def take_part(self) -> None:
        came = time.monotonic()
        await self.arrive(self.throng.link)
        pair = int(re.findall(r'"pair": ?(\d+)', self.page)[0])
        await self.throng.pairs[pair].wait()  # oTree drops a message for a page not yet open
        self.throng.seconds["first_table"].append(time.monotonic() - came)
        self.pace.sit_down(pair)
        with self.throng.playing():
            for turn in range(ROUNDS * self.pace.stories):
                if turn % ROUNDS == 0:
                    await asyncio.sleep(self.pace.seconds("read"))
                await (self.describe if self.seat == 1 + turn % 2 else self.guess)()
        await self.finish()

    def note(self, received: float, frame: str) -> None:
        """At once, or a clue that came during the reading would count for a later window."""
        message = json.loads(frame).get("live_method_payload", {})
        if message.get("type") == "clue":
            self.throng.seconds["relay"].append(received - float(message["text"]))

    async def describe(self) -> None:
        seconds = self.pace.seconds("describe")
        for _ in range(HINTS):
            await asyncio.sleep(seconds / HINTS)
            await self.live.send_json({"hint": "the one who came late"})
        await self.say()
        await self.expect("result")

    async def guess(self) -> None:
        await self.expect("clue")
        await asyncio.sleep(self.pace.seconds("guess"))
        await self.say()
        async with asyncio.timeout(ANSWER_SECONDS):
            self.throng.seconds["move"].append(await self.expect("result"))

    async def expect(self, kind: str) -> float:
        """How long it took since it was sent, which is its text."""
        message = {"type": "hint"}
        while message["type"] == "hint":
            received, frame = await self.inbox.get()
            if not received:
                raise ConnectionError("the socket closed")
            message = self.unwrap(json.loads(frame))
        if message["type"] != kind:
            raise ValueError(f"expected a {kind}, got a {message['type']}")
        self.throng.delivered.add(message["text"])
        return received - float(message["text"])


@contextmanager
def otree(postgres: Postgres, python: str, *, places: int, speed: float) -> Iterator[OtreeThrong]:
    url = postgres.new_database()
    with serve_otree(python, url, rounds=ROUNDS * STORIES_PER_GAME) as (base, pid, _):
        pids = {"web": pid, "postgres": postgres.pid}
        yield OtreeThrong(base, places + places % 2, speed=speed, pids=pids, database_url=url)
