from typing import Any

from webapp.operations import endpoints, logs, traffic
from webapp.operations.watch import watch


def operated(app: Any) -> Any:
    """Add the health checks, the metrics and the watch behind the console's alerts."""

    async def wrapped(scope: Any, receive: Any, send: Any) -> None:
        if scope["type"] == "lifespan":
            logs.announce("web")
            async with watch.running():
                await app(scope, receive, send)
            logs.say_goodbye()
        elif scope["type"] == "websocket":
            with traffic.open_sockets.track_inprogress():
                await app(scope, receive, send)
        elif scope["path"] in endpoints.ENDPOINTS:
            await endpoints.answer(scope, send)
        else:
            await app(scope, receive, traffic.timing(scope, send))

    return wrapped
