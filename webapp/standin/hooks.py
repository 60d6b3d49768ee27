"""Signed webhooks for each change of a submission's status."""

import asyncio
import base64
import hmac
import json
from contextlib import suppress

import aiohttp
from yarl import URL

from webapp.standin.faults import Faults
from webapp.standin.records import Submission, new_id
from webapp.standin.store import Store

EVENT = "submission.status.change"
LATE_SECONDS = 0.5  # how long a reordered delivery is held back
RETRY_PAUSES = (0, 0.2, 2, 20)


def is_loopback(url: str) -> bool:
    with suppress(ValueError):
        return URL(url).host in {"127.0.0.1", "localhost", "::1"}
    return False


class Hooks:
    """Deliveries under way are not kept across a restart."""

    def __init__(self, store: Store, faults: Faults) -> None:
        self.store, self.faults = store, faults
        self.under_way: set[asyncio.Task] = set()
        self._turn = asyncio.Lock()  # first come, first sent
        store.listeners.append(self.announce)

    def announce(self, submission: Submission) -> None:
        workspace = self.store.studies[submission.study_id].workspace
        event = {
            "event_type": EVENT,
            "resource_id": submission.id,
            "participant_id": submission.participant,
            "status": submission.status,
        }
        for each in self.store.subscriptions:
            if (each.workspace_id, each.event_type, each.is_enabled) != (workspace, EVENT, True):
                continue
            if not is_loopback(each.target_url) or self.faults.strikes("drop_hooks"):
                continue
            body, event_id = json.dumps(event).encode(), new_id()
            delay = LATE_SECONDS if self.faults.strikes("reorder_hooks") else 0
            for _ in range(2 if self.faults.strikes("repeat_hooks") else 1):
                delivery = self._deliver(each.target_url, workspace, body, event_id, delay)
                task = asyncio.create_task(delivery)
                self.under_way.add(task)
                task.add_done_callback(self.under_way.discard)

    async def _deliver(
        self, url: str, workspace: str, body: bytes, event_id: str, delay: float
    ) -> None:
        for pause in RETRY_PAUSES:
            await asyncio.sleep(delay + pause)
            secret, timestamp = self.store.setting(f"secret:{workspace}"), int(self.store.now())
            digest = hmac.digest(secret.encode(), str(timestamp).encode() + body, "sha256")
            headers = {
                "Content-Type": "application/json",
                "X-Event-ID": event_id,
                "X-Prolific-Request-Timestamp": str(timestamp),
                "X-Prolific-Request-Signature": base64.b64encode(digest).decode(),
            }
            async with self._turn:
                if await _accepted(url, body, headers):
                    return


async def _accepted(url: str, body: bytes, headers: dict[str, str]) -> bool:
    with suppress(aiohttp.ClientError, TimeoutError):
        async with (
            aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(10)) as session,
            # A redirect could lead off this machine.
            session.post(url, data=body, headers=headers, allow_redirects=False) as answer,
        ):
            return 200 <= answer.status < 300
    return False
