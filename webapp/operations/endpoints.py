"""The addresses for machines. They bypass Django, whose threads may all be waiting for Postgres."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from hmac import compare_digest
from typing import Any

from django.conf import settings
from django.http import HttpResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, Metric

from webapp.operations import metrics
from webapp.operations.watch import watch
from webapp.serving import send_response

COUNTING_SECONDS = 2

Reply = tuple[int, str, bytes]

_counter = ThreadPoolExecutor(1, thread_name_prefix="metrics")


async def liveness(scope: Any) -> Reply:
    return 200, "text/plain", b"ok"


async def readiness(scope: Any) -> Reply:
    ready, parts = watch.readiness()
    return 200 if ready else 503, "application/json", json.dumps({"ready": ready, **parts}).encode()


async def scrape(scope: Any) -> Reply:
    if not settings.METRICS_TOKEN:
        return 404, "text/plain", b"Metrics are off. Set EPITHET_METRICS_TOKEN."
    given = dict(scope["headers"]).get(b"authorization", b"")
    if not compare_digest(given, f"Bearer {settings.METRICS_TOKEN}".encode()):
        return 403, "text/plain", b"Send the header `Authorization: Bearer <the metrics token>`."
    return 200, CONTENT_TYPE_PLAIN_0_0_4, metrics.exposition(await _of_studies())


ENDPOINTS = {"/healthz": liveness, "/readyz": readiness, "/metrics": scrape}


async def answer(scope: Any, send: Any) -> None:
    status, kind, body = await ENDPOINTS[scope["path"]](scope)
    response = HttpResponse(body, kind, status, headers={"Cache-Control": "no-store"})
    await send_response(response, send)


async def _of_studies() -> list[Metric]:
    """Left out while the database is down or slow, which is when the rest matters most."""
    if watch.database.answer:
        counting = asyncio.get_running_loop().run_in_executor(_counter, metrics.count_studies)
        with suppress(TimeoutError):
            return await asyncio.wait_for(counting, COUNTING_SECONDS)
    return []
