"""What a request's body may hold, judged without parsing it."""

import re
from itertools import accumulate

from webapp.guards import limits
from webapp.guards.refusals import OverLimit

JSON_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
DEPTH_STEPS = {ord("["): 1, ord("{"): 1, ord("]"): -1, ord("}"): -1}
NO_BRACKETS = bytes(byte for byte in range(256) if byte not in DEPTH_STEPS)
PART = re.compile(rb"\ncontent-disposition:([^\n]*)", re.IGNORECASE)


def check_body(content_type: bytes, body: bytes) -> None:
    kind = content_type.partition(b";")[0].strip().lower()
    if kind == b"application/x-www-form-urlencoded":
        check_fields(body.count(b"&") + 1)
    elif kind == b"multipart/form-data":
        parts = PART.findall(body)
        check_fields(len(parts))
        if any(b"filename" in part.lower() for part in parts):
            raise OverLimit(415, "upload", "This site takes no file uploads.")
    elif kind.endswith(b"json"):
        check_json(body, limits.JSON_DEPTH)


def check_fields(count: int) -> None:
    if count > limits.FORM_FIELDS:
        message = f"A form or an address may have at most {limits.FORM_FIELDS:,} fields."
        raise OverLimit(400, "too_many_fields", message)


def check_json(body: bytes, depth: int) -> None:
    """This runs in the loop that carries the games, so the count of pieces bounds its work."""
    rest, strings = JSON_STRING.subn(b"", body, count=limits.JSON_PIECES + 1)
    brackets = rest.translate(None, NO_BRACKETS)
    if depth + 1 in accumulate(map(DEPTH_STEPS.__getitem__, brackets[: limits.JSON_PIECES])):
        raise OverLimit(400, "too_deep", f"JSON may nest at most {depth} levels deep.")
    if strings + len(brackets) > limits.JSON_PIECES:
        message = f"JSON may hold at most {limits.JSON_PIECES:,} strings and brackets."
        raise OverLimit(400, "too_many_fields", message)
