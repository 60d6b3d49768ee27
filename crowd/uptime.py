"""Whether workers can reach the service, by the pulses of its web processes."""

from datetime import datetime, timedelta

from django.db import connection
from django.db.models import QuerySet
from django.utils import timezone

from crowd.models import Pulse
from crowd.sql import Prepared

SILENCE = timedelta(seconds=4)  # after which a process counts as gone
RECOVERY = "recovery"  # the pulse that marks the end of the latest outage


def shared_time() -> datetime:
    """The database's, or a host whose clock is a few seconds slow would pass for dead."""
    if connection.vendor == "sqlite":
        return timezone.now()
    with connection.cursor() as cursor:
        return cursor.execute("SELECT clock_timestamp()").fetchone()[0]


class Pulses:
    """Those of the web processes, as they are now."""

    def __init__(self, *, lock: bool = False) -> None:
        self.all, self.now = _web_pulses(lock=lock), shared_time()
        self.silent = [pulse for pulse in self.all if self.now - pulse.seen_at > SILENCE]
        self.is_outage = bool(self.all) and self.silent == self.all


def has_served_for(time: timedelta) -> bool:
    """Only then can so long a silence be held against somebody."""
    pulses = Pulses()
    return not (pulses.is_outage or any(pulses.now - end.seen_at < time for end in _recovery()))


@Prepared
def _web_pulses(*, lock: bool) -> QuerySet[Pulse]:
    pulses = Pulse.objects.filter(name__startswith=Pulse.WEB).order_by("name")
    return pulses.select_for_update() if lock else pulses


@Prepared
def _recovery() -> QuerySet[Pulse]:
    return Pulse.objects.filter(name=RECOVERY)
