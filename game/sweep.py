import asyncio
import logging

from game import relay
from game.services import enforce_deadline, overdue_players
from game.threads import in_thread

logger = logging.getLogger(__name__)

_settling: set[asyncio.Task[None]] = set()  # the loop itself keeps only weak references


async def sweep() -> None:
    """Settle every overdue player. Any number of processes may do so at once."""
    for player_id in await in_thread(overdue_players):
        await _settle(player_id)


def settle_soon(player_id: int) -> None:
    _settling.add(task := asyncio.create_task(_settle(player_id)))
    task.add_done_callback(_settling.discard)


async def _settle(player_id: int) -> None:
    try:
        await relay.deliver(await in_thread(enforce_deadline, player_id=player_id))
    except Exception:
        logger.exception("Could not settle player %s", player_id)
