"""Bots write and play while servers are killed and messages go astray. See docs/faults.md."""

import argparse
import asyncio
import json
import os
import signal
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import django

from benchmarks.faults.planted import PLANTS
from benchmarks.faults.schedule import DEPLOYED, EMBEDDED, schedule
from benchmarks.faults.stack import Stack, new_stack

MUST_BE_NONE = ("lost", "doubled", "errors", "timed_out", "parted", "unpaid", "not_back", "audit")


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.faults", description=__doc__)
    add = parser.add_argument
    add("--seed", type=int, default=1)
    add("--faults", type=int, default=len(DEPLOYED), help="how many")
    add("--together", type=int, default=3, help="how many faults strike at once")
    add("--kinds", nargs="+", choices=DEPLOYED, metavar="KIND", help=", ".join(DEPLOYED))
    add("--bots", type=int, default=30, help="how many at once; a fifth of them write")
    add("--embedded", action="store_true", help="one process on SQLite")
    add("--outage", type=float, default=20, help="the seconds of a long outage")
    add("--limit", type=int, default=16, help="the study's seconds for a turn, and an absence")
    add("--within", type=float, default=10, help="the seconds in which all must carry on")
    add("--plant", choices=PLANTS, nargs="+", default=[], help="defects that the run must find")
    add("--logs", type=Path, help="a folder in which to keep the servers' logs")
    options = parser.parse_args()
    possible = EMBEDDED if options.embedded else DEPLOYED
    options.kinds = list(dict.fromkeys(options.kinds or possible))
    if options.faults < 0 or options.together < 1 or options.bots < 5:
        parser.error("the least is --faults 0, --together 1 and --bots 5")
    if set(options.kinds) - set(possible) or (options.embedded and "lazy_commit" in options.plant):
        parser.error(f"the embedded size has no Postgres, and only these kinds: {possible}")
    return options


def failures(result: dict[str, Any], within: float) -> list[str]:
    failed = {key: result[key] for key in MUST_BE_NONE}
    failed["worst_recovery_seconds"] = result["worst_recovery_seconds"] > within
    failed["fewest_guesses_in_a_stall"] = result["fewest_guesses_in_a_stall"] == 0
    failed["struck_by_kind"] = not all(result["struck_by_kind"].values())
    failed["faults"] = result["faults"] < result["faults_planned"]
    return [key for key, has_failed in failed.items() if has_failed]


async def run(stack: Stack, options: argparse.Namespace) -> dict[str, Any]:
    os.environ.clear()
    os.environ.update(stack.install.env, DJANGO_SETTINGS_MODULE="webapp.settings")
    django.setup()
    from benchmarks.faults.run import Run

    bursts = schedule(
        options.seed,
        options.faults,
        options.kinds,
        together=options.together,
        longest=options.outage,
    )
    async with stack.stores_running():
        return await Run(
            stack, bursts, bots=options.bots, seed=options.seed, limit=options.limit
        ).report()


def main() -> None:
    options, began = read_options(), time.monotonic()
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))  # stops servers
    with TemporaryDirectory() as folder:
        (logs := options.logs or Path(folder)).mkdir(parents=True, exist_ok=True)
        with new_stack(
            Path(folder), logs, embedded=options.embedded, plants=options.plant
        ) as stack:
            result = {"seed": options.seed, "faults_planned": options.faults}
            result |= asyncio.run(run(stack, options))
    failed = failures(result, options.within)
    print(json.dumps(result | {"seconds": round(time.monotonic() - began), "failed": failed}))
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
