import socket
from typing import Annotated

import typer

from modelserver.commandline import JsonFlag, show
from modelserver.errors import BadInput
from webapp.cli.startup import allow_many_sockets, database

LOOPBACK = "127.0.0.1"
STUDIES_LISTED = 5


def serve(
    port: Annotated[int, typer.Option(min=1, max=65535)] = 8000,
    workers: Annotated[int, typer.Option(min=1, help="Web processes; several need Redis.")] = 1,
    host: Annotated[str, typer.Option(help="Beyond loopback, set EPITHET_URL too.")] = LOOPBACK,
    demo: Annotated[bool, typer.Option("--demo", help="Open the sample study.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Serve the workers' pages, the game, the console and the API."""
    import uvicorn
    from django.conf import settings
    from django.db import connection

    with database():
        from game.frames import MAX_FRAME_BYTES
        from webapp.demo import open_demo
        from webapp.guards.exposure import require_safe_to_serve

        if workers > 1 and not settings.REDIS_URL:
            raise BadInput("More than one web process needs Redis: set REDIS_URL.")
        require_safe_to_serve(host)
        _require_free(host, port)
        if demo:
            open_demo()
        links = _links(settings.PUBLIC_URL or f"http://localhost:{port}")
        connection.close()
    show(links, as_json=as_json)
    if not as_json:
        print("Ctrl+C stops the server.", flush=True)
    allow_many_sockets()
    uvicorn.run(
        "webapp.asgi:application",
        host=host,
        port=port,
        workers=workers,
        http="webapp.guards.protocol:BoundedHttp",
        proxy_headers=False,  # nothing here goes by address, and the gate knows the scheme
        server_header=False,
        lifespan="on",
        log_config=None,  # the settings' own
        log_level="warning",
        access_log=False,  # it would record workers' network addresses
        ws_max_size=MAX_FRAME_BYTES,
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=5,
    )


def _require_free(host: str, port: int) -> None:
    """Found out before printing links, which would lead to whatever holds the port."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        raise BadInput(f"Cannot listen on port {port}: {error.strerror}. Try --port.") from None


def _links(base: str) -> dict[str, str]:
    from django.urls import reverse

    from crowd.models import Origin, Source, Study
    from webapp.console.accounts import setup_token

    paths = {}
    if token := setup_token():
        paths["Create the first admin (works once)"] = reverse("setup", args=[token])
    paths |= {"Console": reverse("admin:index"), "API": reverse("api-docs")}
    studies = Study.objects.filter(status=Study.Status.OPEN, recruiter=Source.OPEN)
    for study in studies.exclude(origin=Origin.BOT).order_by("-pk")[:STUDIES_LISTED]:
        paths[f"Play in {study.slug}"] = reverse("play", args=[study.link_key])
        paths[f"Write for {study.slug}"] = reverse("write", args=[study.link_key])
    return {label: base + path for label, path in paths.items()}
