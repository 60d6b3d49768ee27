"""How the sweep and the duties show, in the database, that they run."""

import time
from contextlib import suppress

from django.db import DatabaseError, InterfaceError
from django.utils import timezone

from crowd.models import Pulse

SWEEP = "sweep"
FAILED = "failed."  # before a name: when that last raised an error
SWEEP_GAP, DUTY_GAP = 3, 15  # the least seconds between writes, which on SQLite compete with play

_written: dict[str, tuple[bool, float]] = {}


def is_due(name: str, *, failed: bool = False) -> bool:
    """A change between failing and working is always due."""
    had_failed, at = _written.get(name, (None, 0))
    gap = SWEEP_GAP if name == SWEEP else DUTY_GAP
    return failed != had_failed or time.monotonic() - at >= gap


def beat(name: str, *, failed: bool = False) -> None:
    if is_due(name, failed=failed):
        row = Pulse(name=FAILED * failed + name, seen_at=timezone.now())
        with suppress(DatabaseError, InterfaceError):  # the missing pulse says as much
            Pulse.objects.bulk_create(
                [row], update_conflicts=True, unique_fields=["name"], update_fields=["seen_at"]
            )
            _written[name] = failed, time.monotonic()


def name_of(duty: str) -> str:
    return duty.rpartition(".")[2]
