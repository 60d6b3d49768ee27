"""Stands before the page threads, which get a request only once it is whole and within limits."""

import asyncio
from typing import Any

from django.conf import settings
from django.http.cookie import parse_cookie

from crowd.views import COOKIE
from webapp.guards import limits
from webapp.guards.bodies import check_body, check_fields
from webapp.guards.rates import Buckets
from webapp.guards.refusals import OverLimit
from webapp.serving import STAFF_PATHS, send_response

TOO_FAST = "You are sending requests too quickly. Wait a few seconds, then reload this page."
TOO_SLOW = "Your request took over {} seconds to arrive. Check your connection, then reload."
TOO_LARGE = "That is more than the {:,} KB that one request may hold. Please shorten it."

Headers = dict[bytes, bytes]


class Gate:
    def __init__(self, pages: Any) -> None:
        self.pages = pages
        self.participants = Buckets(limits.PARTICIPANT_REQUESTS)
        self.staff = Buckets(limits.STAFF_REQUESTS)

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        path, headers = scope["path"], dict(scope["headers"])
        if settings.SECURE_SSL_REDIRECT:
            scope["scheme"] = "https"  # the proxy's doing, whether or not it says so
        try:
            self._check_rate(path, headers)
            check_fields(scope["query_string"].count(b"&") + 1)
            if b"content-length" in headers or b"transfer-encoding" in headers:
                receive = await _take_body(scope, headers, receive)
        except OverLimit as refusal:
            return await send_response(refusal.response(path), send)
        except ConnectionAbortedError:  # half a form must not pass for a whole one
            return None
        return await self.pages(scope, receive, send)

    def _check_rate(self, path: str, headers: Headers) -> None:
        """By who is asking, and never by address, which a whole class may share."""
        if path.startswith("/s/"):
            buckets, who = self.participants, _cookie(headers, COOKIE)
        elif path.startswith(STAFF_PATHS):
            token = headers.get(b"authorization", b"").decode("latin-1")
            buckets, who = self.staff, token or _cookie(headers, settings.SESSION_COOKIE_NAME)
        else:
            return
        if who and not buckets.take(who):
            raise OverLimit(429, "too_fast", TOO_FAST)


def _cookie(headers: Headers, name: str) -> str:
    return parse_cookie(headers.get(b"cookie", b"").decode("latin-1")).get(name, "")


async def _take_body(scope: Any, headers: Headers, receive: Any) -> Any:
    """Returns a `receive` that gives the whole body at once."""
    most = limits.STAFF_BODY_BYTES if scope["path"].startswith(STAFF_PATHS) else limits.BODY_BYTES
    body = await _read(receive, int(headers.get(b"content-length", 0)), most)
    check_body(headers.get(b"content-type", b""), body)
    if b"content-length" not in headers:  # or Django would take a chunked body for empty
        scope["headers"] = [*scope["headers"], (b"content-length", b"%d" % len(body))]
    unread = [{"type": "http.request", "body": body}]

    async def receive_whole() -> Any:
        return unread.pop() if unread else await receive()

    return receive_whole


async def _read(receive: Any, announced: int, most: int) -> bytes:
    body = bytearray()
    try:
        async with asyncio.timeout(limits.BODY_SECONDS):
            while announced <= most:
                message = await receive()
                if message["type"] == "http.disconnect":
                    raise ConnectionAbortedError
                body += message.get("body", b"")
                if len(body) > most:
                    break
                if not message.get("more_body"):
                    return bytes(body)
    except TimeoutError:
        raise OverLimit(408, "too_slow", TOO_SLOW.format(limits.BODY_SECONDS)) from None
    raise OverLimit(413, "too_large", TOO_LARGE.format(most // limits.KB))
