"""One fault run: the study, the bots, the bursts of faults, and the report."""

import asyncio
import random
import time
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from django.core.management import call_command
from django.db import connection

from benchmarks.faults.kinds import DeployedFaults, Faults, until
from benchmarks.faults.proxy import Proxy
from benchmarks.faults.schedule import Fault
from benchmarks.faults.stack import Deployment, Stack, start
from benchmarks.faults.verdict import compare
from benchmarks.faults.witnesses import Witnesses
from benchmarks.synthetic import write_stories
from crowd.models import Posting, Source, Study
from modelserver.commandline import say
from releases.importing import import_stories
from webapp.audit import find_problems
from webapp.rehearsal.admin import publish_postings
from webapp.rehearsal.plan import Plan
from webapp.rehearsal.studies import AMPLE_BUDGET

THINK = 0.4
FIRST_STORIES = 100
GIVE_UP_SECONDS = 60
SETTINGS = {
    "recruiter": Source.EXTERNAL,  # so that the ledger is written
    "budget": AMPLE_BUDGET,
    "contact": "Nobody: this is a rehearsal.",
    "target_stories": 100_000,
    "expressions_per_story": 12,
    "stories_per_game": 3,
    "lobby_seconds": 1,
    "wait_share": 1,  # so that only a fault makes a partner too slow
}


class Run:
    def __init__(
        self, stack: Stack, bursts: list[list[Fault]], *, bots: int, seed: int, limit: int
    ) -> None:
        self.limit = limit
        self.stack, self.bursts, self.rng = stack, bursts, random.Random(seed)
        self.plan = Plan(players=bots, stories=0, think=THINK, hints=2, seed=seed)
        self.proxy = Proxy(stack.ports, random.Random(seed))
        self.injected: Counter[str] = Counter()
        self.struck: Counter[str] = Counter()
        self.recoveries: list[tuple[float, list[Fault]]] = []
        self.not_back: Counter[str] = Counter()

    async def report(self) -> dict[str, Any]:
        stack = self.stack
        study, postings = await asyncio.to_thread(self._prepare)
        self.crowd = crowd = Witnesses(study, self.plan, postings, self.proxy.url)
        faults = DeployedFaults if isinstance(stack, Deployment) else Faults
        self.faults = faults(stack, self.proxy, crowd.record, self.rng)
        await start([*stack.webs, *stack.celery])
        async with self.proxy.running():
            with suppress(TimeoutError):  # whoever is still inside then counts as unpaid
                async with asyncio.timeout(None) as closing_time:
                    await crowd.run(self._strike(closing_time))
        seconds, burst = max(self.recoveries, key=lambda pair: pair[0], default=(0, []))
        return {
            "faults": self.injected.total(),
            "faults_by_kind": dict(sorted(self.injected.items())),
            "struck_by_kind": dict(sorted(self.struck.items())),
            "errors": crowd.record.errors.total(),
            "errors_by_cause": dict(crowd.record.errors),
            "worst_recovery_seconds": round(seconds, 1),
            "worst_recovery_after": [fault.kind for fault in burst],
            "fewest_guesses_in_a_stall": min(self.faults.guesses_in_stalls, default=None),
            "not_back": dict(self.not_back),
            **await asyncio.to_thread(self._judge, study),
        }

    def _prepare(self) -> tuple[Study, dict[str, Posting]]:
        call_command("migrate", verbosity=0)
        path = self.stack.install.folder / "stories.jsonl"
        write_stories(path, FIRST_STORIES, described=False)
        import_stories(path=path, slug="faults", origin=None)
        study = Study.objects.get(slug="faults")
        vars(study).update(SETTINGS, turn_seconds=self.limit, absence_seconds=self.limit)
        study.patience_seconds = self.limit * 5 // 4
        study.save()
        postings = publish_postings(study, self.proxy.url)
        connection.close()
        return study, postings

    def _judge(self, study: Study) -> dict[str, Any]:
        found = compare(study, self.crowd.record) | {"audit": find_problems()}
        connection.close()
        return found

    async def _strike(self, closing_time: asyncio.Timeout) -> None:
        await until(lambda: len(self.crowd.record.guesses) >= self.plan.players / 2)
        for burst in self.bursts:
            began = time.monotonic()
            struck = await asyncio.gather(*map(self.faults.inject, burst))
            lasted = time.monotonic() - began
            self.injected.update(fault.kind for fault in burst)
            self.struck.update({f.kind: count for f, count in zip(burst, struck, strict=True)})
            seconds, _ = await asyncio.gather(self._time_recovery(), self._await_the_rest())
            self.recoveries.append((seconds, burst))
            kinds = " + ".join(fault.kind for fault in burst)
            say(f"{kinds}: over in {lasted:.1f} s, and all had carried on {seconds:.1f} s later")
        self.crowd.door.is_shut = True
        closing_time.reschedule(asyncio.get_running_loop().time() + GIVE_UP_SECONDS)

    async def _time_recovery(self) -> float:
        """Until every bot has been heard. That includes the thinking time of those unharmed."""
        began = time.monotonic()
        inside = [diary for diary in self.crowd.record.diaries if diary.left_at is None]
        await until(
            lambda: all(d.left_at or d.in_touch_at > began for d in inside), GIVE_UP_SECONDS
        )
        return time.monotonic() - began

    async def _await_the_rest(self) -> None:
        give_up_at, now = time.monotonic() + GIVE_UP_SECONDS, datetime.now(UTC)
        while missing := await asyncio.to_thread(self.stack.missing, now):
            if time.monotonic() > give_up_at:
                self.not_back.update(missing)
                return
            await asyncio.sleep(0.25)
