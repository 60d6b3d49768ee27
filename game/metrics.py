"""What the game's socket tells Prometheus."""

from functools import cache
from time import perf_counter
from types import TracebackType

from prometheus_client import Histogram

BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5)

_moves = Histogram(
    "epithet_move_seconds",
    "The time to answer a socket's message.",
    ["type", "outcome"],
    buckets=BUCKETS,
)
_series = cache(_moves.labels)  # `labels` alone costs more than an observation


class TimedMove:
    """Times its block. Set `outcome` if it is not "ok"; an exception makes it "failed"."""

    def __init__(self, kind: str) -> None:
        self.kind, self.outcome = kind, "ok"

    def __enter__(self) -> "TimedMove":
        self.began = perf_counter()
        return self

    def __exit__(self, error: type | None, value: object, trace: TracebackType | None) -> None:
        _series(self.kind, "failed" if error else self.outcome).observe(perf_counter() - self.began)
