"""What Prometheus is told: this server's traffic, and the state of the whole install."""

import logging
import os
from collections.abc import Iterable, Iterator

from django.db import DatabaseError, InterfaceError, connection
from django.db.models import Count
from prometheus_client import REGISTRY, CollectorRegistry, Metric, generate_latest, multiprocess
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from crowd.models import Pulse, Study
from crowd.money.budget import budget_of
from game.models import Player
from game.queues import backlog
from webapp.dashboard.pacing import paced
from webapp.operations import sharing
from webapp.operations.watch import watch

logger = logging.getLogger(__name__)

PHASES = [phase for phase in Player.Phase.values if phase != Player.Phase.FINISHED]


class Gathered(Collector):
    def __init__(self, metrics: Iterable[Metric]) -> None:
        self.metrics = metrics

    def collect(self) -> Iterable[Metric]:
        return self.metrics


def exposition(of_studies: list[Metric]) -> bytes:
    return generate_latest(Gathered([*_traffic(), *_health(), *of_studies]))


def count_studies() -> list[Metric]:
    players = _gauge("players", "Players who have not finished.", "study", "phase")
    clues = _gauge("backlog_clues", "Stored clues that wait for a guesser.", "study")
    committed = _gauge("committed_money", "Spent or promised, in minor units.", "study", "currency")
    cap = _gauge("cap_money", "The budget, in minor units.", "study", "currency")
    try:
        for study in Study.objects.exclude(status=Study.Status.CLOSED):
            unfinished = study.players.filter(phase__in=PHASES)
            counts = dict(unfinished.values_list("phase").annotate(count=Count("*")))
            for phase in PHASES:
                players.add_metric([study.slug, phase], counts.get(phase, 0))
            clues.add_metric([study.slug], _backlog(study))
            if study.is_recruited:
                labels = [study.slug, study.currency]
                committed.add_metric(labels, budget_of(study).committed(study))
                cap.add_metric(labels, study.cap)
    except (DatabaseError, InterfaceError) as error:
        logger.warning("The studies' metrics are left out: %r", error)
        return []
    finally:
        connection.close()  # scrapes are too rare to keep one for
    return [players, clues, committed, cap]


@paced
def _backlog(study: Study) -> int:
    return backlog(study.pk).count()


def _traffic() -> Iterable[Metric]:
    if not (folder := os.environ.get(sharing.VARIABLE)):
        return REGISTRY.collect()
    for pid in sharing.dead_processes(folder):
        multiprocess.mark_process_dead(pid)
    return multiprocess.MultiProcessCollector(CollectorRegistry()).collect()


def _health() -> Iterator[Metric]:
    alerts = _gauge("alert", "1 while the console shows this alert.", "check")
    ages = _gauge("pulse_age_seconds", "Since a part last showed that it runs.", "check")
    for check in watch.checks():
        alerts.add_metric([check.name], check.alerts)
        if check.seconds_since_pulse is not None:
            ages.add_metric([check.name], check.seconds_since_pulse)
    yield from (alerts, ages)
    if stored := watch.database.answer:
        overdue = _gauge("overdue_seconds", "How late the oldest unsettled deadline is.")
        overdue.add_metric([], stored.overdue_seconds)
        processes = _gauge("web_processes", "Web processes with a pulse, on all hosts.")
        processes.add_metric([], sum(name.startswith(Pulse.WEB) for name in stored.pulses))
        yield from (overdue, processes)


def _gauge(name: str, meaning: str, *labels: str) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"epithet_{name}", meaning, labels=labels)
