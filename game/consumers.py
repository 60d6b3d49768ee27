"""The game's socket. It translates, and decides nothing."""

import asyncio
import json
from contextlib import suppress
from typing import Annotated, Any, Literal

from channels.consumer import get_handler_name
from channels.generic.websocket import AsyncWebsocketConsumer
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from crowd.views import COOKIE
from game import moves, relay, services
from game.rules.clues import check_clue
from game.selectors import player_with
from game.snapshot import View
from game.sweep import settle_soon
from game.threads import in_thread

MAX_FRAME_BYTES = 16_384
UNKNOWN_PLAYER = 4401
ALARM_SLACK_SECONDS = 0.005  # timers can ring a little early


class Hint(BaseModel):
    type: Literal["hint"]
    text: moves.Typed


Message = (
    Hint
    | moves.GiveClue
    | moves.GuessHidden
    | moves.Leave
    | moves.MakeGuess
    | moves.Next
    | moves.ReportStory
    | moves.Skip
    | moves.Stay
    | moves.Sync
)
MESSAGES: TypeAdapter[Message] = TypeAdapter(Annotated[Message, Field(discriminator="type")])


class GameConsumer(AsyncWebsocketConsumer):
    channel_layer_alias = ""  # no subscription for each socket; `relay` has one for the process

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        self.view: View = {"version": -1}
        self.player_id = 0
        self.alarm: asyncio.TimerHandle | None = None
        self.address = relay.register(self.push)
        try:
            await super().__call__(scope, receive, send)
        finally:  # also after an error, so that nobody is paired with a dead socket
            relay.unregister(self.address)
            self.set_alarm(None)
            if self.player_id and self.view.get("phase") != "finished":
                gone = in_thread(
                    services.disconnect, player_id=self.player_id, address=self.address
                )
                await relay.deliver(await gone)

    async def dispatch(self, message: Any) -> None:
        # Channels would first queue on its one database thread; `in_thread` tidies up instead.
        await getattr(self, get_handler_name(message))(message)

    async def connect(self) -> None:
        await self.accept()
        self.player_id = await in_thread(player_with, self.scope["cookies"].get(COOKIE, ""))
        if not self.player_id:
            await self.close(UNKNOWN_PLAYER)
            return
        await self.tell(
            await in_thread(services.connect, player_id=self.player_id, address=self.address)
        )

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        if not self.player_id:
            return
        try:
            message = MESSAGES.validate_json(text_data or "")
        except ValidationError as error:
            await self.push({"type": "bad_message", "message": error.errors()[0]["msg"]})
            return
        if isinstance(message, Hint):
            await self.hint(message.text)
        else:
            await self.tell(await in_thread(services.play, player_id=self.player_id, move=message))

    async def hint(self, text: str) -> None:
        """Judged on what this player can already see, so a hint needs no database."""
        if "story" in self.view:
            shown = {key: self.view[key] for key in ("story", "names", "max_story_words")}
            used = [round["clue"] for round in self.view["rounds"] if round["clue"]]
            verdict = check_clue(text, used=used, **shown)
            hint = {"reason": verdict.reason, "message": verdict.message, "shared": verdict.shared}
            await self.push({"type": "hint", "text": text, **hint})

    async def tell(self, outcome: services.Outcome) -> None:
        await self.push(outcome.reply)
        await relay.deliver(outcome.notices)

    async def push(self, frame: View) -> None:
        if "view" in frame and frame["view"]["version"] >= self.view["version"]:
            self.view = frame["view"]
            self.set_alarm(self.view["seconds_left"])
        with suppress(OSError):  # the client has gone; `disconnect` follows
            await self.send(json.dumps(frame))

    def set_alarm(self, seconds: float | None) -> None:
        """Ends a wait on time. The sweep would too, but up to a second later."""
        if self.alarm:
            self.alarm.cancel()
        if seconds and seconds > 0:
            self.alarm = asyncio.get_running_loop().call_later(
                seconds + ALARM_SLACK_SECONDS, settle_soon, self.player_id
            )
