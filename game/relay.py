"""Carries frames to sockets: directly within a process, through the channel layer beyond it.

Frames are only hints. One that is lost is made good within a second by `upkeep.catch_up`.
"""

import asyncio
import logging
import secrets
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

from channels.layers import get_channel_layer

from crowd.models import Pulse
from game.services import Notices
from game.snapshot import View

logger = logging.getLogger(__name__)

SEND_SECONDS = 2

Receiver = Callable[[View], Awaitable[None]]

PROCESS = f"{Pulse.WEB}{secrets.token_hex(8)}"
_sockets: dict[str, Receiver] = {}
_errands: set[asyncio.Task[None]] = set()  # the loop itself keeps only weak references


def register(receiver: Receiver) -> str:
    address = f"{PROCESS}/{secrets.token_hex(8)}"
    _sockets[address] = receiver
    return address


def unregister(address: str) -> None:
    del _sockets[address]


async def deliver(notices: Notices) -> None:
    for address, frame in notices:
        try:
            async with asyncio.timeout(SEND_SECONDS):
                await _send(address, frame)
        except Exception as error:
            logger.warning("A player was not notified: %r", error)


async def _send(address: str, frame: View) -> None:
    process = address.partition("/")[0]
    if receiver := _sockets.get(address):
        await receiver(frame)
    elif process != PROCESS and (layer := get_channel_layer()):
        await layer.send(process, {"address": address, "frame": frame})


async def listen() -> None:
    """Receive for all of this process's sockets, on one subscription, until cancelled."""
    layer = get_channel_layer()
    while layer:
        try:
            message = await layer.receive(PROCESS)
        except Exception as error:
            logger.warning("Cannot listen to the channel layer: %r", error)
            await layer.flush()  # or it would take the failed subscription for a live one
            await asyncio.sleep(1)
        else:
            # Apart, so that a client which has stopped reading holds up nobody else's notices.
            run_errand(deliver([(message["address"], message["frame"])]))


def run_errand(errand: Coroutine[Any, Any, Any]) -> None:
    _errands.add(task := asyncio.create_task(errand))
    task.add_done_callback(_errands.discard)
