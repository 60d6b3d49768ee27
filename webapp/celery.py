import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "webapp.settings")

app = Celery("epithet")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
# A tick that nobody took in time is dropped, so that none pile up while the workers are down.
app.conf.beat_schedule = {
    name: {"task": name, "schedule": seconds, "options": {"expires": 5 * seconds}}
    for name, seconds in [("game.sweep", 1), ("jobs.settle", 30)]
}
