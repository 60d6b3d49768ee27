"""What must hold before the server may be reached from another machine."""

import re
from ipaddress import ip_address
from urllib.parse import urlsplit

from django.conf import settings

from crowd.errors import Refused

LEAST_SECRET_CHARACTERS, LEAST_DISTINCT_CHARACTERS = 50, 10
PLACEHOLDER = re.compile(
    r"insecure|change.?(me|this)|replace.?(me|this)|example|placeholder|secret|password",
    re.IGNORECASE,
)


def require_safe_to_serve(host: str) -> None:
    if not (_is_loopback(host) or settings.PUBLIC_URL):
        raise Refused("Set EPITHET_URL to the address that people will open.")
    # A proxy can carry a public address to a server that listens only on loopback.
    if _is_loopback(host) and _is_loopback(urlsplit(settings.PUBLIC_URL).hostname or host):
        return
    if settings.DEBUG:
        raise Refused(
            "Debugging is on, and its error pages show secrets. "
            "Set DEBUG = False to serve other machines."
        )
    if weakness := _weakness_of(settings.SECRET_KEY):
        raise Refused(
            f"The secret key {weakness}, so it is not safe to serve other machines. "
            "Set EPITHET_SECRET_KEY to the output of: openssl rand -hex 32"
        )


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _weakness_of(secret: str) -> str:
    if PLACEHOLDER.search(secret):
        return "looks like a placeholder"
    if len(secret) < LEAST_SECRET_CHARACTERS:
        return f"has fewer than {LEAST_SECRET_CHARACTERS} characters"
    if len(set(secret)) < LEAST_DISTINCT_CHARACTERS or secret[:16] in secret[1:]:
        return "repeats itself"
    return ""
