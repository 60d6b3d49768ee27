import os

from a2wsgi import WSGIMiddleware
from channels.routing import ProtocolTypeRouter, URLRouter
from channels.security.websocket import WebsocketDenier
from channels.sessions import CookieMiddleware
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.urls import path, re_path

from webapp.responses import ending_with_last_byte

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "webapp.settings")

# Django's own ASGI handler starts a thread for each request and holds a whole download in memory.
# A bounded pool bounds the database connections too.
pages = WSGIMiddleware(get_wsgi_application(), workers=settings.HTTP_THREADS)  # type: ignore[arg-type]

from game.consumers import GameConsumer  # noqa: E402  (models load only once Django is set up)
from webapp.chores import lifespan  # noqa: E402
from webapp.guards.gate import Gate  # noqa: E402
from webapp.guards.origins import from_own_pages  # noqa: E402
from webapp.operations.asgi import operated  # noqa: E402

sockets = URLRouter(
    [
        path("s/<slug:key>/socket/", GameConsumer.as_asgi()),
        re_path("", WebsocketDenier.as_asgi()),
    ]
)
router = ProtocolTypeRouter(
    {
        "http": Gate(ending_with_last_byte(pages)),
        "websocket": from_own_pages(CookieMiddleware(sockets)),
        "lifespan": lifespan,
    }
)
application = operated(router)
