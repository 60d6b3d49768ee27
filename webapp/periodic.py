"""The duties that recur while studies run. Celery or the server calls them, and each is safe to
run late, twice, or in two processes at once."""

from django.db import close_old_connections
from django.utils.module_loading import import_string

# A function without arguments, and the seconds between its runs.
SCHEDULE: dict[str, float] = {
    "game.quality.assess_studies": 2,
    "webapp.review.screening.screen_all": 15,
}


def run_duty(name: str) -> None:
    try:
        import_string(name)()
    finally:
        close_old_connections()
