"""The content security policy. Every page gets the strict one, unless it is named here."""

import secrets
from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse

HEADER = "Content-Security-Policy"
# For a run's report, which the console shows in a frame. It can run nothing and load nothing.
REPORT = (
    "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'self'"
)

View = Callable[[HttpRequest], HttpResponse]


def _policy(*, script: str = "", style: str = "", image: str = "", connect: str = "") -> str:
    own = {"script": script, "style": style, "img": image, "connect": connect, "font": ""}
    allowed = [f"{kind}-src 'self' {more}".strip() for kind, more in own.items()]
    never = [f"{name} 'none'" for name in ("default-src", "object-src", "base-uri")]
    return "; ".join([*never, *allowed, "form-action 'self'", "frame-ancestors 'none'"])


def strict_policy() -> str:
    # Older Safari does not count a socket as 'self'.
    return _policy(connect=settings.PUBLIC_URL.replace("http", "ws", 1))


def content_security_policy(get_response: View) -> View:
    strict = strict_policy()
    # Unfold's Alpine.js compiles its attributes, and Unfold and the charts have inline styles.
    console = _policy(script="'unsafe-eval'", style="'unsafe-inline'") + "; frame-src 'self'"

    def middleware(request: HttpRequest) -> HttpResponse:
        policy = console if request.path.startswith("/console/") else strict
        if request.path == "/api/docs/":
            nonce = request.META["CSP_NONCE"] = secrets.token_urlsafe()
            policy = _policy(script=f"'nonce-{nonce}'", image="data:")
        response = get_response(request)
        response.setdefault(HEADER, policy)
        return response

    return middleware
