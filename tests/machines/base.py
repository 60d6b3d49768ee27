"""What the state machines share. MACHINE_RUNS=100 tries a hundred seeds."""

import os
import sys
import time
from collections import Counter
from contextlib import ExitStack

import time_machine
from django.db import transaction
from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, run_state_machine_as_test

from tests.support.world import clear_caches, seeded_server

RUNS = int(os.environ.get("MACHINE_RUNS", 1))
SPARE_SEEDS = 8
ONE_OF = st.integers(0, 59)  # an index into whatever there is by then


def pick(options, index):
    return options[index % len(options)]


class Machine(RuleBasedStateMachine):
    """A history has an empty database, a stopped clock and seeded dice, so it can be replayed."""

    def __init__(self, reached):
        super().__init__()
        self.reached, self.undo = reached, ExitStack()
        self.undo.enter_context(transaction.atomic())
        self.undo.callback(transaction.set_rollback, True)
        self.clock = self.undo.enter_context(time_machine.travel(int(time.time()), tick=False))
        clear_caches()

    def seed_the_server(self, number):
        self.undo.enter_context(seeded_server(number))

    def teardown(self):
        """`wind_up` makes the checks that are too slow for every step."""
        with self.undo:
            if sys.exception() is None and hasattr(self, "study"):
                self.wind_up()

    @classmethod
    def explore(cls, *arguments, histories, steps, until):
        """Tries further seeds until all those events have happened, and fails if one never does."""
        reached = Counter()
        options = settings(
            max_examples=histories,
            stateful_step_count=steps,
            suppress_health_check=list(HealthCheck),
            report_multiple_bugs=False,
        )
        for number in range(RUNS + SPARE_SEEDS):
            machine = seed(number)(lambda: cls(reached, *arguments))
            run_state_machine_as_test(machine, settings=options)
            missing = [event for event in until if not reached[event]]
            if number + 1 >= RUNS and not missing:
                break
        print(dict(reached))
        assert missing == []
