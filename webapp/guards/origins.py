from typing import Any

from channels.security.websocket import WebsocketDenier
from django.conf import settings
from django.http.request import split_domain_port


def is_own_origin(origin: str, host: str) -> bool:
    """Scheme, name and port all count: another port on this machine is another site."""
    if settings.PUBLIC_URL and origin == settings.PUBLIC_URL:
        return True
    is_local = split_domain_port(host)[0] in settings.LOOPBACK_HOSTS
    return is_local and origin == f"http://{host}" and not settings.SECURE_SSL_REDIRECT


def from_own_pages(sockets: Any) -> Any:
    """A browser sends our cookie with a socket that another site opens, but names that site."""
    deny = WebsocketDenier.as_asgi()

    async def checked(scope: Any, receive: Any, send: Any) -> None:
        headers = dict(scope["headers"])
        origin, host = (headers.get(name, b"").decode("latin-1") for name in (b"origin", b"host"))
        await (sockets if is_own_origin(origin, host) else deny)(scope, receive, send)

    return checked
