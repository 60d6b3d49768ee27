"""Server CPU for each round of a whole game: Epithet beside oTree, on one Postgres, in one run."""

import argparse
import json
import os
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil

from benchmarks.synthetic import write_stories
from tests.support.install import Install
from tests.support.services import Postgres, postgres_server


def cpu_seconds(pid: int) -> float:
    """A process and its descendants, those that have exited included."""
    root = psutil.Process(pid)
    return sum(sum(p.cpu_times()[:4]) for p in [root, *root.children(recursive=True)])


def measure_otree(python: str, postgres: Postgres, pairs: int) -> dict[str, Any]:
    driver = Path(__file__).parent / "otree/run.py"
    command = [python, driver, "--pairs", str(pairs), "--postgres-pid", str(postgres.pid)]
    environment = os.environ | {"DATABASE_URL": postgres.new_database()}
    result = json.loads(subprocess.check_output(command, env=environment))
    cpu = result["cpu_ms_per_round"]["whole_game"]
    return {"rounds": result["rounds"], "app_ms": cpu["server"], "postgres_ms": cpu["postgres"]}


def measure_epithet(postgres: Postgres | None, pairs: int, game_stories: int) -> dict[str, Any]:
    with TemporaryDirectory() as folder:
        install = Install(folder, DATABASE_URL=postgres.new_database() if postgres else "")
        stories = write_stories(Path(folder, "s.jsonl"), pairs * game_stories, described=False)
        install.json("import", stories, "--study", "cost")
        # As in oTree's game: every pair plays one game, and every clue is guessed once.
        install.configure(
            "cost",
            stories_per_game=game_stories,
            expressions_per_story=1,
            recheck_share=0,
            check_share=0,
            hidden_share=0,
            screen_players=False,
        )
        with install.serve() as server:
            bots = ["rehearse", "--study", "cost", "--stories", 0, "--url", server.url]
            bots += ["--recruiter", "external"]  # so that the ledger is written
            before = cpu_seconds(postgres.pid) if postgres else 0
            result = install.json(*bots, "--players", 2 * pairs)
            database = cpu_seconds(postgres.pid) - before if postgres else 0
    return {
        "rounds": result["rounds"],
        "app_ms": round(result["server_cpu_ms_per_round"], 2),
        "postgres_ms": round(1000 * database / result["rounds"], 2),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("otree_python", help="a Python with benchmarks/otree/requirements.txt")
    parser.add_argument("--pairs", type=int, default=200)
    options = parser.parse_args()
    with postgres_server() as postgres:
        results = {
            "oTree, 4 rounds": measure_otree(options.otree_python, postgres, options.pairs),
            "Epithet, 4 rounds": measure_epithet(postgres, options.pairs, 1),
            "Epithet, 20 rounds": measure_epithet(postgres, options.pairs, 5),
        }
    results["Epithet, 20 rounds, SQLite"] = measure_epithet(None, options.pairs, 5)
    totals = {name: result["app_ms"] + result["postgres_ms"] for name, result in results.items()}
    for name, result in results.items():
        ratio = totals["oTree, 4 rounds"] / totals[name]
        print(json.dumps({"system": name, **result, "otree_over_this": round(ratio, 2)}))


if __name__ == "__main__":
    main()
