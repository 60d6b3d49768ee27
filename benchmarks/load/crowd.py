"""Many players at once, at a person's pace, on Postgres. With several sizes, it adds players in
steps until the system gives out."""

import argparse
import asyncio
import json
import math
import sys
import time
from typing import Any

from benchmarks.load import meter
from benchmarks.load.otree_throng import otree
from benchmarks.load.stack import epithet
from benchmarks.load.throng import STEPS_PER_STORY, STORIES_PER_GAME, Throng
from tests.support.services import postgres_server
from webapp.cli.startup import allow_many_sockets
from webapp.rehearsal.pace import HUMAN_STEP

SETTLE_SECONDS = 10  # longer than a wait in the lobby
AT_THE_DOOR = 20
USUAL_RATE, SLOWEST_RATE = 25, 4  # arrivals a second
PROMPT_SHARE = 0.99
FULL_STRENGTH = 0.95  # a seat is empty while its newcomer is on the way in
BUSY_CORE, IDLE_CORES, LAGGING_MS = 0.9, 0.15, 100


async def climb(throng: Throng, sizes: list[int], *, window: float) -> bool:
    for players in sizes:
        async with meter.measured(throng) as ramp:
            await fill(throng, players)
            await asyncio.sleep(SETTLE_SECONDS)
        print(json.dumps({"players": players, "phase": "ramp", **ramp}), flush=True)
        async with meter.measured(throng) as found:
            await asyncio.sleep(window)
        held = (
            not found["errors"]
            and (found["within_250_ms"] or 0) >= PROMPT_SHARE
            and found["at_once"]["mean"] >= FULL_STRENGTH * players
        )
        verdict = {"held": held, "limit": None if held else limit_of(found)}
        print(json.dumps({"players": players, "phase": "window", **verdict, **found}), flush=True)
        if not held:
            break
    await throng.disperse()
    return held and not throng.errors


async def fill(throng: Throng, players: int) -> None:
    """As fast as the server lets them in, unless that is hopelessly slow."""
    give_up_at = time.monotonic() + 30 + (players - len(throng.seats)) / SLOWEST_RATE
    while len(throng.seats) < players and time.monotonic() < give_up_at:
        if len(throng.seats) < throng.in_game + AT_THE_DOOR:
            throng.add_seat(from_start=False)
        await asyncio.sleep(0.01)


def limit_of(found: dict[str, Any]) -> str:
    if found["cores"]["bots"] > BUSY_CORE:
        return "the bots' CPU"
    if found["cores"]["idle"] < IDLE_CORES:
        return "the machine's cores"
    return "the bots' lag" if found["bots_lag_ms"]["p99"] > LAGGING_MS else "the server"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--players", type=int, nargs="+", default=[2000])
    parser.add_argument("--window", type=float, default=100, help="seconds measured at each size")
    parser.add_argument("--speed", type=float, default=1, help="times a person's pace")
    parser.add_argument("--workers", type=int, default=1, help="several bring Redis and Celery")
    parser.add_argument("--otree", metavar="PYTHON", help="play against this Python's oTree")
    options = parser.parse_args()
    sizes, speed = sorted(options.players), options.speed
    seconds = sizes[-1] / USUAL_RATE + len(sizes) * (SETTLE_SECONDS + options.window)
    readings = sizes[-1] * seconds * speed / (STEPS_PER_STORY * HUMAN_STEP)
    allow_many_sockets()
    with postgres_server() as postgres:
        if options.otree:
            places = sizes[-1] + math.ceil(2 * readings / STORIES_PER_GAME) + 20
            system = otree(postgres, options.otree, places=places, speed=speed)
        else:
            stories = sizes[-1] + math.ceil(readings / 2)
            system = epithet(postgres, stories=stories, workers=options.workers, speed=speed)
        with system as throng:
            held = meter.run(climb(throng, sizes, window=options.window))
            faults = throng.check_stored()
    print(json.dumps({"phase": "afterwards", **faults}))
    return int(not held or any(faults.values()))


if __name__ == "__main__":
    sys.exit(main())
