"""Checks every invariant of the stored data that no constraint already holds."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection

from webapp.audit.collected import collected_faults, damaged_releases
from webapp.audit.money import money_faults

EXAMPLES = 10


def find_problems() -> list[str]:
    with _one_snapshot():
        found = collected_faults() | money_faults()
    found["Releases whose archive is missing or changed"] = damaged_releases()
    return [
        f"{rule}: {len(ids)} (id {', '.join(map(str, ids[:EXAMPLES]))})"
        for rule, ids in found.items()
        if ids
    ]


@contextmanager
def _one_snapshot() -> Iterator[None]:
    """So that a study can be audited while it runs, and without holding it up."""
    if connection.in_atomic_block:
        yield
        return
    # Not `atomic`, which on SQLite takes the write lock.
    isolation = " ISOLATION LEVEL REPEATABLE READ" if connection.vendor == "postgresql" else ""
    with connection.cursor() as cursor:
        cursor.execute(f"BEGIN{isolation}")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")
