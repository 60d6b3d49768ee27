"""What this web process knows of the install's health. Reading it never waits."""

import asyncio
import logging
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from django.conf import settings
from django.utils import timezone

from webapp.operations import presence
from webapp.operations.checks import Check, Facts, judge
from webapp.operations.probes import EVERY_SECONDS, SILENT_SECONDS, Probe, Unmigrated, read_database

logger = logging.getLogger(__name__)


class Watch:
    def __init__(self) -> None:
        self.database = Probe("database", read_database)
        self.redis = Probe("redis", lambda afresh: presence.who_is_there())
        self.celery_since = timezone.now()
        self.present: set[str] = set()
        self.alerts: dict[str, Check] = {}

    @property
    def probes(self) -> list[Probe]:
        return [self.database, self.redis] if settings.REDIS_URL else [self.database]

    def checks(self) -> list[Check]:
        now, present = timezone.now(), self.redis.answer
        if (present or set()) - self.present - {"train", "infer"}:
            self.celery_since = now
        self.present = present or set()
        since = self.database.up_since, self.redis.up_since, self.celery_since
        return judge(Facts(now, self.database.answer, present, *since))

    def readiness(self) -> tuple[bool, dict[str, str]]:
        """Without Redis the game goes on, and every process would be unready at once."""
        parts = {probe.name: _state(probe) for probe in self.probes}
        return parts["database"] == "ok", parts

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        stop = threading.Event()
        for probe in self.probes:  # daemons, so that one that hangs does not hold up the exit
            threading.Thread(target=probe.keep_looking, args=[stop], daemon=True).start()
        for probe in self.probes:  # or no news would pass for bad news
            await asyncio.to_thread(probe.has_looked.wait, SILENT_SECONDS)
        logging_changes = asyncio.create_task(self._keep_logging())
        try:
            yield
        finally:
            stop.set()
            logging_changes.cancel()

    async def _keep_logging(self) -> None:
        while True:
            self.log_changes()
            await asyncio.sleep(EVERY_SECONDS)

    def log_changes(self) -> None:
        checks = {check.name: check for check in self.checks()}
        for name, check in checks.items():
            if check.alerts and name not in self.alerts:
                self.alerts[name] = check
                logger.error("%s is %s", check.title, check.state, extra={"check": name})
        for name in list(self.alerts):
            if name not in checks or checks[name].state == "ok":
                logger.info("%s has recovered", self.alerts.pop(name).title, extra={"check": name})


def _state(probe: Probe) -> str:
    if probe.answer is not None:
        return "ok"
    return "not migrated" if probe.error is Unmigrated else "no answer"


watch = Watch()
