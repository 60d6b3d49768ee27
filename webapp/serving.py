"""Serves Django's pages from bounded pools. No thread ever waits for a slow client."""

import asyncio
from contextlib import closing, nullcontext, suppress
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from django.conf import settings
from django.core.exceptions import RequestAborted
from django.core.handlers.asgi import ASGIHandler
from django.http import HttpResponseBase, StreamingHttpResponse

from crowd.threads import SHORT_TRANSACTIONS, Pool

STAFF_PATHS = ("/console/", "/api/")
SCORING_PATHS = ("/api/score/", "/demo/")
CHUNK_BYTES = 2**16
MOST_BYTES_IN_MEMORY = 2**20


class Pages(ASGIHandler):
    """Django's own handler starts a thread for each request, and hops to it for each middleware."""

    def __init__(self) -> None:
        self.load_middleware(is_async=False)
        self.for_workers = Pool("page", settings.WORKER_PAGE_THREADS, **SHORT_TRANSACTIONS)
        self.for_prolific = Pool("entry", settings.PROLIFIC_ENTRY_THREADS, **SHORT_TRANSACTIONS)
        self.for_staff = Pool("staff", settings.STAFF_PAGE_THREADS)
        self.for_scoring = Pool("score", settings.SCORING_THREADS)

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        with suppress(RequestAborted), await self.read_body(receive) as sent:
            response, file = await self.pool_for(scope)(self.respond, scope, sent)
            with closing(response), file or nullcontext():
                await send_response(response, send, file)

    def pool_for(self, scope: Any) -> Pool:
        """Reports and the model can be slow, and so can Prolific when asked about an entry link."""
        if scope["path"].startswith(SCORING_PATHS):
            return self.for_scoring
        if scope["path"].startswith(STAFF_PATHS):
            return self.for_staff
        is_entry = b"prolific_pid" in scope["query_string"].lower()
        return self.for_prolific if is_entry else self.for_workers

    def respond(self, scope: Any, sent: IO[bytes]) -> tuple[HttpResponseBase, IO[bytes] | None]:
        """A sheet is put together first, so that a failure cannot pass for a short file."""
        request, refusal = self.create_request(scope, sent)
        response = refusal or self.get_response(request)  # type: ignore[arg-type]
        file = getattr(response, "file_to_stream", None)
        if isinstance(response, StreamingHttpResponse) and file is None:
            file = SpooledTemporaryFile(MOST_BYTES_IN_MEMORY)  # noqa: SIM115
            for part in response:
                file.write(part)
            if file.tell():
                response["Content-Length"] = file.tell()
            file.seek(0)
        return response, file


async def send_response(response: Any, send: Any, file: IO[bytes] | None = None) -> None:
    if file is None and response.content:
        response["Content-Length"] = len(response.content)
    cookies = [("Set-Cookie", cookie.OutputString()) for cookie in response.cookies.values()]
    headers = [(k.encode(), v.encode("latin-1")) for k, v in [*response.items(), *cookies]]
    await send({"type": "http.response.start", "status": response.status_code, "headers": headers})
    # The last byte ends the response. Until then uvicorn cannot tell that a proxy has turned the
    # connection into a socket, and would close that as idle.
    part = file.read(CHUNK_BYTES) if file else response.content
    while file and (following := file.read(CHUNK_BYTES)):
        await send({"type": "http.response.body", "body": part, "more_body": True})
        await asyncio.sleep(0)
        part = following
    await send({"type": "http.response.body", "body": part})
