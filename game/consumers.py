"""The game's socket. It translates, and decides nothing."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from channels.consumer import get_handler_name
from channels.exceptions import StopConsumer
from channels.generic.websocket import AsyncWebsocketConsumer
from pydantic import ValidationError
from pydantic_core import to_json

from crowd.errors import OUTAGE
from crowd.threads import is_lock_timeout
from crowd.views import COOKIE
from game import moves, relay, services, upkeep
from game.frames import FRAMES_PER_SECOND, MESSAGES, Hint, Pace
from game.metrics import TimedMove
from game.models import Player
from game.pulse import heart
from game.rules.clues import check_clue
from game.selectors import player_with
from game.snapshot import View

UNKNOWN_PLAYER = 4401
NORMAL_END, GOING_AWAY, SERVICE_RESTART, TRY_AGAIN_LATER = 1000, 1001, 1012, 1013
LOBBY_SILENCE_SECONDS = 5  # a waiting page syncs after three
ALARM_SLACK_SECONDS = 0.005  # timers can ring a little early
RETRY_SECONDS = 1
BUSY_SECONDS = 2
TOO_FAST = f"A socket is read {FRAMES_PER_SECOND} times a second at most. The rest must wait."

logger = logging.getLogger(__name__)


class GameConsumer(AsyncWebsocketConsumer):
    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        """Channels' own loop would add a task and a hop to its one database thread a frame."""
        self.scope, self.base_send = scope, send
        self.view: View = {"version": -1, "phase": ""}
        self.player_id, self.viewed_at, self.heard_at = 0, 0.0, 0.0
        self.pace, self.was_too_fast, self.syncs = Pace(), False, False
        self.moving, self.is_open, self.will_return = asyncio.Lock(), True, False
        self.alarm: asyncio.TimerHandle | None = None
        self.address = relay.register(self.push)
        upkeep.sockets.add(self)
        try:
            with suppress(StopConsumer):
                while True:
                    message = await receive()
                    await getattr(self, get_handler_name(message))(message)
        finally:  # also after an error, so that nobody is paired with a dead socket
            self.is_open = False
            upkeep.sockets.discard(self)
            relay.unregister(self.address)
            self.set_alarm(None)
            if self.player_id and self.view["phase"] != Player.Phase.FINISHED:
                async with self.moving:  # or a refresh could put the address back
                    await upkeep.sign_off(
                        self.player_id, self.address, will_return=self.will_return
                    )

    async def connect(self) -> None:
        await self.accept()
        await self.serve(self.sign_on)

    def sign_on(self) -> services.Outcome | None:
        self.player_id = player_with(self.scope["cookies"].get(COOKIE, ""))
        if not self.player_id:
            return None
        return services.connect(player_id=self.player_id, address=self.address)

    async def websocket_disconnect(self, message: Any) -> None:
        self.will_return |= message.get("code") == SERVICE_RESTART
        raise StopConsumer

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        self.heard_at = time.monotonic()
        await self.keep_pace()
        if not (self.player_id and self.is_open):
            return
        try:
            message = MESSAGES.validate_json(text_data or "")
        except ValidationError as error:
            await self.push({"type": "bad_message", "message": error.errors()[0]["msg"]})
            return
        self.syncs |= isinstance(message, moves.Sync)
        with TimedMove(message.type) as timed:
            if isinstance(message, Hint):
                await self.hint(message.text)
            elif isinstance(message, moves.Sync) and self.view_suffices:
                await self.repeat_view(message)
            else:
                timed.outcome = await self.play(message)

    async def keep_pace(self) -> None:
        delay = self.pace.delay()
        if delay and not self.was_too_fast:
            self.was_too_fast = True
            await self.push({"type": "too_fast", "message": TOO_FAST})
        if delay:
            await asyncio.sleep(delay)

    async def hint(self, text: str) -> None:
        """Judged on what this player can already see, so a hint needs no database."""
        if "story" in self.view:
            shown = {key: self.view[key] for key in ("story", "names", "max_story_words")}
            used = [round["clue"] for round in self.view["rounds"] if round["clue"]]
            verdict = check_clue(text, used=used, **shown)
            hint = {"reason": verdict.reason, "message": verdict.message, "shared": verdict.shared}
            await self.push({"type": "hint", "text": text, **hint})

    @property
    def view_suffices(self) -> bool:
        """Not in the lobby: two who entered it in the same instant miss each other."""
        return self.view["phase"] == Player.Phase.PLAYING and not heart.has_stopped

    async def repeat_view(self, sync: moves.Sync) -> None:
        """A sync needs none either, since `catch_up` keeps the view fresh."""
        view = self.view
        if view["seconds_left"] is not None:
            view = view | {"seconds_left": view["seconds_left"] + self.viewed_at - time.monotonic()}
        await self.transmit({"type": "view", "view": view, "ref": sync.ref, "refusal": None})

    async def play(self, move: moves.Move) -> str:
        play = partial(services.play, player_id=self.player_id, move=move, address=self.address)
        return await self.serve(play)

    async def serve(self, call: Callable[[], services.Outcome | None]) -> str:
        """Calls take turns, so that an alarm cannot overtake a move that came in time."""
        async with self.moving:
            self.say_busy_soon()
            try:
                while self.is_open:
                    try:
                        return await self.tell(await heart.run(call))
                    except OUTAGE as error:
                        if is_lock_timeout(error):
                            await asyncio.sleep(RETRY_SECONDS / 2)
                        else:
                            await self.send_away(error)
            finally:
                self.reminder.cancel()
        return "failed"

    def say_busy_soon(self) -> None:
        """A page that heard nothing would hang up and repeat, and so add to a long queue."""

        def say_busy() -> None:
            relay.run_errand(self.transmit({"type": "busy"}))  # which also notices a page gone
            self.say_busy_soon()

        self.reminder = asyncio.get_running_loop().call_later(BUSY_SECONDS, say_busy)

    async def tell(self, outcome: services.Outcome | None) -> str:
        if outcome is None:
            await self.hang_up(UNKNOWN_PLAYER)
            return "refused"
        await self.push(outcome.reply)
        await relay.deliver(outcome.notices)
        return "refused" if outcome.reply.get("refusal") else "ok"

    async def send_away(self, error: Exception) -> None:
        """The page repeats its move when it is back, perhaps through another process."""
        logger.warning("A move must wait for the database: %s", error)
        self.will_return = True
        await self.transmit({"type": "unavailable"})
        await self.hang_up(TRY_AGAIN_LATER)

    async def hang_up(self, code: int) -> None:
        if self.is_open:
            self.is_open = False
            with suppress(OSError):
                await self.close(code)

    async def push(self, frame: View) -> None:
        if "view" in frame and frame["view"]["version"] >= self.view["version"]:
            self.view, self.viewed_at = frame["view"], time.monotonic()
            self.set_alarm(self.view["seconds_left"])
        await self.transmit(frame)
        if frame["type"] == "replaced":
            await self.hang_up(NORMAL_END)

    async def transmit(self, frame: View) -> None:
        try:
            if self.is_open:
                await self.base_send({"type": "websocket.send", "text": to_json(frame).decode()})
        except OSError:  # the client has gone; `websocket_disconnect` follows
            self.is_open = False

    def set_alarm(self, seconds: float | None) -> None:
        """Ends a wait on time. The sweep is for those whose socket has gone."""
        if self.alarm:
            self.alarm.cancel()
        if seconds is not None and self.is_open:
            delay = seconds + ALARM_SLACK_SECONDS if seconds > 0 else RETRY_SECONDS
            self.alarm = asyncio.get_running_loop().call_later(delay, self.refresh)

    async def close_if_silent(self) -> None:
        """Or somebody would be paired with a dead line. One that never syncs is left to pings."""
        quiet = time.monotonic() - max(self.viewed_at, self.heard_at) > LOBBY_SILENCE_SECONDS
        if quiet and self.syncs and not self.moving.locked():
            await self.hang_up(GOING_AWAY)

    def refresh_if_still(self, view: View) -> None:
        if self.view is view and not self.moving.locked():
            self.refresh()

    def refresh(self) -> None:
        relay.run_errand(self.play(moves.Sync()))
