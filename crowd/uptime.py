"""Whether workers can reach the service, by the pulses of its web processes."""

from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from crowd.models import Pulse
from crowd.sql import Prepared

SILENCE = timedelta(seconds=4)  # after which a process counts as gone
RECOVERY = "recovery"  # the pulse that marks the end of the latest outage


@Prepared
def web_pulses(*, lock: bool = False) -> QuerySet[Pulse]:
    pulses = Pulse.objects.filter(name__startswith=Pulse.WEB).order_by("name")
    return pulses.select_for_update() if lock else pulses


def is_silent(pulse: Pulse) -> bool:
    return timezone.now() - pulse.seen_at > SILENCE


def is_outage(pulses: list[Pulse]) -> bool:
    return bool(pulses) and all(map(is_silent, pulses))


def has_served_since(moment: datetime) -> bool:
    """Only then can somebody's silence since that moment be held against them."""
    return not (is_outage(web_pulses()) or any(end.seen_at > moment for end in _recovery()))


@Prepared
def _recovery() -> QuerySet[Pulse]:
    return Pulse.objects.filter(name=RECOVERY)
