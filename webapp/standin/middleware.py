"""What every request passes through: error answers, the token check and the faults."""

import asyncio
import json
import math
from http import HTTPStatus

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import ValidationError

from webapp.standin.faults import Faults
from webapp.standin.records import TOKEN, Refusal
from webapp.standin.store import Store

STORE = web.AppKey("store", Store)
FAULTS = web.AppKey("faults", Faults)
DEFAULT_PAGE_SIZE = 20


@web.middleware
async def misbehave(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Only the API's routes have names, and only they suffer faults."""
    faults, call = request.app[FAULTS], request.match_info.route.name
    fault = faults.for_call(call, writes=request.method != "GET") if call else None
    if fault == "fail":
        return _error(request, "Try again later.", 500 if faults.roll("status") < 0.5 else 503)
    if fault == "throttle":
        return _error(request, "Request was throttled.", 429)
    response = web.Response() if fault == "drop" else await handler(request)
    if fault == "crash":
        return _error(request, "Something went wrong.", 500)
    if fault == "garble":
        return web.Response(text="<html>", status=response.status)
    if fault == "hang":
        await asyncio.sleep(faults.plan.hang_seconds)
    if fault and request.transport:
        request.transport.abort()
    return response


@web.middleware
async def answer(request: web.Request, handler: Handler) -> web.StreamResponse:
    if (
        request.path.startswith("/api/")
        and request.headers.get("Authorization") != f"Token {TOKEN}"
    ):
        return _error(request, "Invalid token.", 401)
    try:
        return await handler(request)
    except Refusal as refusal:
        return _error(request, refusal.detail, refusal.status)
    except ValidationError as error:
        fields = {".".join(map(str, each["loc"])): [each["msg"]] for each in error.errors()}
        return _error(request, fields, 400)
    finally:
        request.app[STORE].db.commit()


async def body(request: web.Request, *texts: str) -> dict:
    """The request's JSON object, which must have text under each of these names."""
    try:
        fields = json.loads(await request.read() or "{}")
    except ValueError:
        fields = None
    if not isinstance(fields, dict):
        raise Refusal("The body must be a JSON object.")
    if missing := [name for name in texts if not isinstance(fields.get(name), str)]:
        raise Refusal({name: ["This field is required."] for name in missing})
    return fields


def page_of(request: web.Request, rows: list) -> tuple[list, dict]:
    """The rows asked for, and the paging fields that go beside `results`."""
    asked = request.query.get("page", "1"), request.query.get("page_size", str(DEFAULT_PAGE_SIZE))
    number, size = (int(text) if text.isdecimal() else 0 for text in asked)
    size = size or DEFAULT_PAGE_SIZE
    pages = max(1, math.ceil(len(rows) / size))
    if not 1 <= number <= pages:
        raise Refusal("Invalid page.", 404)
    following = str(request.url.update_query(page=number + 1)) if number < pages else None
    paging = {"_links": {"next": {"href": following}}, "meta": {"count": len(rows)}}
    return rows[(number - 1) * size : number * size], paging


def _error(request: web.Request, detail: str | dict, status: int) -> web.Response:
    error = {
        "status": status,
        "error_code": status,
        "title": HTTPStatus(status).phrase,
        "detail": detail,
    }
    wait = request.app[FAULTS].plan.retry_after
    headers = {"Retry-After": str(wait)} if status == 429 and wait is not None else {}
    return web.json_response({"error": error}, status=status, headers=headers)
