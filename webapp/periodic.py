"""The duties that recur while studies run. Celery or the server calls them, and each is safe to
run late, twice, or in two processes at once."""

import logging

from django.conf import settings
from django.db import close_old_connections
from django.utils.module_loading import import_string
from filelock import FileLock, Timeout

from crowd.errors import OUTAGE

logger = logging.getLogger(__name__)

# A function without arguments, and the seconds between its runs.
SCHEDULE: dict[str, float] = {
    "game.quality.assess_studies": 2,
    "webapp.review.screening.screen_all": 15,
    "webapp.work.settling.settle_studies": 3,
    "webapp.work.settling.tend_postings": 10,
    "crowd.erasure.erase_what_is_due": 600,
}
# Those that only a web process can do, with or without Celery.
SERVER_SCHEDULE: dict[str, float] = {"webapp.work.settling.tend_rehearsals": 1}
# Runs where the published model is kept loaded; see webapp/published/loop.py.
GUESSING = "modelserver.jobs.published.guessing.guess_expressions"


def run_duty(name: str) -> None:
    """One that is still running on this machine is left to finish, so that none pile up."""
    from webapp.operations import pulses  # Celery imports this module before Django is set up

    duty, failed = pulses.name_of(name), False
    try:
        try:
            with FileLock(settings.DATA_DIR / "locks" / name, timeout=0):
                import_string(name)()
        except Timeout:
            return
        except OUTAGE as error:
            logger.warning("A duty must wait for the database: %s", error, extra={"duty": duty})
            return
        except Exception:
            logger.exception("A duty failed, and will be tried again", extra={"duty": duty})
            failed = True
        if name not in SERVER_SCHEDULE:
            pulses.beat(duty, failed=failed)
    finally:
        close_old_connections()


async def run_sweep() -> None:
    from game.sweep import sweep
    from game.threads import in_thread
    from webapp.operations import pulses

    await sweep()
    if pulses.is_due(pulses.SWEEP):
        await in_thread(pulses.beat, pulses.SWEEP)
