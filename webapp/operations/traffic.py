"""Counts sockets and requests. A socket's messages do not pass through here."""

from functools import cache
from time import perf_counter
from typing import Any

from prometheus_client import Gauge, Histogram

from game.metrics import BUCKETS

# By a path's first part, so that no link's key and no visitor's invention becomes a label.
ROUTES = {"s": "worker", "console": "console", "api": "api", "static": "static", "hooks": "hook"}

open_sockets = Gauge("epithet_open_sockets", "Open game sockets.", multiprocess_mode="livesum")
_requests = Histogram(
    "epithet_request_seconds",
    "The time until a response begins, with the wait for a thread.",
    ["route", "status"],
    buckets=BUCKETS,
)
_series = cache(_requests.labels)


def timing(scope: Any, send: Any) -> Any:
    """A `send` that times the request."""
    began = perf_counter()

    def timed(message: dict[str, Any]) -> Any:
        if message["type"] == "http.response.start":
            route = ROUTES.get(scope["path"][1:].partition("/")[0], "other")
            _series(route, message["status"]).observe(perf_counter() - began)
        return send(message)

    return timed
