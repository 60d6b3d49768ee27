"""What a process does for its sockets between their frames."""

import asyncio
from typing import Protocol

from crowd.errors import OUTAGE
from game import relay, services
from game.models import Player
from game.pulse import heart
from game.selectors import versions_at
from game.sitting import SLACK
from game.snapshot import View


class Socket(Protocol):
    address: str
    view: View

    async def close_if_silent(self) -> None: ...

    def refresh_if_still(self, view: View) -> None: ...


sockets: set[Socket] = set()


async def catch_up() -> None:
    """Make good, with one query, all notices that the sockets have missed."""
    phases = (Player.Phase.WAITING, Player.Phase.PLAYING)
    views = {socket: socket.view for socket in sockets if socket.view["phase"] in phases}
    versions = await heart.run(versions_at, relay.PROCESS if views else None)
    for socket, view in views.items():
        if versions.get(socket.address) != view["version"]:
            socket.refresh_if_still(view)
            await asyncio.sleep(0.001)  # leaves room for moves, when an outage has dated them all
        elif view["phase"] == Player.Phase.WAITING:
            await socket.close_if_silent()


async def sign_off(player_id: int, address: str, *, will_return: bool) -> None:
    """After a fault of the server's, the partner is not told of one who is soon back."""
    if will_return or not await _disconnect(player_id, address):
        relay.run_errand(_disconnect_later(player_id, address))


async def _disconnect(player_id: int, address: str) -> bool:
    try:
        notices = await heart.run(services.disconnect, player_id=player_id, address=address)
    except OUTAGE:
        return False
    await relay.deliver(notices)
    return True


async def _disconnect_later(player_id: int, address: str) -> None:
    while True:
        was_serving = not heart.has_stopped
        await asyncio.sleep(SLACK.total_seconds())
        if was_serving and await _disconnect(player_id, address):
            return
