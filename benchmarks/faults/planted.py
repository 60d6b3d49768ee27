"""Runs `epithet` or `celery` with defects, to show that a fault run can fail."""

import itertools
import os
import sys
from datetime import timedelta
from importlib.metadata import entry_points
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import django


def no_commit() -> None:
    """Every third story is acknowledged, and rolled back."""
    from django.db import transaction

    from stories import views

    submit_story, turns = views.submit_story, itertools.cycle([True, False, False])

    @transaction.atomic
    def forgetful(**story: Any) -> Any:
        problems = submit_story(**story)
        transaction.set_rollback(next(turns))
        return problems

    patch.object(views, "submit_story", forgetful).start()


def lazy_commit() -> None:
    """Postgres acknowledges before it has written: see `stack.LAZY_COMMIT`."""


def credit_twice() -> None:
    """A player's first story counts as two, in the game and in the ledger alike."""
    from game import lobby, pay

    leave_table, credit_story = lobby.leave_table, pay.credit_story

    def count_twice(sitting: Any, player: Any) -> None:
        leave_table(sitting, player)
        player.stories_done += player.stories_done == 1

    def book_twice(account: Any) -> None:
        for _ in range(1 if account.assignment.stories_done else 2):
            credit_story(account)

    patch.object(lobby, "leave_table", count_twice).start()
    patch.object(pay, "credit_story", book_twice).start()


def ignore_outages() -> None:
    """Deadlines run on while nobody can reach the service."""
    for name, value in {
        "game.outages._postpone": lambda players, lost: None,
        "game.services.Pulses": lambda: SimpleNamespace(is_outage=False),
        "game.services.SLACK": timedelta(),
        "game.lobby.SLACK": timedelta(),
        "webapp.work.ending.has_served_for": lambda time: True,
    }.items():
        patch(name, value).start()


PLANTS = {plant.__name__: plant for plant in (no_commit, lazy_commit, credit_twice, ignore_outages)}

if __name__ == "__main__":
    _, plants, *sys.argv = sys.argv
    os.environ["DJANGO_SETTINGS_MODULE"] = "webapp.settings"
    django.setup()
    for name in plants.split(","):
        PLANTS[name]()
    sys.exit(entry_points(group="console_scripts")[sys.argv[0]].load()())
