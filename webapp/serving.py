"""Serves Django's pages from bounded pools. No thread ever waits for a slow client."""

import asyncio
from contextlib import closing, suppress
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from django.conf import settings
from django.core.exceptions import RequestAborted
from django.core.handlers.asgi import ASGIHandler
from django.http import HttpResponseBase

from crowd.threads import Pool

STAFF_PATHS = ("/console/", "/api/")  # reports can be slow, so they have threads of their own
MOST_BYTES_IN_MEMORY = 2**20


class Pages(ASGIHandler):
    """Django's own handler starts a thread for each request, and hops to it for each middleware."""

    def __init__(self) -> None:
        self.load_middleware(is_async=False)
        self.for_workers = Pool("page", settings.WORKER_PAGE_THREADS)
        self.for_staff = Pool("staff", settings.STAFF_PAGE_THREADS)

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        pool = self.for_staff if scope["path"].startswith(STAFF_PATHS) else self.for_workers
        with suppress(RequestAborted), await self.read_body(receive) as sent:
            response, body = await pool(self.respond, scope, sent)
            with body:
                await self._send(response, body, send)

    def respond(self, scope: Any, sent: IO[bytes]) -> tuple[HttpResponseBase, IO[bytes]]:
        """A download is put together first, so that a failure cannot pass for a short file."""
        request, refusal = self.create_request(scope, sent)
        body = SpooledTemporaryFile(MOST_BYTES_IN_MEMORY)  # noqa: SIM115
        with closing(refusal or self.get_response(request)) as response:  # type: ignore[arg-type]
            for part in response:
                body.write(part)
        if body.tell():
            response["Content-Length"] = body.tell()
        body.seek(0)
        return response, body

    async def _send(self, response: HttpResponseBase, body: IO[bytes], send: Any) -> None:
        cookies = [("Set-Cookie", cookie.OutputString()) for cookie in response.cookies.values()]
        headers = [(k.encode(), v.encode("latin-1")) for k, v in [*response.items(), *cookies]]
        await send(
            {"type": "http.response.start", "status": response.status_code, "headers": headers}
        )
        # The last byte ends the response. Until then uvicorn cannot tell that a proxy has turned
        # the connection into a socket, and would close that as idle.
        part = body.read(self.chunk_size)
        while following := body.read(self.chunk_size):
            await send({"type": "http.response.body", "body": part, "more_body": True})
            await asyncio.sleep(0)
            part = following
        await send({"type": "http.response.body", "body": part})
