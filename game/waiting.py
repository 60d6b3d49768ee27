"""How long a player may be kept waiting. It grows with their own working time, to suit any pace.

The study's lobby and patience times are only the upper limits.
"""

import math

from game import queues
from game.models import Player
from game.sitting import Sitting

CLUE_WORTH = 2  # times the share: a clue that is not waited for costs a stranger's reading
GRACE = 0.5  # of the patience, for a partner whose socket has closed and may be reconnecting
WORTHWHILE_ARRIVALS = 0.5  # possible partners expected in the lobby during a wait


def allowance(sitting: Sitting, player: Player, *, worth: float = 1) -> float:
    """The seconds left of one wait in the lobby, and of the study's share of the time since."""
    study, running = sitting.study, (sitting.now - player.clock_since).total_seconds()
    worked = player.worked + running * (player.clock == Player.Clock.WORKING)
    waited = player.waited + running * (player.clock == Player.Clock.WAITING)
    share = study.wait_share
    earned = worth * worked * share / (1 - share) if share < 1 else math.inf
    return max(0.0, min(study.lobby_seconds + earned - waited, player.wait_left))


def lobby_wait(sitting: Sitting, player: Player) -> float:
    return min(sitting.study.lobby_seconds, allowance(sitting, player))


def patience(sitting: Sitting, player: Player) -> float:
    """For a partner's clue, or for a partner to finish so that the pair can go on."""
    partner = sitting.partner_of(player)
    limit = sitting.study.patience_seconds * (1 if partner and partner.address else GRACE)
    return min(limit, allowance(sitting, player, worth=1 if player.ready else CLUE_WORTH))


def partner_is_likely(sitting: Sitting, player: Player) -> bool:
    """Whoever plays alone passes the lobby once a story, at a pace taken to be this player's."""
    if not player.stories_done:  # others may have been sent at the same time
        return True
    others = len(queues.possible_partners(player.study_id, player.pk))
    story_seconds = player.worked / (player.stories_done + 1)  # the practice is one
    return others * lobby_wait(sitting, player) > WORTHWHILE_ARRIVALS * story_seconds
