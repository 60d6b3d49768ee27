"""Server CPU for each round: Epithet beside oTree, under one driver, in one run.

Players arrive 40 a second, all play at once with no pause, and leave 40 a second.
"""

import argparse
import asyncio
import json
import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from functools import partial
from typing import Any

from benchmarks.load.stack import epithet
from benchmarks.otree import run as driver
from tests.support.services import Postgres, postgres_server
from webapp.cli.startup import allow_many_sockets

ARRIVALS_PER_SECOND = 40
PHASE_SECONDS = 180
WARM_UP_PAIRS = 2
SQLITE_PAIRS = 20  # with 200, oTree locks itself out of SQLite and stalls
# As in oTree's game, every clue is guessed once, by the partner, however long that takes.
SAME_GAME = {
    "expressions_per_story": 1,
    "recheck_share": 0,
    "screen_players": False,
    "wait_share": 1,
    "patience_seconds": 600,
}
NO_QUIZ = {"qualification": False, "playing_instructions": ""}  # oTree's game has neither
NEARLY_ALL = 0.99  # one who is left without a partner at the end describes for nobody
SHOWN = ["rounds", "error_kinds", "faults", "cpu_ms_per_round", "rounds_per_s"]


def play(pids: dict[str, int], pairs: int, base: str, **hooks: Any) -> dict[str, Any]:
    def games(pairs: int) -> dict[str, Any]:
        pace = {"think": 0, "rate": ARRIVALS_PER_SECOND, "timeout": PHASE_SECONDS}
        return asyncio.run(driver.measure(base, pids, pairs, **pace, **hooks))

    games(WARM_UP_PAIRS)
    return games(pairs)


def otree(python: str, postgres: Postgres | None, pairs: int, rounds: int) -> dict[str, Any]:
    url = postgres.new_database() if postgres else ""
    with driver.serve_otree(python, url, rounds) as (base, pid, _):
        pids = {"server": pid} | ({"postgres": postgres.pid} if postgres else {})
        return play(pids, pairs, base, bot_type=partial(driver.Bot, rounds=rounds))


def ours(
    workers: int, settings: dict[str, Any], postgres: Postgres | None, pairs: int, rounds: int
) -> dict[str, Any]:
    each = rounds // driver.ROUNDS
    size = {"stories": each * (pairs + WARM_UP_PAIRS), "stories_per_game": each}
    with epithet(postgres, workers=workers, speed=1, **size, **SAME_GAME, **settings) as throng:
        from benchmarks.load.in_step import InStep  # models load only once Django is set up

        async def link(base: str, players: int) -> str:
            return throng.posting.link

        pids = {name: pid for name, pid in throng.pids.items() if not name.startswith("web ")}
        pids["server"] = pids.pop("web")
        bot = partial(InStep, record=throng.record)
        result = play(pids, pairs, throng.url, bot_type=bot, create=link)
        return result | {"faults": throng.check_stored()}


def apart(*arguments: Any) -> dict[str, Any]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(*arguments).result()


def compare(python: str, database: str, pairs: int, rounds: int, workers: int) -> bool:
    with postgres_server() if database == "postgres" else nullcontext() as postgres:
        size = postgres, pairs, rounds
        results = {
            "epithet": apart(ours, workers, {}, *size),
            "otree": apart(otree, python, *size),
            "epithet_without_quiz": apart(ours, workers, NO_QUIZ, *size),
        }
    all_played = True
    for name, result in results.items():
        line = {"system": name, "database": database, "pairs": pairs, "rounds_a_game": rounds}
        line |= {key: result.get(key) for key in SHOWN}
        is_sound = not (result["errors"] or any(result.get("faults", {}).values()))
        all_played &= is_sound and result["rounds"] >= NEARLY_ALL * pairs * rounds
        for part in ("whole_game", "messages") if all_played else ():
            theirs, own = (r["cpu_ms_per_round"][part]["total"] for r in (results["otree"], result))
            line[f"times_less_for_{part}"] = round(theirs / own, 2)
        print(json.dumps(line), flush=True)
    return all_played


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("otree_python", help="a Python with benchmarks/otree/requirements.txt")
    parser.add_argument("--pairs", type=int, default=200)
    parser.add_argument("--rounds", type=int, nargs="+", default=[4, 20], help="in fours")
    parser.add_argument("--database", nargs="+", default=["postgres", "sqlite"])
    parser.add_argument("--workers", type=int, default=1, help="several bring Redis and Celery")
    options = parser.parse_args()
    allow_many_sockets()
    pairs = {"postgres": options.pairs, "sqlite": min(options.pairs, SQLITE_PAIRS)}
    whole = [
        compare(options.otree_python, database, pairs[database], rounds, options.workers)
        for database in options.database
        for rounds in options.rounds
    ]
    return int(not all(whole))


if __name__ == "__main__":
    sys.exit(main())
