"""What each hand-out costs in a study of 400 stories, and in a very large one."""

import argparse
import json
from collections.abc import Iterator
from contextlib import ExitStack
from subprocess import PIPE
from tempfile import TemporaryDirectory
from typing import Any

import psycopg

from tests.support.install import Install
from tests.support.services import Postgres, postgres_server

SMALL = 400
MEASURE = """
import json
from webapp.database import open_database
open_database()
from benchmarks.load.growth import measure
for line in measure({stories}, samples={samples}, active={active}):
    print(json.dumps(line), flush=True)
"""


def measure(postgres: Postgres | None, **options: int) -> Iterator[dict[str, Any]]:
    with TemporaryDirectory() as folder:
        install = Install(folder, DATABASE_URL=postgres.new_database() if postgres else "")
        with install.start("python", "-c", MEASURE.format(**options), stdout=PIPE) as child:
            yield from map(json.loads, child.stdout)
            assert child.wait() == 0


def leave_statistics_alone(postgres: Postgres) -> None:
    with psycopg.connect(postgres.url("postgres"), autocommit=True) as connection:
        connection.execute("ALTER SYSTEM SET autovacuum = off")
        connection.execute("SELECT pg_reload_conf()")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stories", type=int, default=400_000)
    parser.add_argument("--samples", type=int, default=21)
    parser.add_argument("--sqlite", action="store_true")
    parser.add_argument("--duties", type=int, default=0, help="time them, with this many players")
    options = parser.parse_args()
    with ExitStack() as stack:
        postgres = None if options.sqlite else stack.enter_context(postgres_server())
        if postgres:
            leave_statistics_alone(postgres)
        small = list(measure(postgres, stories=SMALL, samples=options.samples, active=0))
        sizes = {"stories": options.stories, "samples": options.samples, "active": options.duties}
        for line in measure(postgres, **sizes):
            if small:
                before, unit = small.pop(0), "buffers" if postgres else "steps"
                line |= {"ms": [before["ms"], line["ms"]], unit: [before["work"], line.pop("work")]}
            print(json.dumps(line), flush=True)


if __name__ == "__main__":
    main()
