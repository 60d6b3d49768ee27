"""Gives players back the time that an outage took from them.

Rows that are held are passed over, or one stuck move would keep every process from its pulse.
"""

from datetime import timedelta

from django.db import transaction
from django.db.models import F, Q, QuerySet, Value
from django.db.models.functions import Least
from django.utils import timezone

from crowd import sql
from crowd.assignments import LONGEST_PAUSE
from crowd.models import Pulse
from crowd.uptime import RECOVERY, Pulses
from game.models import IN_GAME, Player
from game.queues import unlocked

WAY_BACK = timedelta(seconds=10)  # for a page to reconnect, and its player to notice


def record_pulse(process: str) -> timedelta | None:
    """Returns the length of the outage that this pulse ends, if it ends one."""
    pulses, outage = Pulses(), None
    own = Pulse(process, pulses.now)
    if pulses.is_outage:
        outage = _end_outage()
    else:
        for gone in pulses.silent:
            _take_over_from(gone, lost=pulses.now - gone.seen_at)
    if own in pulses.all and not pulses.silent:
        sql.update(own, "seen_at")
    else:
        own.save()
    return outage


@transaction.atomic
def _end_outage() -> timedelta | None:
    pulses = Pulses(lock=True)
    if not pulses.is_outage:  # another process has just ended it
        return None
    lost = pulses.now - max(pulse.seen_at for pulse in pulses.all)
    players = _lock(Player.objects.filter(IN_GAME))
    _postpone(players, lost)
    _stop_clocks(players, lost)
    # The others get a few seconds to show whether they outlived it.
    Pulse.objects.filter(name__in=[pulse.name for pulse in pulses.all]).update(seen_at=pulses.now)
    Pulse(RECOVERY, pulses.now).save()
    return lost


@transaction.atomic
def _take_over_from(gone: Pulse, *, lost: timedelta) -> None:
    """Its players are absent until they come back, through whichever process."""
    if not unlocked(Pulse.objects.filter(name=gone.name, seen_at=gone.seen_at)):
        return
    theirs = Q(address__startswith=f"{gone.name}/")
    ids = Player.objects.filter(IN_GAME, theirs).values("pk")
    players = _lock(Player.objects.filter(IN_GAME, Q(pk__in=ids) | Q(partner__in=ids)))
    _postpone(players, lost)
    players.filter(theirs).update(address="")
    Pulse.objects.filter(name=gone.name).delete()


def _lock(players: QuerySet[Player]) -> QuerySet[Player]:
    return Player.objects.filter(pk__in=list(unlocked(players).values_list("pk", flat=True)))


def _postpone(players: QuerySet[Player], lost: timedelta) -> None:
    players.update(deadline=F("deadline") + lost, version=F("version") + 1)
    players.filter(phase=Player.Phase.PLAYING).update(deadline=F("deadline") + WAY_BACK)


def _stop_clocks(players: QuerySet[Player], lost: timedelta) -> None:
    """The time is paid as waiting, but leaves half of what was reserved for ordinary waits.

    The rest counts as work, and so towards the hourly floor. Nobody waits at a page for ever.
    """
    seconds = Value(min(lost.total_seconds(), float(LONGEST_PAUSE)))
    paid = Least(seconds, F("wait_left") / 2)
    players.update(
        clock_since=Least(F("clock_since") + lost, Value(timezone.now())),
        wait_left=F("wait_left") - paid,
        unbooked_wait=F("unbooked_wait") + paid,
        unbooked_work=F("unbooked_work") + seconds - paid,
    )
