"""Takes secrets, and whatever could identify a worker, out of a log's text."""

import ipaddress
import os
import re
from urllib.parse import unquote, urlsplit

from django.conf import settings

HIDDEN = "[hidden]"
SHAPES = re.compile(
    r"""
      (?<=\?) [\w%.-]+ = [^\s'"]*                # a query string, as of an entry link
    | (?<=://) [^\s/@]+ (?=@)                    # the user and password of an address
    | (?<=/setup/) [^\s/'"]{20,}                 # the first admin's link
    | (?<![0-9a-f]) [0-9a-f]{24,} (?![0-9a-f])   # Prolific's ids, and tokens
    | (?<=DETAIL:) .+                            # Postgres quotes the row that it refused,
    | (?<=parameter\ \$) \d+ \ = .+              # and the value that it could not read
    | (?<=cookie) ['"]? [:=,] .+
    """,
    re.VERBOSE | re.IGNORECASE,
)
IPV4 = r"\b\d{1,3}(\.\d{1,3}){3}\b"
IPV6 = rf"(?<!\w)([0-9a-f]{{0,4}}:){{2,7}}({IPV4}|[0-9a-f]{{1,4}}\b|(?<=::))"
MAYBE_ADDRESS = re.compile(f"{IPV4}|{IPV6}")


def redact(text: str) -> str:
    for secret in sorted(_secrets(), key=len, reverse=True):
        text = text.replace(secret, HIDDEN)
    return MAYBE_ADDRESS.sub(_hide_address, SHAPES.sub(HIDDEN, text))


def _secrets() -> set[str]:
    redis_password = urlsplit(settings.REDIS_URL).password or ""
    return {
        settings.SECRET_KEY,
        settings.PROLIFIC_TOKEN,
        settings.METRICS_TOKEN,
        str(settings.DATABASES["default"].get("PASSWORD") or ""),
        redis_password,
        unquote(redis_password),
        os.environ.get("AWS_SECRET_ACCESS_KEY", ""),
    } - {""}


def _hide_address(match: re.Match[str]) -> str:
    try:
        return match[0] if ipaddress.ip_address(match[0]).is_loopback else HIDDEN
    except ValueError:  # a time of day, say
        return match[0]
