"""A launch: a rush through a posting's link at a server that has just started, and then play."""

import argparse
import asyncio
import json
import sys
import time
from typing import TYPE_CHECKING, Any

from yarl import URL

from benchmarks.load import meter
from benchmarks.load.stack import epithet
from tests.support.services import postgres_server
from webapp.cli.startup import allow_many_sockets
from webapp.rehearsal.threads import run_apart

if TYPE_CHECKING:
    from benchmarks.load.epithet_throng import EpithetThrong

LONGEST_WAIT_SECONDS = 60
NOTICE_SECONDS = 2
STORIES_EACH = 4


async def launch(throng: "EpithetThrong", players: int, *, seconds: float, play: float) -> bool:
    from benchmarks.load import spread  # models load only once Django is set up

    study, found = throng.posting.study, dict[str, Any]()
    async with meter.measured(throng) as rush:
        start, got_work = time.monotonic(), 0
        for number in range(players):
            await asyncio.sleep(start + seconds * number / players - time.monotonic())
            throng.add_seat(from_start=True)
        while got_work < players and time.monotonic() < start + seconds + LONGEST_WAIT_SECONDS:
            await asyncio.sleep(0.1)
            got_work = sum(map(bool, list(throng.tables.values())[:players]))
    print(json.dumps({"players": players, "phase": "rush", "got_work": got_work, **rush}))
    throng.relays.clear()
    async with meter.measured(throng) as playing:
        await asyncio.sleep(play)
    playing["sockets"] = spread.sockets_held(throng.pids, URL(throng.url).port or 0)
    shown, relays = {name: [*tables] for name, tables in throng.tables.items()}, [*throng.relays]

    def look() -> None:
        found["seats"], found["faults"] = (
            spread.seats_of(study),
            spread.double_bookings(study, shown),
        )
        playing.update(spread.across_processes(study, relays))

    await run_apart(look)
    await asyncio.sleep(NOTICE_SECONDS)  # for the seats that were given just then
    print(json.dumps({"players": players, "phase": "play", **playing}))
    faults = found["faults"] | {
        "shown_without_a_seat": len(_pairs(shown) - found["seats"]),
        "seated_but_not_shown": len(found["seats"] - _pairs(throng.tables)),
    }
    print(json.dumps({"phase": "in two games", **faults}), flush=True)
    await throng.disperse()
    return got_work == players and not throng.errors and not any(faults.values())


def _pairs(tables: dict[str, list[int]]) -> set[tuple[str, int]]:
    return {(name, table) for name, shown in tables.items() for table in shown}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--players", type=int, default=500)
    parser.add_argument("--seconds", type=float, default=10, help="in which they all come")
    parser.add_argument("--play", type=float, default=30, help="seconds measured after the rush")
    parser.add_argument("--speed", type=float, default=4, help="times a person's pace")
    parser.add_argument("--workers", type=int, default=1, help="several bring Redis and Celery")
    options = parser.parse_args()
    players, shape = options.players, {"workers": options.workers, "speed": options.speed}
    allow_many_sockets()
    with (
        postgres_server() as postgres,
        epithet(postgres, stories=STORIES_EACH * players, **shape) as throng,
    ):
        held = meter.run(launch(throng, players, seconds=options.seconds, play=options.play))
        faults = throng.check_stored()
    print(json.dumps({"phase": "afterwards", **faults}))
    return int(not held or any(faults.values()))


if __name__ == "__main__":
    sys.exit(main())
