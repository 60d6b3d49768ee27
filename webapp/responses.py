from typing import Any


def ending_with_last_byte(app: Any) -> Any:
    """Hold each piece of a response back until it is known whether another follows.

    a2wsgi ends a response some time after its last byte. A proxy or a bot may by then have turned
    the connection into a socket, which uvicorn would take for idle and close after five seconds.
    """

    async def wrapped(scope: Any, receive: Any, send: Any) -> None:
        held: dict[str, Any] | None = None

        async def send_later(message: dict[str, Any]) -> None:
            nonlocal held
            if held and message.get("body"):
                await send(held)
            elif held:
                message = held | {"more_body": message.get("more_body", False)}
            held = message if message.get("more_body") else None
            if not held:
                await send(message)

        await app(scope, receive, send_later)

    return wrapped
