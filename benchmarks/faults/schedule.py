"""Which faults strike when. The seed decides it all."""

import itertools
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

OUTAGES = ("kill_all_web", "restart_everything", "kill_postgres")
ON_THE_WIRE = ("drop_frames", "repeat_frames", "delay_frames", "lose_replies")
EMBEDDED = (*OUTAGES[:2], *ON_THE_WIRE, "cut_clients", "silence_clients")
DEPLOYED = (
    *EMBEDDED,
    *("kill_postgres", "kill_one_web", "kill_worker", "kill_beat", "kill_redis"),
    *("rolling_restart", "cut_database", "lose_notices", "stall_query", "freeze_connection"),
    "freeze_web",
)
# They show something only while everything else works.
ALONE = ("stall_query", "rolling_restart")


@dataclass(frozen=True)
class Fault:
    kind: str
    seconds: float


def schedule(
    seed: int, count: int, kinds: Sequence[str], *, together: int, longest: float
) -> list[list[Fault]]:
    """Bursts of faults that strike together. Every kind comes once before any comes again."""
    bursts: list[list[Fault]] = []
    open_burst: list[Fault] = []
    for fault in itertools.islice(_deal(random.Random(seed), kinds, longest), count):
        if fault.kind in ALONE:
            bursts.append([fault])
            continue
        if len(open_burst) in (0, together) or fault.kind in (f.kind for f in open_burst):
            bursts.append(open_burst := [])
        open_burst.append(fault)
    return bursts


def _deal(rng: random.Random, kinds: Sequence[str], longest: float) -> Iterator[Fault]:
    """In each pass one kind of outage is long, and they take turns."""
    outages = [kind for kind in OUTAGES if kind in kinds]
    for long in itertools.cycle(rng.sample(outages, len(outages)) or [""]):
        for kind in rng.sample(kinds, len(kinds)):
            yield Fault(kind, longest if kind == long else round(rng.uniform(0.5, 2), 2))
