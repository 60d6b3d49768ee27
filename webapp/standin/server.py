"""Runs the stand-in on a thread of its own, and steers it from others."""

import asyncio
import math
import socket
import threading
from collections.abc import Callable, Coroutine, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, TypeVar, get_args

from aiohttp import web

from webapp.standin import api, entry, money, site, submissions
from webapp.standin.faults import Fault, Faults
from webapp.standin.hooks import Hooks
from webapp.standin.middleware import FAULTS, STORE, answer, misbehave
from webapp.standin.records import Status
from webapp.standin.store import Store

T = TypeVar("T")
TICK_SECONDS = 0.1
# Callers may spell a status as Prolific does, or as Epithet's client does.
STATUSES = {each.replace(" ", "_").replace("-", "_"): each for each in get_args(Status)}
STATUSES |= {each: each for each in get_args(Status)}


class StandIn:
    """What a participant could not do raises Refusal, as the site would answer 4xx."""

    def __init__(self, store: Store, loop: asyncio.AbstractEventLoop, url: str) -> None:
        self.url, self._store, self._loop = url, store, loop
        self._faults = Faults(store)
        self._hooks = Hooks(store, self._faults)
        self._app = web.Application(middlewares=[misbehave, answer])
        self._app[STORE], self._app[FAULTS], self._app[api.PAYING] = store, self._faults, set()
        self._app.add_routes([*api.routes, *site.routes])
        self._runner = web.AppRunner(self._app, access_log=None, shutdown_timeout=0.05)

    def take(self, study_id: str, participant_id: str | None = None) -> dict[str, str]:
        """The new `participant_id`, `submission_id` and entry `url`."""
        return self._do(
            lambda s: entry.ticket(s, submissions.take(s, s.studies[study_id], participant_id))
        )

    def complete(self, submission_id: str, code: str) -> None:
        self._do(lambda s: submissions.complete(s, s.submissions[submission_id], code))

    def set_status(self, submission_id: str, status: str) -> None:
        """Force any status, as Prolific's support can. Webhooks follow."""
        new = STATUSES[status]
        self._do(lambda s: submissions.set_status(s, s.submissions[submission_id], new))

    def totals(self, *study_ids: str) -> dict:
        return self._do(lambda _: site.totals(self._app, list(study_ids)))

    def set_faults(self, **plan: Any) -> None:
        """Replace the whole plan (see `faults.Plan`); with no arguments, end all faults."""
        self._do(lambda _: self._faults.set(plan))

    def set_rates(self, **rates: Any) -> None:
        """`fee_percent` and `vat_percent` for studies created from now on."""
        self._do(lambda s: site.set_rates(s, rates))

    def next_call(self, call: str, fault: Fault, times: int = 1) -> None:
        calls = list(self._app.router.named_resources())
        if call not in calls or fault not in get_args(Fault):
            raise ValueError(f"Choose a call from {calls} and a fault from {get_args(Fault)}.")
        self._do(lambda _: self._faults.script[call].extend([fault] * times))

    def land_bonuses(self) -> None:
        self._do(lambda s: money.land_bonuses(s, due_by=math.inf))

    def skip(self, seconds: float) -> None:
        """Move the stand-in's clock. Moved back, it signs links that have already expired."""

        def move(store: Store) -> None:
            store.skipped += seconds
            self._catch_up()

        self._do(move)

    def rotate_key(self) -> None:
        self._do(entry.rotate_key)

    def wait_for_hooks(self) -> None:
        """Until every webhook has been accepted or given up on."""

        async def wait() -> None:
            while self._hooks.under_way:
                await asyncio.wait(self._hooks.under_way)

        self._run(wait())

    def _do(self, action: Callable[[Store], T]) -> T:
        async def commit() -> T:
            with self._store.db:
                return action(self._store)

        return self._run(commit())

    def _run(self, work: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    def _catch_up(self) -> None:
        submissions.time_out_overdue(self._store)
        money.land_bonuses(self._store, due_by=self._store.now())
        self._store.db.commit()

    async def _start(self, listener: socket.socket) -> None:
        async def tick() -> None:
            while True:
                self._catch_up()
                await asyncio.sleep(TICK_SECONDS)

        await self._runner.setup()
        await web.SockSite(self._runner, listener, backlog=1024).start()
        self._ticker = asyncio.create_task(tick())

    async def _stop(self) -> None:
        await self._runner.cleanup()
        others = asyncio.all_tasks() - {asyncio.current_task()}
        for task in others:
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)


@contextmanager
def running(port: int = 0, state: Path | None = None) -> Iterator[StandIn]:
    """Serve on 127.0.0.1. With `state`, an SQLite file, everything paid survives a restart."""
    with ExitStack() as stack:
        listener = stack.enter_context(socket.create_server(("127.0.0.1", port)))
        store, loop = Store(state), asyncio.new_event_loop()
        stack.callback(store.db.close)
        stack.callback(loop.close)
        standin = StandIn(store, loop, f"http://127.0.0.1:{listener.getsockname()[1]}")
        thread = threading.Thread(target=loop.run_forever, name="stand-in", daemon=True)
        thread.start()
        stack.callback(thread.join)
        stack.callback(loop.call_soon_threadsafe, loop.stop)
        standin._run(standin._start(listener))
        stack.callback(lambda: standin._run(standin._stop()))
        yield standin
