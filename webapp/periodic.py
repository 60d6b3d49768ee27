"""The duties that recur while studies run. Celery or the server calls them, and each is safe to
run late, twice, or in two processes at once."""

from contextlib import suppress

from django.conf import settings
from django.db import close_old_connections
from django.utils.module_loading import import_string
from filelock import FileLock, Timeout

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


def run_duty(name: str) -> None:
    """One that is still running on this machine is left to finish, so that none pile up."""
    try:
        with suppress(Timeout), FileLock(settings.DATA_DIR / "locks" / name, timeout=0):
            import_string(name)()
    finally:
        close_old_connections()
