import os

import django
from channels.routing import ProtocolTypeRouter, URLRouter
from channels.security.websocket import WebsocketDenier
from channels.sessions import CookieMiddleware
from django.urls import path, re_path

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "webapp.settings")
django.setup()

from game.consumers import GameConsumer  # noqa: E402  (models load only once Django is set up)
from webapp.chores import lifespan  # noqa: E402
from webapp.guards.gate import Gate  # noqa: E402
from webapp.guards.origins import from_own_pages  # noqa: E402
from webapp.operations.asgi import operated  # noqa: E402
from webapp.serving import Pages  # noqa: E402

sockets = URLRouter(
    [
        path("s/<slug:key>/socket/", GameConsumer.as_asgi()),
        re_path("", WebsocketDenier.as_asgi()),
    ]
)
router = ProtocolTypeRouter(
    {
        "http": Gate(Pages()),
        "websocket": from_own_pages(CookieMiddleware(sockets)),
        "lifespan": lifespan,
    }
)
application = operated(router)
