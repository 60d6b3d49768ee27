"""Keeps the model guessing, in the server or in the worker for the queue `infer`.

No tick comes from beat: with no such worker, which is normal, ticks would pile up in Redis.
"""

import threading

from webapp.periodic import GUESSING, run_duty

PAUSE_SECONDS = 1

_stopping = threading.Event()


def start_guessing() -> None:
    _stopping.clear()
    threading.Thread(target=_keep_guessing, name="guessing", daemon=True).start()


def stop_guessing() -> None:
    # Celery imports this module before Django is set up.
    from modelserver.jobs.published.engine import engine

    _stopping.set()
    engine.stop()


def _keep_guessing() -> None:
    while not _stopping.wait(PAUSE_SECONDS):
        run_duty(GUESSING)
