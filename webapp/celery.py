import asyncio
import logging
import os

from celery import Celery

from crowd.errors import OUTAGE
from webapp.operations import workers  # noqa: F401  (it connects to signals)
from webapp.periodic import SCHEDULE, run_duty, run_sweep

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "webapp.settings")

logger = logging.getLogger(__name__)

app = Celery("epithet")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
app.task(name="duty")(run_duty)


@app.task(name="game.sweep")
def sweep() -> None:
    try:
        asyncio.run(run_sweep())
    except OUTAGE as error:
        logger.warning("The sweep must wait for the database: %s", error)


app.conf.task_routes = {"game.sweep": {"queue": "sweep"}}
# A tick that nobody took in time is dropped, so that none pile up while the workers are down.
app.conf.beat_schedule = {
    name: {"task": task, "args": args, "schedule": seconds, "options": {"expires": 5 * seconds}}
    for name, task, args, seconds in [
        ("game.sweep", "game.sweep", [], 1),
        ("jobs.settle", "jobs.settle", [], 10),
        *((duty, "duty", [duty], seconds) for duty, seconds in SCHEDULE.items()),
    ]
}
