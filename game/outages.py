"""Gives players back the time that an outage took from them."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F, Q, QuerySet, Value
from django.db.models.functions import Least
from django.utils import timezone

from crowd import sql
from crowd.assignments import LONGEST_PAUSE
from crowd.models import Pulse
from crowd.uptime import RECOVERY, is_outage, is_silent, web_pulses
from game.models import IN_GAME, Player

WAY_BACK = timedelta(seconds=10)  # for a page to reconnect, and its player to notice


def record_pulse(process: str) -> timedelta | None:
    """Returns the length of the outage that this pulse ends, if it ends one."""
    pulses, outage = web_pulses(), None
    if any(map(is_silent, pulses)):
        outage = _make_good()
    elif any(pulse.name == process for pulse in pulses):
        sql.update(Pulse(process, timezone.now()), "seen_at")
        return None
    Pulse(process, timezone.now()).save()
    return outage


@transaction.atomic
def _make_good() -> timedelta | None:
    pulses = web_pulses(lock=True)
    if is_outage(pulses):
        began = max(pulse.seen_at for pulse in pulses)
        players = _locked(Player.objects.filter(IN_GAME))
        now = timezone.now()
        _postpone(players, now - began)
        _stop_clocks(players, began, now)
        # The others get a few seconds to show whether they outlived it.
        Pulse.objects.filter(name__in=[pulse.name for pulse in pulses]).update(seen_at=now)
        Pulse(RECOVERY, now).save()
        return now - began
    for pulse in filter(is_silent, pulses):
        _take_over_from(pulse)
    return None


def _take_over_from(gone: Pulse) -> None:
    """Its players are absent until they come back, through whichever process."""
    theirs = Player.objects.filter(IN_GAME, address__startswith=f"{gone.name}/")
    ids = theirs.values("pk")
    players = _locked(Player.objects.filter(IN_GAME, Q(pk__in=ids) | Q(partner__in=ids)))
    _postpone(players, timezone.now() - gone.seen_at)
    theirs.update(address="")
    gone.delete()


def _locked(players: QuerySet[Player]) -> QuerySet[Player]:
    """In the order in which moves lock them."""
    list(players.select_for_update(no_key=True).order_by("pk").values_list("pk"))
    return players


def _postpone(players: QuerySet[Player], lost: timedelta) -> None:
    players.update(deadline=F("deadline") + lost, version=F("version") + 1)
    players.filter(phase=Player.Phase.PLAYING).update(deadline=F("deadline") + WAY_BACK)


def _stop_clocks(players: QuerySet[Player], began: datetime, now: datetime) -> None:
    """The time is paid as waiting, but leaves half of what was reserved for ordinary waits.

    The rest counts as work, and so towards the hourly floor. Nobody waits at a page for ever.
    """
    seconds = Value(min((now - began).total_seconds(), float(LONGEST_PAUSE)))
    paid = Least(seconds, F("wait_left") / 2)
    players.update(
        clock_since=Least(F("clock_since") + (now - began), Value(now)),
        wait_left=F("wait_left") - paid,
        unbooked_wait=F("unbooked_wait") + paid,
        unbooked_work=F("unbooked_work") + seconds - paid,
    )
