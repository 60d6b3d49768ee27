"""What Celery's processes do besides their tasks. Importing this connects it."""

import atexit
import logging
from contextlib import suppress
from typing import Any

import django
from celery import current_app, signals
from celery.worker import consumer, state
from django.db import close_old_connections

from webapp.operations import logs, presence
from webapp.published.loop import start_guessing, stop_guessing

logger = logging.getLogger(__name__)


class Consumer(consumer.Consumer):
    def ensure_connected(self, conn: Any) -> Any:
        """Try every second, without end. Celery would come to pause for 30, and then give up."""
        conn.ensure_connection(
            lambda error, pause: logger.warning("Cannot reach Redis: %s", error),
            interval_start=1,
            interval_step=0,
            callback=state.maybe_shutdown,
        )
        return super().ensure_connected(conn)

    def on_connection_error_after_connected(self, exc: Exception) -> None:
        """Kombu 5.7 trips while it puts unacknowledged tasks back, which would end the worker.

        None is missed: ticks recur, and a queued job is announced again.
        """
        with suppress(AttributeError):
            super().on_connection_error_after_connected(exc)


@signals.setup_logging.connect
def _keep_our_logging(**_: object) -> None:
    """That there is a receiver stops Celery from replacing what the settings set up."""


@signals.celeryd_init.connect
def _log_early_warnings(**_: object) -> None:
    django.setup()
    logging.captureWarnings(True)


@signals.celeryd_after_setup.connect
def _worker_starts(**_: object) -> None:
    queues = current_app.amqp.queues
    if "default" in queues.consume_from:  # so that a worker for the sweep alone is optional
        queues.select_add("sweep")
    logs.announce("worker", queues=sorted(queues.consume_from))


@signals.worker_ready.connect
def _worker_is_ready(**_: object) -> None:
    if "infer" in current_app.amqp.queues.consume_from:
        start_guessing()


@signals.worker_shutdown.connect
def _worker_stops(**_: object) -> None:
    stop_guessing()


@signals.heartbeat_sent.connect
def _worker_is_there(**_: object) -> None:
    presence.show(current_app.amqp.queues.consume_from)


@signals.beat_init.connect
def _beat_starts(**_: object) -> None:
    logs.announce("beat")
    atexit.register(logs.say_goodbye)
    signals.after_task_publish.connect(_beat_is_there, sender="game.sweep")


def _beat_is_there(**_: object) -> None:
    presence.show([presence.BEAT])


@signals.task_prerun.connect
def _drop_dead_connection(**_: object) -> None:
    """Connections are kept between tasks, and Postgres may have restarted since the last."""
    close_old_connections()


signals.worker_shutdown.connect(logs.say_goodbye)
