import logging

from django.db import OperationalError

from crowd.threads import is_lock_timeout
from game import relay
from game.services import enforce_deadline, overdue_players
from game.threads import in_thread

logger = logging.getLogger(__name__)


async def sweep() -> None:
    """Settle every overdue player. Any number of processes may do so at once."""
    for player_id in await in_thread(overdue_players):
        try:
            await relay.deliver(await in_thread(enforce_deadline, player_id=player_id))
        except OperationalError as error:
            if not is_lock_timeout(error):  # then the next sweep tries again
                raise
        except Exception:
            logger.exception("Could not settle player %s", player_id)
