"""Gets Django and its database ready for a command."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import django
from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from modelserver.commandline import say

MIGRATION_LOCK = 0x45504954  # any number that Epithet's processes agree on


def open_database() -> None:
    """Create or upgrade the tables. Processes that start together take turns."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "webapp.settings"
    django.setup()
    with _migration_lock():
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            say("Preparing the database…")
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


@contextmanager
def _migration_lock() -> Iterator[None]:
    if connection.vendor == "sqlite":
        with FileLock(settings.DATA_DIR / "migrate.lock"):
            yield
        return
    # The lock lasts as long as this connection of its own.
    with connection.Database.connect(**connection.get_connection_params()) as holder:  # type: ignore[attr-defined]
        holder.autocommit = True
        holder.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
        yield
