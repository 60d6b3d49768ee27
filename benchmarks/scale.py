"""Time and memory of the commands, pages and hand-outs as a study grows tenfold."""

import argparse
import json
import os
import statistics
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import requests

from benchmarks.synthetic import write_stories
from tests.support.install import PROGRAMS, Install
from tests.support.services import postgres_server

CONSOLE_PAGES = ["", "crowd/study/1/change/", "stories/story/", "game/round/"]
TIME_HAND_OUTS = """
import statistics, time
from crowd.models import Study
from tests.support.world import Person
study, seconds = Study.objects.get(), []
for _ in range(100):
    first, second = Person(study), Person(study)
    first.go_on()
    start = time.perf_counter()
    second.go_on(alone={alone})
    seconds.append(time.perf_counter() - start)
    first.send("leave")
print(round(1000 * statistics.median(seconds), 1))
"""


def run_command(install: Install, *arguments: object) -> dict[str, float]:
    start = time.perf_counter()
    command = [PROGRAMS / "epithet", *map(str, arguments)]
    child = subprocess.Popen(command, env=install.env, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, command
    return {"seconds": round(time.perf_counter() - start, 1), "peak_mb": usage.ru_maxrss // 1024}


def time_console(install: Install) -> dict[str, int]:
    with install.serve() as server, requests.Session() as browser:
        setup = next(iter(server.links.values()))
        form = {"csrfmiddlewaretoken": browser.get(setup).cookies["csrftoken"], "username": "admin"}
        browser.post(setup, form | dict.fromkeys(["password1", "password2"], "a long passphrase"))

        def milliseconds(page: str) -> float:
            response = browser.get(f"{server.url}/console/{page}", allow_redirects=False)
            assert response.status_code == 200, page
            return 1000 * response.elapsed.total_seconds()

        return {
            f"/{page}": round(statistics.median(milliseconds(page) for _ in range(7)))
            for page in CONSOLE_PAGES
        }


def measure(stories: int, database_url: str) -> dict[str, object]:
    with TemporaryDirectory() as folder:
        install = Install(folder, DATABASE_URL=database_url)
        file = write_stories(Path(folder, "in.jsonl"), stories, described=True)
        run_command(install, "migrate")
        return {
            "stories": stories,
            "import": run_command(install, "import", file, "--study", "s"),
            "export": run_command(install, "export", "--study", "s", "--out", Path(folder, "out")),
            "audit": run_command(install, "audit"),
            "pairing_ms": float(install.python(TIME_HAND_OUTS.format(alone=False))),
            "stored_clue_ms": float(install.python(TIME_HAND_OUTS.format(alone=True))),
            "console_ms": time_console(install),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stories", type=int, nargs="+")
    parser.add_argument("--postgres", action="store_true")
    options = parser.parse_args()
    with ExitStack() as stack:
        postgres = stack.enter_context(postgres_server()) if options.postgres else None
        for stories in options.stories:
            url = postgres.new_database() if postgres else ""
            print(json.dumps(measure(stories, url)), flush=True)


if __name__ == "__main__":
    main()
